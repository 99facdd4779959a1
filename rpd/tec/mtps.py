"""The table of maximal translatable patterns.

Every pair of points is filed under its vector. The vectors are taken a band at a time, so that the
counting sort of each band's pairs stays in the processor's cache.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpd.primitives import Pile, home_slot, scramble
from rpd.tec.points import Numbers, Points, contains
from rpd.threads import map_in_threads
from scoreio.arrays import Ints, Mask, Rows
from scoreio.jit import inner, kernel, view

BAND_PAIRS = 2**15
BAND_PAIRS_PER_POINT = 32
JOB_PAIRS = 2**21

NONE = -1

MTP = np.dtype(
    [
        ("vector", np.int64),
        ("extent", np.int64),  # the vector from its first point to its last
        ("start", np.int32),
        ("length", np.uint16),
        ("inner_hash", np.uint16),  # of two more points, to tell most shapes apart
    ]
)


class Mtps(NamedTuple):
    """The MTPs of two or more points: their records, their points, and a hash table by vector."""

    records: np.ndarray
    numbers: Numbers
    by_vector: Rows


class Band(NamedTuple):
    """Scratch. A vector has a slot in a hash table; a pair has its first point and that slot."""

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


def keep_points(codes: Ints, mtps: Mtps, live: Rows, kept: Mask, points: Points) -> Rows:
    """Make the MTPs of ``codes`` those of ``points``, the ones ``kept``, in place.

    ``live`` lists the MTPs that have two or more points; the result lists those that still do.
    """
    renumbered = np.where(kept, np.cumsum(kept) - 1, NONE)
    jobs = np.array_split(live, len(codes) ** 2 // (2 * JOB_PAIRS) + 1)
    work = partial(_keep_points, codes, mtps, renumbered, points)
    return np.concatenate(list(map_in_threads(work, jobs)))


def _empty_index(capacity: int) -> Rows:
    return np.full(2 << capacity.bit_length(), NONE, np.int32)


def _band_edges(codes: Ints, bands: int) -> Ints:
    """Vectors that part the pairs about equally, judged from a sample of the points."""
    if bands == 1:
        return np.array([1, np.iinfo(np.int64).max // 2])
    sample = codes[:: len(codes) // math.isqrt(64 * bands) + 1]
    vectors = np.subtract.outer(sample, sample)
    vectors = np.sort(vectors[vectors > 0])
    step = len(vectors) // bands + 1
    return np.concatenate(([1], vectors[step::step], [codes[-1] - codes[0] + 1]))


@view
def points_in(mtps: Mtps, index: int) -> Numbers:
    record = mtps.records[index]
    return mtps.numbers[record.start : record.start + record.length]


@inner
def mtp_of(mtps: Mtps, vector: int) -> int:
    """The index of a vector's MTP, which must have two or more points."""
    mask = len(mtps.by_vector) - 1
    slot = home_slot(vector, mask)
    while mtps.records[mtps.by_vector[slot]].vector != vector:
        slot = (slot + 1) & mask
    return mtps.by_vector[slot]


@kernel
def _file_pairs(codes: Ints, numbers: Numbers, edges: Ints) -> np.ndarray:
    """Fill the stretch of ``numbers`` that belongs to some bands, and return their records."""
    partners = np.empty((len(edges), len(codes)), np.int32)
    starts = np.empty(len(edges), np.int64)
    largest = 1
    for edge in range(len(edges)):
        starts[edge] = _find_partners(codes, edges[edge], partners[edge])
        largest = max(largest, starts[edge] - starts[max(edge - 1, 0)])
    slots = 64
    band = _new_band(largest, slots)
    records, count = np.empty((starts[-1] - starts[0]) // 2 + 1, MTP), 0
    for edge in range(len(edges) - 1):
        while True:
            vectors = _count_pairs(codes, partners[edge], partners[edge + 1], band)
            if vectors >= 0:
                break
            slots *= 4
            band = _new_band(largest, slots)
        pairs = starts[edge + 1] - starts[edge]
        count += _sort_pairs(codes, band, vectors, pairs, starts[edge], numbers, records[count:])
    return records[:count]


@kernel
def _new_band(pairs: int, slots: int) -> Band:
    vectors, counts = np.empty(slots, np.int64), np.empty(slots, np.int32)
    vectors[:] = counts[:] = 0
    used_slots = np.empty(slots, np.uint32)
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
def _count_pairs(codes: Ints, first: Rows, end: Rows, band: Band) -> int:
    """Give each pair its vector's slot. Returns the number of vectors, or -1 if too many."""
    mask = len(band.vectors) - 1
    pair = vectors = 0
    for point in range(len(codes)):
        if 4 * (vectors + end[point] - first[point]) > mask:
            return -1
        origin = codes[point]
        for code in codes[first[point] : end[point]]:
            vector = code - origin
            slot = home_slot(vector, mask)
            # Neither empty nor this vector's: one test, as only the pair of them is predictable.
            while min(band.vectors[slot], band.vectors[slot] ^ vector):
                slot = (slot + 1) & mask
            band.used_slots[np.uint32(vectors)] = band.pair_slots[np.uint32(pair)] = slot
            band.pair_points[np.uint32(pair)] = point
            vectors += band.counts[slot] == 0
            band.vectors[slot] = vector
            band.counts[slot] += 1
            pair += 1
    return vectors


@inner
def _sort_pairs(
    codes: Ints,
    band: Band,
    vectors: int,
    pairs: int,
    start: int,
    numbers: Numbers,
    records: np.ndarray,
) -> int:
    """List each vector's points from ``start``, and clear the band. Returns the records made."""
    count = 0
    for slot in band.used_slots[:vectors]:
        record = records[count]
        record.vector, record.start, record.length = band.vectors[slot], start, band.counts[slot]
        band.counts[slot] = start
        start += record.length
        count += record.length > 1
    for pair in range(pairs):
        slot = band.pair_slots[pair]
        numbers[np.uint32(band.counts[slot])] = band.pair_points[pair]
        band.counts[slot] += 1
    for slot in band.used_slots[:vectors]:
        band.vectors[slot] = band.counts[slot] = 0

    for record in records[:count]:
        first = codes[numbers[record.start]]
        second = codes[numbers[record.start + 1]] - first
        middle = codes[numbers[record.start + record.length // 2]] - first
        record.extent = codes[numbers[record.start + record.length - 1]] - first
        record.inner_hash = scramble(second * 7 + middle + record.length) >> 48
    return count


@kernel
def _keep_points(codes: Ints, mtps: Mtps, renumbered: Ints, points: Points, live: Rows) -> Rows:
    count = 0
    for index in live:
        record, numbers, length = mtps.records[index], points_in(mtps, index), 0
        for number in numbers:
            numbers[np.uint32(length)] = renumbered[number]
            length += (renumbered[number] != NONE) & contains(points, codes[number] + record.vector)
        if length > 1:
            record.length = length
            record.extent = points.codes[numbers[length - 1]] - points.codes[numbers[0]]
            live[count] = index
            count += 1
    return live[:count]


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
        slot = home_slot(scramble(records[index].extent) + records[index].inner_hash, mask)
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
    a, b = points_in(mtps, one), points_in(mtps, other)
    if mtps.records[one].inner_hash != mtps.records[other].inner_hash or len(a) != len(b):
        return False
    shift, different = codes[a[0]] - codes[b[0]], 0
    for k in range(1, len(a)):
        different |= codes[a[k]] - codes[b[k]] - shift
    return different == 0
