from itertools import combinations

import numpy as np
import pytest

from scoreio.build import make_score
from scoreio.lines import held_above, split_lines, staff_lines, steps_of
from tests.rpd.scores import random_score


def top_lines(score):
    return staff_lines(score, score.pitch[score.written.row])[0]


def test_steps_ignore_the_quality_of_an_interval():
    assert steps_of(np.array([0, 1, 2, -3, -4, 7, 12, -16])).tolist() == [0, 1, 1, -2, -2, 4, 7, -9]


@pytest.mark.parametrize("seed", range(8))
def test_keys_are_equal_just_where_the_stretches_are(seed):
    lines = top_lines(random_score(seed))
    spelt = {
        "figure": (lines.gap, lines.step),
        "literal": (lines.gap, lines.pitch, lines.leap),
        "gesture": (lines.gap, np.sign(lines.leap)),
        "rhythm": (lines.gap,),
        "melody": (lines.step,),
    }
    first, last = np.array([(a, a + n) for a in range(-1, len(lines)) for n in (1, 2, 3)]).T
    for aspect, columns in spelt.items():
        words = [
            [column[a:b].tolist() for column in columns]
            if 0 <= a < b < len(lines) and lines.line[a] == lines.line[b]
            else (a, b)
            for a, b in zip(first, last, strict=True)
        ]
        keys = lines.keys(aspect, first, last)
        for one, other in combinations(range(len(keys)), 2):
            assert (keys[one] == keys[other]) == (words[one] == words[other])


def test_a_passage_played_twice_counts_once():
    tune = np.random.default_rng(1).integers(55, 80, 120)
    pitch = np.concatenate((tune[:60], tune))
    lines = top_lines(make_score(np.arange(180), np.ones(180), pitch, 1, staff=0))
    assert lines.repeat_weight.tolist() == [0.5] * 120 + [1] * 60


def test_figuration_under_a_held_note_gets_a_line_of_its_own():
    score = make_score([0, 1, 2, 3, 4], [3, 1, 1, 2, 1], [72, 60, 64, 74, 62], 1, staff=0)
    tops = top_lines(score)
    lines, _ = split_lines(tops, held_above(tops, tops.pitch) > tops.pitch)
    assert lines.pitch.tolist() == [72, 74, 60, 64, 62]
    assert lines.is_last.tolist() == [False, True, False, False, True]
