"""BPS-Motif's bars, pieced together from downbeats, labels and each note's bar number."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.estimators.metre import signature_of


def bps_bars(
    downbeats: Ints,
    onset: Ints,
    measure: NDArray[np.float64],
    signatures: Sequence[tuple[float, str]],
    ticks_per_crotchet: int,
) -> Bars:
    """The bars that hold the notes, with a pickup bar if a note precedes the first downbeat.

    ``signatures`` pairs a time in crotchets with the time signature there, such as "6/8".
    """
    length = np.diff(downbeats, append=2 * downbeats[-1] - downbeats[-2])
    start = downbeats
    if onset.min() < start[0]:
        start, length = np.insert(start, 0, start[0] - length[0]), np.insert(length, 0, length[0])
    used = start <= onset.max()
    start, length = start[used], length[used]
    numerator, denominator = _signatures(
        start / ticks_per_crotchet, length, signatures, ticks_per_crotchet
    )
    return Bars(start, length, _printed_numbers(start, onset, measure), numerator, denominator)


def _signatures(
    start: NDArray[np.float64],
    length: Ints,
    known: Sequence[tuple[float, str]],
    ticks_per_crotchet: int,
) -> Ints:
    """For each bar, the nearest known time signature of its length, or else one in crotchets."""
    times = np.array([time for time, _ in known])
    metres = np.array([text.split("/") for _, text in known], np.int64)
    fits = 4 * ticks_per_crotchet * metres[:, 0] == length[:, None] * metres[:, 1]
    chosen = metres[np.where(fits, np.abs(times - start[:, None]), np.inf).argmin(axis=1)]
    for bar in np.flatnonzero(~fits.any(axis=1)):
        chosen[bar] = signature_of(Fraction(int(length[bar]), ticks_per_crotchet))
    return chosen.T


def _printed_numbers(start: Ints, onset: Ints, measure: NDArray[np.float64]) -> Ints:
    """Each bar's printed number, by the vote of its notes.

    The notes' numbers have stray errors, and 0 marks any incomplete bar. So a jump in the
    numbering is believed only where the next bar carries on from it.
    """
    bar = np.searchsorted(start, onset, side="right") - 1
    votes = np.zeros((len(start), int(measure.max()) + 1), np.int64)
    np.add.at(votes, (bar, measure.astype(np.int64)), measure > 0)
    voted = np.flatnonzero(votes.any(axis=1))
    shift = votes[voted].argmax(axis=1) - voted
    believed = np.flatnonzero(np.diff(shift) == 0)
    bars = np.arange(len(start))
    latest = np.maximum(np.searchsorted(voted[believed], bars, side="right") - 1, 0)
    return bars + shift[believed[latest]]
