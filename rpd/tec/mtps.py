"""The table of maximal translatable patterns.

Every pair of points is filed under its vector. The vectors are taken a band at a time, so that the
counting sort of each band's pairs stays in the processor's cache.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpd.primitives import Pile, home_slot, prefetch, scramble
from rpd.tec.points import Numbers, Points, contains
from scoreio.arrays import Ints, Mask, Rows
from scoreio.kernels.jit import inner, kernel, view
from scoreio.kernels.threads import map_in_threads

BAND_PAIRS = 2**15
BAND_PAIRS_PER_POINT = 32
JOB_PAIRS = 2**21
DIRECT_SLOTS = 2**18

NONE = -1
HASHED = -1

MTP = np.dtype(
    [
        ("vector", np.int64),
        ("start", np.uint32),
        ("shape_hash", np.uint32),  # of its length and a few points, as it was first found
        ("length", np.uint16),
    ]
)


class Mtps(NamedTuple):
    """The MTPs of two or more points: their records, their points, and a hash table by vector."""

    records: np.ndarray
    numbers: Numbers
    by_vector: Rows


class Band(NamedTuple):
    """Scratch. A vector has a slot; a pair has its first point and that slot.

    In a narrow band, as most are in notated music, a vector's slot is its distance from the band's
    least. Otherwise ``vectors`` is a hash table, and the least is given as `HASHED`.
    """

    vectors: Ints
    counts: Rows
    used_slots: NDArray[np.uint32]
    pair_points: Numbers
    pair_slots: NDArray[np.uint32]


def find_mtps(codes: Ints) -> Mtps:
    pairs = len(codes) * (len(codes) - 1) // 2
    numbers = np.empty(pairs, np.uint16)
    band_pairs = max(BAND_PAIRS, BAND_PAIRS_PER_POINT * len(codes))
    edges, job_bands = _band_edges(codes, pairs // band_pairs + 1), JOB_PAIRS // band_pairs + 1
    jobs = (edges[k : k + job_bands + 1] for k in range(0, len(edges) - 1, job_bands))
    found = Pile()
    for part in map_in_threads(partial(_file_pairs, codes, numbers), jobs):
        found.add(part)
    mtps = Mtps(found.array(), numbers, _empty_index(len(found)))
    _index_vectors(mtps)
    return mtps


def distinct_shapes(codes: Ints, mtps: Mtps, least_length: int) -> Rows:
    """One MTP for each shape: the one with the least first point, and then the least vector."""
    return _distinct_shapes(codes, mtps, least_length, _empty_index(len(mtps.records)))


def _empty_index(capacity: int) -> Rows:
    return np.full(2 << capacity.bit_length(), NONE, np.int32)


def _band_edges(codes: Ints, bands: int) -> Ints:
    """Vectors that part the pairs about equally, judged from a sample of the points."""
    end = codes[-1] - codes[0] + 1 if len(codes) else 1
    if bands == 1:
        return np.array([1, end])
    sample = codes[:: len(codes) // math.isqrt(64 * bands) + 1]
    vectors = np.subtract.outer(sample, sample)
    vectors = np.sort(vectors[vectors > 0])
    step = len(vectors) // bands + 1
    return np.concatenate(([1], vectors[step::step], [end]))


@view
def points_in(mtps: Mtps, index: int) -> Numbers:
    record = mtps.records[np.uint32(index)]
    return mtps.numbers[record.start : record.start + record.length]


@inner
def prefetch_points(mtps: Mtps, index: int) -> None:
    """Start loading an MTP's first few cache lines; the processor foresees the rest."""
    record = mtps.records[np.uint32(index)]
    for line in range(4):
        prefetch(mtps.numbers, record.start + min(32 * line, record.length))


@inner
def find_vectors(mtps: Mtps, vectors: Ints, found: NDArray[np.uint32]) -> None:
    """Look up the MTPs of some vectors, which must be in the table, and prefetch their points.

    Each step misses the cache; taken for all the vectors, they wait for memory at the same time.
    """
    mask = len(mtps.by_vector) - 1
    for k in range(len(vectors)):
        found[k] = home_slot(vectors[k], mask)
        prefetch(mtps.by_vector, found[k])
    for k in range(len(vectors)):
        prefetch(mtps.records, mtps.by_vector[found[k]])
    for k in range(len(vectors)):
        slot = found[k]
        while mtps.records[np.uint32(mtps.by_vector[slot])].vector != vectors[k]:
            slot = np.uint32((slot + 1) & mask)
        found[k] = mtps.by_vector[slot]
        prefetch_points(mtps, found[k])


@inner
def trim(left: Points, removed: Mask, mtps: Mtps, index: int) -> int:
    """Drop from an MTP each point that was removed or whose image was, and return its length."""
    record, numbers, length = mtps.records[np.uint32(index)], points_in(mtps, index), 0
    vector = record.vector
    for number in numbers:
        numbers[np.uint32(length)] = number
        length += (not removed[number]) & contains(left, left.codes[number] + vector)
    record.length = length
    return length


@kernel
def _file_pairs(codes: Ints, numbers: Numbers, edges: Ints) -> np.ndarray:
    """Fill the stretch of ``numbers`` that belongs to some bands, and return their records."""
    partners = np.empty((len(edges), len(codes)), np.int32)
    starts = np.empty(len(edges), np.int64)
    largest = widest = 1
    for edge in range(len(edges)):
        starts[edge] = _find_partners(codes, edges[edge], partners[edge])
        largest = max(largest, starts[edge] - starts[max(edge - 1, 0)])
        width = edges[edge] - edges[max(edge - 1, 0)]
        widest = max(widest, width * (width <= DIRECT_SLOTS))
    band = _new_band(largest, widest, 64)
    records, count = np.empty((starts[-1] - starts[0]) // 2 + 1, MTP), 0
    for edge in range(len(edges) - 1):
        least = edges[edge] if edges[edge + 1] - edges[edge] <= DIRECT_SLOTS else HASHED
        while True:
            vectors = _count_pairs(codes, partners[edge], partners[edge + 1], band, least)
            if vectors >= 0:
                break
            band = _new_band(largest, widest, 4 * len(band.vectors))
        span = starts[edge], starts[edge + 1]
        count += _sort_pairs(codes, band, least, vectors, span, numbers, records[count:])
    return records[:count]


@kernel
def _new_band(pairs: int, direct_slots: int, hashed_slots: int) -> Band:
    slots = max(direct_slots, hashed_slots)
    vectors, counts = np.empty(hashed_slots, np.int64), np.empty(slots, np.int32)
    vectors[:] = counts[:] = 0
    used_slots = np.empty(min(slots, pairs) + 1, np.uint32)
    return Band(vectors, counts, used_slots, np.empty(pairs, np.uint16), np.empty(pairs, np.uint32))


@inner
def _find_partners(codes: Ints, vector: int, partners: Rows) -> int:
    """For each point, the first that is at least ``vector`` later. Returns the pairs nearer."""
    nearer = later = 0
    for point in range(len(codes)):
        while later < len(codes) and codes[later] - codes[point] < vector:
            later += 1
        partners[point] = later
        nearer += later - point - 1
    return nearer


@inner
def _count_pairs(codes: Ints, first: Rows, end: Rows, band: Band, least: int) -> int:
    """Give each pair its vector's slot. Returns the number of vectors, or -1 if too many."""
    pair = vectors = 0
    for point in range(len(codes)):
        if least == HASHED and 4 * (vectors + end[point] - first[point]) >= len(band.vectors):
            return -1
        origin = codes[point]
        for partner in range(np.uint32(first[point]), np.uint32(end[point])):
            vector = codes[partner] - origin
            slot = np.uint32(vector - least)
            if least == HASHED:
                slot = _claim_slot(band.vectors, vector)
            count = band.counts[slot]
            band.counts[slot] = count + 1
            band.used_slots[np.uint32(vectors)] = band.pair_slots[np.uint32(pair)] = slot
            band.pair_points[np.uint32(pair)] = point
            vectors += count == 0
            pair += 1
    return vectors


@inner
def _claim_slot(vectors: Ints, vector: int) -> np.uint32:
    slot = np.uint32(home_slot(vector, len(vectors) - 1))
    # Neither empty nor this vector's: one test, as only the pair of them is predictable.
    while min(vectors[slot], vectors[slot] ^ vector):
        slot = np.uint32((slot + 1) & (len(vectors) - 1))
    vectors[slot] = vector
    return slot


@inner
def _sort_pairs(
    codes: Ints,
    band: Band,
    least: int,
    vectors: int,
    span: tuple[int, int],
    numbers: Numbers,
    records: np.ndarray,
) -> int:
    """List each vector's points in a span of ``numbers``, and clear the band.

    Returns the records made.
    """
    start, count = span[0], 0
    for slot in band.used_slots[:vectors]:
        record, length = records[np.uint32(count)], band.counts[slot]
        record.vector = band.vectors[slot] if least == HASHED else least + slot
        record.start, record.length = start, length
        band.counts[slot] = start
        start += length
        count += length > 1
    for pair in range(span[1] - span[0]):
        slot = band.pair_slots[pair]
        position = np.uint32(band.counts[slot])
        band.counts[slot], numbers[position] = position + 1, band.pair_points[pair]
    for slot in band.used_slots[:vectors]:
        band.counts[slot] = 0
        if least == HASHED:
            band.vectors[slot] = 0

    for record in records[:count]:
        pattern = numbers[record.start : record.start + record.length]
        shape = len(pattern)
        for number in pattern[1], pattern[len(pattern) // 2], pattern[-1]:
            shape = shape * 1_000_003 + codes[number] - codes[pattern[0]]
        record.shape_hash = scramble(shape) >> 32
    return count


@kernel
def _index_vectors(mtps: Mtps) -> None:
    mask = len(mtps.by_vector) - 1
    for index in range(len(mtps.records)):
        slot = home_slot(mtps.records[index].vector, mask)
        while mtps.by_vector[slot] != NONE:
            slot = (slot + 1) & mask
        mtps.by_vector[slot] = index


@kernel
def _distinct_shapes(codes: Ints, mtps: Mtps, least_length: int, by_shape: Rows) -> Rows:
    records, mask = mtps.records, len(by_shape) - 1
    shapes, count = np.empty(len(records), np.int32), 0
    for index in range(len(records)):
        if records[index].length < least_length:
            continue
        slot = records[index].shape_hash & mask
        while by_shape[slot] != NONE and not _same_shape(
            codes, mtps, index, shapes[by_shape[slot]]
        ):
            slot = (slot + 1) & mask
        if by_shape[slot] == NONE:
            by_shape[slot], shapes[count] = count, index
            count += 1
        elif _first_pair(mtps, index) < _first_pair(mtps, shapes[by_shape[slot]]):
            shapes[by_shape[slot]] = index
    return shapes[:count]


@inner
def _first_pair(mtps: Mtps, index: int) -> tuple[int, int]:
    return mtps.numbers[mtps.records[index].start], mtps.records[index].vector


@inner
def _same_shape(codes: Ints, mtps: Mtps, one: int, other: int) -> bool:
    if mtps.records[one].shape_hash != mtps.records[other].shape_hash:
        return False
    a, b = points_in(mtps, one), points_in(mtps, other)
    if len(a) != len(b):
        return False
    shift, different = codes[a[0]] - codes[b[0]], 0
    for k in range(1, len(a)):
        different |= codes[a[k]] - codes[b[k]] - shift
    return different == 0
