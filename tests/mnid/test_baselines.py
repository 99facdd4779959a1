import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mnid.baselines import Skyline
from scoreio.build import make_score

NOTES = st.lists(st.tuples(st.integers(-4, 20), st.integers(1, 8), st.integers(60, 66)), min_size=1)


def naive_skyline(score):
    notes = list(zip(score.onset, score.onset + score.duration, score.pitch, strict=True))

    def on_top(tick, pitch):
        return not any(start <= tick < end and other > pitch for start, end, other in notes)

    return [
        2 * sum(on_top(tick, pitch) for tick in range(start, end)) >= end - start
        for start, end, pitch in notes
    ]


@given(NOTES)
def test_skyline_equals_a_tick_by_tick_count(notes):
    score = make_score(*np.array(notes).T, 2, morphetic=60, staff=0)
    assert Skyline().probabilities(score).tolist() == naive_skyline(score)


def test_a_note_covered_for_exactly_half_its_length_is_kept():
    score = make_score([0, 2, 4, 5], [4, 2, 4, 3], [60, 67, 60, 67], 1)
    assert Skyline().probabilities(score).tolist() == [1, 1, 0, 1]
