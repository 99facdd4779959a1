"""From times written as decimals to the fractions that they stand for, as integer ticks."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreio.arrays import Ints
from scoreio.errors import InputError, LimitError

Crotchets = NDArray[np.float64]

MAX_CROTCHETS = 10**10
MAX_TICKS_PER_CROTCHET = 500_000  # six decimals still tell one tick from the next

_EXACT = 6e-7
_DRIFT = 2.5e-5  # of programs that add up five-decimal durations
_CHUNK = 10_000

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


def decimal_text(values: ArrayLike, decimals: int) -> NDArray[np.object_]:
    """Each number as a string, rounded, with no trailing zeros: "2", "0.5", "0.333"."""
    distinct, which = np.unique(np.round(values, decimals) + 0.0, return_inverse=True)
    texts = [np.format_float_positional(value, trim="-") for value in distinct]
    return np.array(texts, object)[which]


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
    float_error = np.spacing(largest)  # matters for the single precision of partitura's arrays
    denominator = _first_division(rests, np.full(len(rests), max(_EXACT, float_error)))
    rounded = denominator == 0
    tolerance = np.maximum(_rounding_error(rests[rounded]), float_error)
    denominator[rounded] = _first_division(rests[rounded], tolerance)
    denominator[denominator == 0] = _FALLBACK_DIVISION
    numerator = np.round(rests * denominator).astype(np.int64)
    denominator //= (common := np.gcd(numerator, denominator))
    return whole.astype(np.int64), (numerator // common)[which], denominator[which]


def _rounding_error(rests: Crotchets) -> Crotchets:
    """Seven tenths of the last decimal place, which allows for 0.66 and 0.34 as well as 0.67."""
    error = np.full(len(rests), _DRIFT)
    for decimals in (4, 3, 2):
        error[np.abs(np.round(rests, decimals) - rests) <= _EXACT] = 0.7 / 10**decimals
    return error


def _first_division(rests: Crotchets, tolerance: Crotchets) -> Ints:
    """The likeliest division with a point within ``tolerance`` of each time, or 0."""
    found = np.zeros(len(rests), np.int64)
    for start in range(0, len(rests), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        scaled = rests[chunk, None] * _DIVISIONS
        fits = np.abs(scaled - np.round(scaled)) <= tolerance[chunk, None] * _DIVISIONS
        found[chunk] = _DIVISIONS[fits.argmax(axis=1)] * fits.any(axis=1)
    return found


def _common_grid(columns: list[Ints]) -> int:
    ticks = 1
    for denominators in columns:
        counts = np.bincount(denominators)
        for denominator in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            finer = math.lcm(ticks, denominator)
            ticks = finer if finer <= MAX_TICKS_PER_CROTCHET else ticks
    return ticks
