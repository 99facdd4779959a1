"""How the compressing methods choose among TECs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rpd.jit import inner, kernel
from rpd.tec.candidates import Candidates, ratios, tec_at
from rpd.tec.covers import Marks, Tec, conjugate, new_marks, next_stamp
from rpd.tec.points import PITCH_BITS, PITCH_MASK, Points, number_of, segment
from rpd.tec.tecs import Tecs, extract, mark_covered, pitch_range, tec_in, unpack
from scoreio.arrays import Ints, Mask

TieOrder = Callable[[Candidates, int], Any]

JOB_LOOKUPS = 10**8


def merits(points: Points, tecs: Tecs, covered: Ints, *, any_occurrence: bool) -> list[tuple]:
    """For TECs of one compression ratio, keys by which the better is the greater.

    Compactness is that of the most compact occurrence, or else that of the pattern itself.
    """
    compactness, size, width, height = _describe(points, tecs, any_occurrence)
    columns = compactness, covered, size, -width, -height
    return list(zip(*(column.tolist() for column in columns), strict=True))


def best_of(candidates: Candidates, indices: Ints, keys: list[tuple], ties: TieOrder) -> int:
    """The position in ``indices`` of the greatest key; ``ties`` says which of several is first."""
    greatest = max(keys)
    tied = [position for position, key in enumerate(keys) if key == greatest]
    return min(tied, key=lambda position: ties(candidates, indices[position]))


def cover_greedily(
    candidates: Candidates, surplus: int, ties: TieOrder, *, any_occurrence: bool
) -> tuple[list[Tec], Mask]:
    """Go down the candidates, better first, taking each that covers enough new points.

    Enough is its cost and ``surplus`` more. A TEC that fails will never pass later, so those of one
    ratio are compared only if they pass. Returns those taken and the points that they cover.
    """
    points = candidates.points
    order = np.argsort(-ratios(candidates))
    covered, marks = np.zeros(len(points.codes), bool), new_marks(len(points.codes))
    taken = []
    while len(order):
        start, stop = _next_passing(candidates, order, surplus, covered, marks, JOB_LOOKUPS)
        passing, order = order[start:stop], order[start:]
        if len(passing):
            tecs = extract(candidates, passing)
            sizes = candidates.records["covered"][passing]
            keys = merits(points, tecs, sizes, any_occurrence=any_occurrence)
            taken.append(unpack(tecs, best_of(candidates, passing, keys, ties)))
            mark_covered(points, taken[-1], covered)
    return taken, covered


@kernel
def _next_passing(
    candidates: Candidates, order: Ints, surplus: int, covered: Mask, marks: Marks, allowance: int
) -> tuple[int, int]:
    """Gather those that pass, of the first ratio with any, at the end of that ratio's stretch.

    Returns their range in ``order``. After long work it returns an empty one, to go on from.
    """
    records, uncovered = candidates.records, 0
    for is_covered in covered:
        uncovered += not is_covered
    start = stop = lookups = 0
    while start == stop and stop < len(order) and lookups < allowance:
        first, leader = stop, records[order[stop]]
        while stop < len(order):
            record = records[order[stop]]
            if record.covered * leader.cost != leader.covered * record.cost:
                break
            stop += 1
        start = stop
        for position in range(stop - 1, first - 1, -1):
            index = order[position]
            wanted = records[index].cost + surplus
            if wanted > min(uncovered, records[index].covered):
                continue
            tec = tec_at(candidates, index)
            lookups += len(tec.pattern) * len(tec.anchors)
            if _covers_new(candidates.points, tec, wanted, covered, marks):
                start -= 1
                order[start] = index
    return start, stop


@inner
def _covers_new(points: Points, tec: Tec, wanted: int, covered: Mask, marks: Marks) -> bool:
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
