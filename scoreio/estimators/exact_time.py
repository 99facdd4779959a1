"""From times written as decimals to the fractions that they stand for, as integer ticks."""

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreio.arrays import Ints, Mask, offsets_of
from scoreio.errors import InputError, LimitError, located

Crotchets = NDArray[np.float64]
_Whole = TypeVar("_Whole", int, Ints)

ROUNDED = "A time in a rare tuplet was rounded, by at most a thousandth of a crotchet"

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
_TUPLETS = _DIVISIONS[_DIVISIONS <= 32]
_FALLBACK_DIVISION = 960
_COARSEST_ROUNDING = 500  # ticks to the crotchet


def to_ticks(*columns: ArrayLike, name: object = "the score") -> tuple[list[Ints], int]:
    """Columns of times in crotchets, as ticks on one grid; and that grid's ticks per crotchet.

    The first column should be the onsets: a rounded time is read in the light of the other onsets
    in its crotchet, or in later columns of the tuplets that the onsets use. The grid is the
    coarsest that holds every time. If that would pass `MAX_TICKS_PER_CROTCHET`, the rarest tuplets
    are rounded to the nearest tick.
    """
    with located(name):
        return to_ticks_with_rounding(*columns)[:2]


def to_ticks_with_rounding(*columns: ArrayLike) -> tuple[list[Ints], int, list[Mask]]:
    """As `to_ticks`, and which times of each column the grid does not hold."""
    parts: list[tuple[Ints, Ints, Ints]] = []
    ticks = 1
    for column in columns:
        parts.append(_fractions(np.asarray(column), ticks if parts else None))
        counts = np.bincount(parts[-1][2])
        ticks = finer_grid(ticks, {int(each): int(counts[each]) for each in counts.nonzero()[0]})
    converted = [whole * ticks + nearest_tick(top, bottom, ticks) for whole, top, bottom in parts]
    return converted, ticks, [ticks % denominator > 0 for _, _, denominator in parts]


def finer_grid(ticks: int, denominators: Mapping[int, int]) -> int:
    """Take in the counted denominators, commonest first, as far as the limit allows."""
    for denominator in sorted(denominators, key=lambda each: (-denominators[each], each)):
        if (finer := math.lcm(ticks, denominator)) <= MAX_TICKS_PER_CROTCHET:
            ticks = finer
    if ticks < _COARSEST_ROUNDING and any(ticks % each for each in denominators):
        return math.lcm(ticks, _FALLBACK_DIVISION)
    return ticks


def nearest_tick(numerator: _Whole, denominator: _Whole, ticks_per_crotchet: int) -> _Whole:
    """A fraction of crotchets, in ticks."""
    return (2 * numerator * ticks_per_crotchet + denominator) // (2 * denominator)


def decimal_text(values: np.ndarray, decimals: int) -> NDArray[np.object_]:
    """Each number as a string, rounded, with no trailing zeros: "2", "0.5", "0.333"."""
    distinct, which = np.unique(np.round(values, decimals) + 0.0, return_inverse=True)
    texts = [np.format_float_positional(value, trim="-") for value in distinct]
    return np.array(texts, object)[which]


def _fractions(times: np.ndarray, grid: int | None) -> tuple[Ints, Ints, Ints]:
    """Each time as whole crotchets, and a numerator and denominator for the rest."""
    if not np.isfinite(times).all():
        raise InputError(f"a time is {times[~np.isfinite(times)][0]}, not a number")
    largest = np.abs(times).max(initial=0)
    if largest > MAX_CROTCHETS:
        raise LimitError(
            f"a time of {largest:g} crotchets is past the limit of {MAX_CROTCHETS:,}; "
            "give times in crotchets"
        )
    whole = np.floor(times).astype(np.int64)
    rests, which = np.unique(np.round(times.astype(np.float64) - whole, 9), return_inverse=True)
    # Single precision, as in partitura's arrays, is itself a rounding.
    tolerance = np.full(len(rests), max(_EXACT, np.spacing(largest)), np.float64)
    division = _first_division(rests, tolerance, _DIVISIONS)
    rounded = division == 0
    if rounded.any():
        tolerance[rounded] = np.maximum(_rounding_error(rests[rounded]), tolerance[rounded])
        in_use = _DIVISIONS[:0] if grid is None else _TUPLETS[grid % _TUPLETS == 0]
        likeliest = np.concatenate((in_use, _DIVISIONS))
        division[rounded] = _first_division(rests[rounded], tolerance[rounded], likeliest)
    denominator = np.where(division, division, _FALLBACK_DIVISION)[which]
    if grid is None and rounded.any():
        # If no time has a third decimal, 0.45 is as likely to be 5/11 as 9/20.
        tolerance = np.maximum(tolerance, _rounding_error(rests).min())
        shared = _shared_division(whole, _fits(rests, tolerance, _TUPLETS)[which])
        in_doubt = np.isin(whole, whole[rounded[which]])
        denominator = np.where(in_doubt & (shared > 0), shared, denominator)
    numerator = np.round(rests[which] * denominator).astype(np.int64)
    common = np.gcd(numerator, denominator)
    return whole, numerator // common, denominator // common


def _rounding_error(rests: Crotchets) -> Crotchets:
    """Seven tenths of the last decimal place, which allows for 0.66 and 0.34 as well as 0.67."""
    error = np.full(len(rests), _DRIFT)
    for decimals in (4, 3, 2):
        error[np.abs(np.round(rests, decimals) - rests) <= _EXACT] = 0.7 / 10**decimals
    return error


def _fits(rests: Crotchets, tolerance: Crotchets, divisions: Ints) -> Mask:
    """For each time, which divisions have a point within its tolerance."""
    fits = np.zeros((len(rests), len(divisions)), bool)
    for start in range(0, len(rests), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        scaled = rests[chunk, None] * divisions
        fits[chunk] = np.abs(scaled - np.round(scaled)) <= tolerance[chunk, None] * divisions
    return fits


def _first_division(rests: Crotchets, tolerance: Crotchets, divisions: Ints) -> Ints:
    """The first division that fits each time, or 0."""
    fits = _fits(rests, tolerance, divisions)
    return divisions[fits.argmax(axis=1)] * fits.any(axis=1)


def _shared_division(whole: Ints, fits: Mask) -> Ints:
    """For each time, the first of `_TUPLETS` that fits all the times in its crotchet, or 0."""
    _, crotchet, sizes = np.unique(whole, return_inverse=True, return_counts=True)
    all_fit = np.logical_and.reduceat(fits[np.argsort(whole)], offsets_of(sizes)[:-1])
    return (_TUPLETS[all_fit.argmax(axis=1)] * all_fit.any(axis=1))[crotchet]
