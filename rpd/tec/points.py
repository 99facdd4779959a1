"""The notes as points that can be added, subtracted and looked up.

A point or vector is one integer, its *code*: 256 times the ticks plus the pitch. Codes add as
vectors do, and sort by onset, then pitch.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpd.primitives import counting_order, scramble
from rpd.settings import check_size
from scoreio.arrays import Ints, Mask
from scoreio.errors import InputError
from scoreio.kernels.jit import inner, kernel
from scoreio.score import Score

Pitch = Literal["midi", "morphetic"]
Numbers = NDArray[np.uint16]

MAX_NOTES = 50_000
PITCH_BITS = 8
PITCH_MASK = 2**PITCH_BITS - 1


class Points(NamedTuple):
    """Rising codes, and a perfect hash from a code to its number.

    The methods spend most of their time asking whether a point exists. With no collisions the
    answer needs no branch, which the processor could not predict. ``sieve`` is a Bloom filter that
    gives most of the noes in half the time. Indices are cast to unsigned here and in the other hot
    loops, which spares Numba's test for a negative one.
    """

    codes: Ints
    multiplier: int
    displacements: NDArray[np.uint32]
    numbers: Numbers
    sieve: Mask


class Dataset(NamedTuple):
    """A score's points, the row that each stands for, and the (onset, pitch) of code 0."""

    points: Points
    rows: Ints
    pitch: Pitch
    corner: Ints


def dataset_of(score: Score, pitch: Pitch, method: str) -> Dataset:
    """Notes that share an onset and a morphetic pitch are one point, for which the first stands."""
    check_size(score, method, MAX_NOTES)
    heights = score.pitch if pitch == "midi" else score.morphetic
    corner = np.array((score.onset[0], heights.min()) if len(score) else (0, 0))
    if (heights - corner[1] > 127).any():
        raise InputError(f"{score.name}: the morphetic pitches span more than 127 steps")
    codes = (score.onset - corner[0] << PITCH_BITS) + heights - corner[1]
    codes, rows = np.unique(codes, return_index=True)
    return Dataset(points_of(codes), rows, pitch, corner)


def decode(codes: Ints) -> Ints:
    """(ticks, pitch) pairs."""
    ticks = codes + 128 >> PITCH_BITS
    return np.column_stack((ticks, codes - (ticks << PITCH_BITS)))


def points_of(codes: Ints) -> Points:
    buckets = 1 << len(codes).bit_length()
    tables = np.zeros(buckets, np.uint32), np.zeros(2 * buckets, np.uint16)
    sieve = np.zeros(16 * buckets, bool)
    points = Points(codes, _fill_tables(codes, *tables, sieve), *tables, sieve)
    _fill_sieve(points, codes)
    return points


def without(points: Points, removed: Mask) -> Points:
    """The same codes and numbers, but `contains` denies the points removed. One must stay."""
    left = points._replace(
        numbers=np.where(removed[points.numbers], np.uint16(removed.argmin()), points.numbers),
        sieve=np.zeros_like(points.sieve),
    )
    _fill_sieve(left, points.codes[~removed])
    return left


@inner
def _hash(points: Points, code: int) -> tuple[np.uint32, np.uint32]:
    """A code's bucket, and its slot before the bucket's displacement."""
    mixed = code * points.multiplier
    return (
        np.uint32(mixed >> 48 & len(points.displacements) - 1),
        np.uint32(mixed >> 31 & len(points.numbers) - 1),
    )


@inner
def number_of(points: Points, code: int) -> int:
    """The number of the point with this code; if there is none, that of some other point."""
    bucket, slot = _hash(points, code)
    return points.numbers[slot ^ points.displacements[bucket]]


@inner
def contains(points: Points, code: int) -> bool:
    return points.codes[number_of(points, code)] == code


@inner
def may_contain(points: Points, code: int) -> bool:
    return points.sieve[_sieve_slot(points, code)]


@inner
def _sieve_slot(points: Points, code: int) -> np.uint32:
    return np.uint32(code * points.multiplier >> 40 & len(points.sieve) - 1)


@inner
def segment(points: Points, first_code: int, last_code: int) -> tuple[int, int]:
    """The range of points from the onset of one point to that of another, ends included."""
    codes = points.codes
    start, stop = number_of(points, first_code), number_of(points, last_code) + 1
    while start > 0 and codes[start - 1] >> PITCH_BITS == first_code >> PITCH_BITS:
        start -= 1
    while stop < len(codes) and codes[stop] >> PITCH_BITS == last_code >> PITCH_BITS:
        stop += 1
    return start, stop


@kernel
def _fill_tables(
    codes: Ints, displacements: NDArray[np.uint32], numbers: Numbers, sieve: Mask
) -> int:
    """Try multipliers until every bucket can be displaced to free slots; return the one."""
    buckets, order = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    ends, taken = np.empty(len(displacements), np.int64), np.empty(len(numbers), np.int64)
    attempt = 0
    while True:
        attempt += 1
        points = Points(codes, scramble(attempt) | 1, displacements, numbers, sieve)
        for number in range(len(codes)):
            buckets[number] = _hash(points, codes[number])[0]
        ends[:] = taken[:] = 0
        counting_order(buckets, order, ends)
        start = 0
        while start < len(codes):
            bucket = buckets[order[start]]
            if not _displace(points, bucket, order[start : ends[bucket]], taken):
                break
            start = ends[bucket]
        else:
            return points.multiplier


@kernel
def _fill_sieve(points: Points, codes: Ints) -> None:
    for code in codes:
        points.sieve[_sieve_slot(points, code)] = True


@inner
def _displace(points: Points, bucket: int, members: Ints, taken: Ints) -> bool:
    for displacement in range(len(taken)):
        placed = 0
        for number in members:
            slot = _hash(points, points.codes[number])[1] ^ displacement
            if taken[slot]:
                break
            taken[slot], points.numbers[slot] = 1, number
            placed += 1
        if placed == len(members):
            points.displacements[bucket] = displacement
            return True
        for number in members[:placed]:
            taken[_hash(points, points.codes[number])[1] ^ displacement] = 0
    return False
