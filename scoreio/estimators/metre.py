"""Bar tables from time signatures, from downbeats, or from the notes alone."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreio.arrays import Ints, offsets_of, ranges
from scoreio.bars import Bars
from scoreio.estimators.signatures import estimate_signatures
from scoreio.score import Score

LONGEST_LISTED_SILENCE = 16  # bars


def estimate_bars(onset: Ints, duration: Ints, pitch: Ints, ticks_per_crotchet: int) -> Bars:
    """Bars for notes given in order of onset and pitch."""
    signatures = estimate_signatures(onset, duration, pitch, ticks_per_crotchet)
    return bars_from_signatures(signatures, onset, duration, ticks_per_crotchet)


def bars_from_signatures(
    signatures: Sequence[tuple[int, int, int]], onset: Ints, duration: Ints, ticks_per_crotchet: int
) -> Bars:
    """Bars that cover the notes, from (tick, numerator, denominator) in rising order of tick.

    Each signature starts a bar, and the first also holds before its tick. The first bar with a
    note is bar 1, or bar 0 if it is a pickup: one whose notes start in its second half.
    """
    tick, numerator, denominator = np.array(signatures, np.int64).T
    length = np.maximum(4 * ticks_per_crotchet * numerator // denominator, 1)
    bars = fill_bars(Bars(tick, length, 0 * tick, numerator, denominator), onset, duration)
    return replace(bars, number=number_bars(bars.start, bars.length, onset.min()))


def number_bars(start: Ints, length: Ints, first_onset: int) -> Ints:
    """Numbers that count unlisted bars too, from 1, or from 0 if the first bar is a pickup."""
    is_pickup = 2 * (first_onset - start[0]) >= length[0]
    return _bars_before(start, length) + 1 - is_pickup


def _bars_before(start: Ints, length: Ints) -> Ints:
    return offsets_of(-(-np.diff(start) // length[:-1]))


def fill_bars(known: Bars, onset: Ints, duration: Ints) -> Bars:
    """Bars that cover the notes: each known bar is repeated, numbered on, up to the next."""
    first_bar = _bars_before(known.start, known.length)
    times = np.concatenate((onset, onset + np.maximum(duration, 1) - 1))
    model = known.index_at(times)
    used = np.unique(first_bar[model] + (times - known.start[model]) // known.length[model])
    following = np.append(used[1:], used[-1] + 1)
    bar = ranges(used, np.where(following - used > LONGEST_LISTED_SILENCE + 1, used + 1, following))

    model = np.maximum(np.searchsorted(first_bar, bar, side="right") - 1, 0)
    later, length = bar - first_bar[model], known.length[model]
    start = known.start[model] + later * length
    return Bars(
        start,
        np.minimum(length, np.diff(start, append=start[-1] + length[-1])),
        known.number[model] + later,
        known.numerator[model],
        known.denominator[model],
    )


def bars_from_downbeats(
    downbeats: ArrayLike, onset: Ints, duration: Ints, ticks_per_crotchet: int
) -> Bars:
    """Bars that cover the notes, from two or more downbeats in ticks, whose gaps give the metre."""
    ticks = np.unique(np.asarray(downbeats, np.int64))
    signatures = [
        (tick, *signature_of(Fraction(length, ticks_per_crotchet)))
        for tick, length in zip(ticks.tolist(), np.diff(ticks).tolist(), strict=False)
    ]
    return bars_from_signatures(signatures, onset, duration, ticks_per_crotchet)


def signature_of(crotchets: Fraction) -> tuple[int, int]:
    """The plainest time signature for a bar of this length."""
    return crotchets.numerator, 4 * crotchets.denominator


def bar_and_beat(score: Score, ticks: ArrayLike) -> tuple[Ints, NDArray[np.float64]]:
    """The printed bar number of each tick, and its beat in that bar, counted from 1."""
    bars = score.bars
    row = bars.index_at(ticks)
    crotchets = (np.asarray(ticks) - bars.start[row]) / score.ticks_per_crotchet
    return bars.number[row], 1 + crotchets / bars.beat_crotchets()[row]
