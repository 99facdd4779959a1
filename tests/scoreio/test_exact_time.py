from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreio.errors import InputError, LimitError
from scoreio.estimators.exact_time import MAX_TICKS_PER_CROTCHET, decimal_text, to_ticks


def fractions_of(*columns):
    ticks, crotchet = to_ticks(*columns)
    return [Fraction(int(tick), crotchet) for tick in ticks[-1]]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (0.33, "1/3"),
        (0.67, "2/3"),
        (0.66, "2/3"),
        (7.33334, "22/3"),
        (0.66666, "2/3"),
        (0.1666666666666572, "1/6"),
        (0.12, "1/8"),
        (0.38, "3/8"),
        (0.06, "1/16"),
        (0.2, "1/5"),
        (-0.33, "-1/3"),
        (0.99999, "1"),
        (0.002083, "1/480"),
        (1e9 + 0.5, "2000000001/2"),
    ],
)
def test_a_decimal_becomes_the_fraction_it_stands_for(written, meant):
    assert fractions_of([written]) == [Fraction(meant)]


@pytest.mark.parametrize("division", [2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 16, 24, 32])
@pytest.mark.parametrize("decimals", [2, 3, 5, 16])
def test_a_whole_tuplet_is_recovered_with_its_durations(division, decimals):
    onsets = np.round(100 + np.arange(division) / division, decimals)
    assert fractions_of(onsets) == [100 + Fraction(step, division) for step in range(division)]
    assert fractions_of(onsets, [round(2 / division, decimals)]) == [Fraction(2, division)]


@given(st.sampled_from([96, 384, 480, 960, 1024]), st.lists(st.integers(-5000, 10**6), min_size=1))
def test_sequencer_ticks_survive_nine_decimals(resolution, ticks):
    written = np.round(np.array(ticks) / resolution, 9)
    assert fractions_of(written) == [Fraction(tick, resolution) for tick in ticks]


def test_single_precision_counts_as_rounding():
    assert fractions_of(np.array([2000 + 1 / 3], np.float32)) == [Fraction(6001, 3)]


def test_the_grid_is_the_coarsest_and_is_bounded():
    assert to_ticks([0, 1, 2], [1, 0.5, 0.33])[1] == 6
    primes = np.array([7, 11, 13, 17, 19, 23, 29, 31])
    (ticks,), crotchet = to_ticks(np.arange(8) + 1 / primes)
    assert crotchet <= MAX_TICKS_PER_CROTCHET
    np.testing.assert_allclose(ticks / crotchet, np.arange(8) + 1 / primes, atol=1e-5)


def test_impossible_times_are_refused():
    with pytest.raises(InputError, match="piece: a time is nan"):
        to_ticks([0, np.nan], name="piece")
    with pytest.raises(LimitError, match="past the limit"):
        to_ticks([1e300])


def test_decimal_text_is_short():
    assert decimal_text(np.array([2, 1 / 3, -1e-9, 1e9]), 3).tolist() == [
        "2",
        "0.333",
        "0",
        "1000000000",
    ]
