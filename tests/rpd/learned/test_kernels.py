"""The learned method's arithmetic, against slow and obvious twins."""

from functools import cache
from itertools import combinations, pairwise, takewhile

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from rpd.learned.clusters import cluster_tree
from rpd.learned.segments import distance_to
from rpd.melody.passages import Passages
from rpd.melody.similarity import MOST_NOTES, Similarity
from scoreio.build import make_score
from scoreio.lines import staff_lines


def random_passages(seed, count, longest):
    rng = np.random.default_rng(seed)
    gap = rng.integers(1, 3, 70)
    score = make_score(gap.cumsum(), gap, 64 + rng.integers(-2, 3, 70), 2, staff=0)
    last = np.sort(rng.integers(1, 70, count))
    first = np.maximum(last - rng.integers(1, longest, count), 0)
    return Passages(staff_lines(score, score.pitch)[0], first, last)


def common_subsequence(one, other):
    @cache
    def longest(a, b):
        if a == len(one) or b == len(other):
            return 0
        if one[a] == other[b]:
            return 1 + longest(a + 1, b + 1)
        return max(longest(a + 1, b), longest(a, b + 1))

    return longest(0, 0)


def common_opening(one, other):
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("alphabet", "sign"), [("steps", 1), ("inverted steps", -1)])
def test_similarity_equals_the_textbook_measures(seed, alphabet, sign):
    passages = random_passages(seed, 8, MOST_NOTES)
    names, measures = Similarity(passages.lines).between(passages, passages)
    assert np.array_equal(measures, measures.transpose(0, 2, 1))
    tables = measures[[name.startswith(f"{alphabet},") for name in names]]
    words = [passages.lines.step[a:b] for a, b in zip(passages.first, passages.last, strict=True)]
    for a, b in combinations(range(len(words)), 2):
        one, other = words[a], sign * words[b]
        common, sizes = common_subsequence(one, other), (len(one), len(other))
        runs = common_opening(one, other), common_opening(one[::-1], other[::-1])
        expected = [common / max(sizes), common / min(sizes), *(n / (n + 2) for n in runs)]
        assert tables[:, a, b] == pytest.approx(expected)


def test_similarity_does_not_depend_on_the_other_passages():
    passages = random_passages(0, 300, MOST_NOTES)
    similarity, some = Similarity(passages.lines), passages[[7, 150, 299]]
    together = similarity.between(passages, passages)[1][:, [7, 150, 299]]
    alone = [similarity.between(some, passages[[at]])[1] for at in range(len(passages))]
    assert np.array_equal(together, np.concatenate(alone, axis=2))


@pytest.mark.parametrize("seed", range(6))
def test_the_best_disjoint_passages_beat_every_other_choice(seed):
    passages = random_passages(seed, 10, 25)
    value = np.random.default_rng(seed).normal(0.3, 0.5, 10)
    choices = [
        list(choice)
        for count in range(11)
        for choice in combinations(range(10), count)
        if all(passages.last[a] < passages.first[b] for a, b in pairwise(choice))
    ]
    best = max(choices, key=lambda choice: (value * passages.size**0.75)[choice].sum())
    assert passages.best_disjoint(value).tolist() == best


@pytest.mark.parametrize("seed", range(4))
def test_with_equal_weights_the_tree_is_scipys(seed):
    distances = np.random.default_rng(seed).random(36)
    tree, expected = (
        cluster_tree(1 - squareform(distances), np.ones(9)),
        linkage(distances, "average"),
    )
    assert 1 - tree.cohesion[9:] == pytest.approx(expected[:, 2])
    assert tree.members[9:].sum(axis=1).tolist() == expected[:, 3].tolist()
    assert (tree.rival <= tree.cohesion).all()


def test_distance_skips_the_mark_itself():
    assert distance_to(np.array([9.0, 2.0]), np.array([0.0, 2.0, 8.0])).tolist() == [2, 7, 1]
