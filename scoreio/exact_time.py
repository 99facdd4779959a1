"""From times written as decimals to the fractions that they stand for, as integer ticks."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreio.arrays import Ints
from scoreio.errors import InputError, LimitError

Crotchets = NDArray[np.float64]

MAX_CROTCHETS = 10**10
MAX_TICKS_PER_CROTCHET = 2**20
# Programs that add up five-decimal durations drift this far.
LEAST_TOLERANCE = 2.5e-5

# Divisions of the crotchet, likeliest first: a decimal stands for the first that it rounds from.
_COMMON = (1, 2, 4, 3, 8, 6, 16, 12, 5, 24, 10, 32, 7, 9, 48, 20, 14, 18, 64, 11, 13, 15, 96, 128)
_SEQUENCERS = (120, 192, 240, 256, 384, 480, 512, 768, 960, 1024)
_DIVISIONS = np.array([*dict.fromkeys((*_COMMON, *range(17, 97), *_SEQUENCERS))])
_DIVISIONS = _DIVISIONS[_DIVISIONS % 25 != 0]  # or 0.12 would be 3/25
_FALLBACK_DIVISION = 960


def to_ticks(*columns: ArrayLike, name: object = "the score") -> tuple[list[Ints], int]:
    """Columns of times in crotchets, as ticks on one grid; and that grid's ticks per crotchet.

    The grid is the coarsest that holds every time. If that would pass `MAX_TICKS_PER_CROTCHET`,
    the rarest tuplets of the last columns are rounded to the nearest tick.
    """
    parts = [_fractions(np.asarray(column), name) for column in columns]
    ticks = _common_grid([denominator for _, _, denominator in parts])
    return [
        whole * ticks + (2 * numerator * ticks + denominator) // (2 * denominator)
        for whole, numerator, denominator in parts
    ], ticks


def tolerance_of(crotchets: Crotchets) -> Crotchets:
    """How far each time may lie from what it stands for, going by its number of decimals.

    Seven tenths of the last place allows for 0.66 and 0.34 as well as 0.67 and 0.33.
    """
    tolerance = np.full(len(crotchets), LEAST_TOLERANCE)
    for decimals in (4, 3, 2):
        tolerance[np.abs(np.round(crotchets, decimals) - crotchets) < 1e-9] = 0.7 / 10**decimals
    return tolerance


def _fractions(times: np.ndarray, name: object) -> tuple[Ints, Ints, Ints]:
    """Each time as whole crotchets, and a numerator and denominator for the rest."""
    if not np.isfinite(times).all():
        raise InputError(f"{name}: a time is {times[~np.isfinite(times)][0]}, not a number")
    largest = np.abs(times).max(initial=0)
    if largest > MAX_CROTCHETS:
        raise LimitError(
            f"{name}: a time of {largest:g} crotchets is past the limit of {MAX_CROTCHETS:,}; "
            "give times in crotchets"
        )
    whole = np.floor(times)
    rests, which = np.unique(np.round(times.astype(np.float64) - whole, 9), return_inverse=True)
    tolerance = np.maximum(tolerance_of(rests), np.spacing(largest))
    denominator = np.zeros(len(rests), np.int64)
    for division in _DIVISIONS:
        if denominator.all():
            break
        fits = np.abs(rests * division - np.round(rests * division)) <= tolerance * division
        denominator[fits & (denominator == 0)] = division
    denominator[denominator == 0] = _FALLBACK_DIVISION
    numerator = np.round(rests * denominator).astype(np.int64)
    return whole.astype(np.int64), numerator[which], denominator[which]


def _common_grid(columns: list[Ints]) -> int:
    ticks = 1
    for denominators in columns:
        counts = np.bincount(denominators)
        for denominator in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            finer = math.lcm(ticks, denominator)
            ticks = finer if finer <= MAX_TICKS_PER_CROTCHET else ticks
    return ticks
