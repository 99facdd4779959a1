from dataclasses import astuple

import numpy as np
import pytest
from mir_eval import pattern as mir_eval
from mir_eval.io import load_patterns

from rpd.metrics import Metrics, evaluate, mirex
from scoreio import patterns as pattern_sets
from scoreio.errors import LimitError
from scoreio.patterns import Patterns
from tests.rpd.scores import random_score, score_of


def figures(metrics):
    return np.hstack(astuple(metrics))


def by_mir_eval(truth, estimate, score):
    points = list(zip(score.onset.tolist(), score.pitch.tolist(), strict=True))
    sides = [[[[points[i] for i in o] for o in p] for p in side] for side in (truth, estimate)]
    triples = (
        mir_eval.establishment_FPR(*sides),
        mir_eval.occurrence_FPR(*sides, thres=0.75),
        mir_eval.occurrence_FPR(*sides, thres=0.5),
        mir_eval.three_layer_FPR(*sides),
        mir_eval.standard_FPR(*sides),
    )
    first_five = mir_eval.first_n_three_layer_P, mir_eval.first_n_target_proportion_R
    return [x for f, p, r in triples for x in (p, r, f)] + [figure(*sides) for figure in first_five]


def random_patterns(rng, note_count):
    def occurrence():
        return (rng.integers(note_count) + rng.integers(0, 5, rng.integers(1, 7))) % note_count

    return Patterns.from_lists(
        [occurrence() for _ in range(rng.integers(1, 5))] for _ in range(rng.integers(1, 9))
    )


@pytest.mark.parametrize("block_notes", [20, 2_000_000])
def test_equals_mir_eval(block_notes, monkeypatch):
    monkeypatch.setattr(pattern_sets, "BLOCK_NOTES", block_notes)
    for seed in range(60):
        rng, score = np.random.default_rng(seed), random_score(seed)
        truth, estimate = (random_patterns(rng, len(score)) for _ in range(2))
        expected = by_mir_eval(truth, estimate, score)
        assert figures(evaluate(truth, estimate, score)) == pytest.approx(expected), seed


def test_standard_accepts_a_translation_that_the_others_reject():
    score = score_of([(0, 60), (1, 62), (8, 65), (9, 67)])
    metrics = evaluate(Patterns.from_lists([[[0, 1]]]), Patterns.from_lists([[[2, 3]]]), score)
    assert (metrics.standard.f1, metrics.establishment.f1) == (1, 0)


def test_an_empty_side_scores_nothing():
    score, some, none = random_score(0), Patterns.from_lists([[[0, 1]]]), Patterns.from_lists([])
    assert evaluate(some, none, score) == evaluate(none, some, score) == Metrics()


def test_a_huge_truth_is_refused(monkeypatch):
    monkeypatch.setattr(mirex, "MAX_TRUE_NOTES", 1)
    patterns = Patterns.from_lists([[[0, 1]]])
    with pytest.raises(LimitError, match="annotation first"):
        evaluate(patterns, patterns, random_score(0))


@pytest.mark.parametrize("algorithm", range(1, 8))
def test_equals_the_matlab_results_of_jku_pdd(shared, algorithm):
    root = shared / "data/jku-pdd"
    labels = root / "groundTruth/mozartK282Mvt2/polyphonic/repeatedPatterns"
    truth = [
        [np.loadtxt(file, delimiter=",") for file in sorted(folder.glob("occurrences/csv/*.csv"))]
        for folder in sorted(labels.glob("*/*"))
        if folder.parent.name not in ("barlowAndMorgenstern", "tomCollinsMisc")
    ]
    (output,) = (root / f"matlab/pattDiscOut/algo{algorithm}").glob("*algo*.txt")
    sides = [
        [[np.rint(np.multiply(o, (24, 1))).astype(int) for o in p] for p in side]
        for side in (truth, load_patterns(str(output)))
    ]
    score = score_of(np.vstack([o for side in sides for p in side for o in p]), 24)
    found = evaluate(
        *(Patterns.from_lists([score.rows_at(*o.T) for o in p] for p in side) for side in sides),
        score,
    )

    table = (root / "matlab/results/results.txt").read_text().split("\n\n")[algorithm - 1]
    row = [float(cell) for cell in table.splitlines()[3].split(",")]
    expected = [*row[2:8], *row[15:18], *row[8:11], *row[18:21], row[14], row[13]]
    assert figures(found) == pytest.approx(expected, abs=1e-5)
