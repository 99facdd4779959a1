import numpy as np
import pytest

from scoreio.build import make_score
from scoreio.estimators.metre import bar_and_beat, bars_from_downbeats, bars_from_signatures
from tests.tables import bars_of


def score_with(make_bars, given, onset, duration=1):
    """Two ticks to the crotchet."""
    onset = np.array(onset)
    duration = np.broadcast_to(duration, len(onset))
    bars = make_bars(given, onset, duration, 2)
    return make_score(onset, duration, np.full(len(onset), 60), 2, bars=bars)


def test_signatures_give_a_pickup_a_short_bar_and_bars_for_a_held_note():
    score = score_with(bars_from_signatures, [(0, 3, 4), (10, 6, 8)], [-2, 6, 13], [1, 1, 5])
    assert bars_of(score) == [
        (-3, 3, 0, "3/4"),
        (0, 3, 1, "3/4"),
        (3, 2, 2, "3/4"),
        (5, 3, 3, "6/8"),
        (8, 3, 4, "6/8"),
    ]
    numbers, beats = bar_and_beat(score, score.onset)
    assert (numbers.tolist(), beats.tolist()) == ([0, 2, 3], [3, 1, 2])


@pytest.mark.parametrize(("first_onset", "number"), [(0, 1), (1, 1), (4, 0), (7, 0)])
def test_a_first_bar_is_a_pickup_if_its_first_half_is_empty(first_onset, number):
    assert score_with(bars_from_signatures, [(0, 4, 4)], [first_onset]).bars.number[0] == number


def test_a_long_silence_is_counted_but_not_listed():
    score = score_with(bars_from_signatures, [(0, 4, 4)], [0, 8 * 10**9])
    assert score.bars.number.tolist() == [1, 10**9 + 1]


def test_downbeats_give_the_metre():
    score = score_with(bars_from_downbeats, [0, 8, 11], [0, 15])
    assert bars_of(score) == [
        (0, 4, 1, "4/4"),
        (4, 1.5, 2, "3/8"),
        (5.5, 1.5, 3, "3/8"),
        (7, 1.5, 4, "3/8"),
    ]
