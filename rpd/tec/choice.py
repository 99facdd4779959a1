"""How the compressing methods choose among TECs."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from rpd.tec.candidates import TecCandidates, ratios, tec_at
from rpd.tec.covers import Marks, Tec, conjugate, new_marks, next_stamp
from rpd.tec.points import PITCH_BITS, PITCH_MASK, Points, number_of, segment
from rpd.tec.tecs import Tecs, extract, mark_covered, pitch_range, tec_in, unpack
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel
from scoreio.kernels.threads import map_in_threads

TieOrder = Callable[[TecCandidates, int], Any]

TIER = 500
JOB_CANDIDATES = 2**14


def merits(points: Points, tecs: Tecs, covered: Ints, *, any_occurrence: bool) -> list[tuple]:
    """For TECs of one compression ratio, keys by which the better is the greater.

    Compactness is that of the most compact occurrence, or else that of the pattern itself.
    """
    compactness, size, width, height = _describe(points, tecs, any_occurrence)
    columns = compactness, covered, size, -width, -height
    return list(zip(*(column.tolist() for column in columns), strict=True))


def best_of(candidates: TecCandidates, indices: Ints, keys: list[tuple], ties: TieOrder) -> int:
    """The position in ``indices`` of the greatest key; ``ties`` says which of several is first."""
    greatest = max(keys)
    tied = [position for position, key in enumerate(keys) if key == greatest]
    return min(tied, key=lambda position: ties(candidates, int(indices[position])))


def cover_greedily(
    candidates: TecCandidates, surplus: int, ties: TieOrder, *, any_occurrence: bool
) -> tuple[list[Tec], Mask]:
    """Go down the candidates, better first, taking each that covers enough new points.

    Enough is its cost and ``surplus`` more. Returns those taken and the points that they cover.

    A TEC that fails will never pass later. So only the top tier is sorted; once it has been gone
    through, most of the rest fail, and they are weeded out in parallel and in memory order.
    """
    points, ratio = candidates.points, ratios(candidates)
    covered = np.zeros(len(points.codes), bool)
    taken, left = [], np.arange(len(ratio))
    while len(left):
        below = max(len(left) - TIER - len(left) // 16, 0)
        in_tier = ratio[left] >= np.partition(ratio[left], below)[below]
        tier, left = left[in_tier], left[~in_tier]
        for passing in _passing_by_ratio(
            candidates, tier[np.argsort(-ratio[tier])], surplus, covered
        ):
            tecs = extract(candidates, passing)
            sizes = candidates.records["covered"][passing]
            keys = merits(points, tecs, sizes, any_occurrence=any_occurrence)
            taken.append(unpack(tecs, best_of(candidates, passing, keys, ties)))
            mark_covered(points, taken[-1], covered)
        jobs = np.split(left, range(JOB_CANDIDATES, len(left), JOB_CANDIDATES))
        left = np.concatenate(
            list(map_in_threads(partial(_weed, candidates, surplus, covered), jobs))
        )
    return taken, covered


def _passing_by_ratio(
    candidates: TecCandidates, order: Ints, surplus: int, covered: Mask
) -> Iterator[Ints]:
    """Those of the highest ratio that pass, again and again as ``covered`` grows."""
    while len(order):
        start, stop = _next_passing(candidates, surplus, covered, order)
        passing, order = order[start:stop], order[start:]
        if len(passing):
            yield passing


@kernel
def _next_passing(
    candidates: TecCandidates, surplus: int, covered: Mask, order: Ints
) -> tuple[int, int]:
    """Gather those that pass, of the first ratio with any, at the end of that ratio's stretch.

    Returns their range in ``order``. After long work it returns an empty one, to go on from.
    """
    records, marks = candidates.records, new_marks(len(covered))
    start = stop = 0
    while start == stop and stop < min(len(order), JOB_CANDIDATES):
        first, leader = stop, records[order[stop]]
        while stop < len(order):
            record = records[order[stop]]
            if record.covered * leader.cost != leader.covered * record.cost:
                break
            stop += 1
        start = stop
        for position in range(stop - 1, first - 1, -1):
            if _passes(candidates, order[position], surplus, covered, marks):
                start -= 1
                order[start] = order[position]
    return start, stop


@kernel
def _weed(candidates: TecCandidates, surplus: int, covered: Mask, indices: Ints) -> Ints:
    """Those of the rising ``indices`` that pass."""
    records, marks = candidates.records, new_marks(len(covered))
    count, passes, mtp, cost = 0, False, -1, -1
    for index in indices:
        # A conjugate follows its TEC and covers the same points.
        if records[index].mtp != mtp or records[index].cost != cost:
            mtp, cost = records[index].mtp, records[index].cost
            passes = _passes(candidates, index, surplus, covered, marks)
        indices[count] = index
        count += passes
    return indices[:count]


@inner
def _passes(
    candidates: TecCandidates, index: int, surplus: int, covered: Mask, marks: Marks
) -> bool:
    points, tec = candidates.points, tec_at(candidates, index)
    wanted = candidates.records[index].cost + surplus
    if len(tec.pattern) < len(tec.anchors):
        tec = conjugate(tec)
    stamp, new, unseen = next_stamp(marks), 0, len(tec.pattern) * len(tec.anchors)
    for anchor in tec.anchors:
        shift = points.codes[anchor] - tec.origin
        for number in tec.pattern:
            point = number_of(points, points.codes[number] + shift)
            new += (marks.covered[point] != stamp) & (not covered[point])
            marks.covered[point] = stamp
        unseen -= len(tec.pattern)
        if new >= wanted or new + unseen < wanted:
            break
    return new >= wanted


@kernel
def _describe(
    points: Points, tecs: Tecs, any_occurrence: bool
) -> tuple[np.ndarray, Ints, Ints, Ints]:
    """Compactness, size, width and height. Height stands for area, which counts at equal widths."""
    compactness = np.empty(len(tecs.origins), np.float64)
    sizes = np.empty((3, len(tecs.origins)), np.int64)
    for index in range(len(tecs.origins)):
        tec = tec_in(tecs, index)
        first, last = points.codes[tec.pattern[0]], points.codes[tec.pattern[-1]]
        low, high = pitch_range(points, tec.pattern)
        fewest = _count_in_box(points, first, last, low, high)
        if any_occurrence:
            fewest = len(points.codes)
            for anchor in tec.anchors:
                shift = points.codes[anchor] - tec.origin
                fewest = min(fewest, _count_in_box(points, first + shift, last + shift, low, high))
        width = (last >> PITCH_BITS) - (first >> PITCH_BITS)
        compactness[index] = len(tec.pattern) / fewest
        sizes[0, index], sizes[1, index] = len(tec.pattern), width
        sizes[2, index] = high - low if width else 0
    return compactness, sizes[0], sizes[1], sizes[2]


@inner
def _count_in_box(points: Points, first: int, last: int, low: int, high: int) -> int:
    start, stop = segment(points, first, last)
    codes, count = points.codes[start:stop], 0
    for point in range(len(codes)):
        pitch = (codes[point] & PITCH_MASK) - (first & PITCH_MASK)
        count += (low <= pitch) & (pitch <= high)
    return count
