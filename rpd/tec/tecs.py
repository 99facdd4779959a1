"""TECs that stand on their own, once chosen from the candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.primitives import copy_into
from rpd.tec.candidates import TecCandidates, tec_at
from rpd.tec.covers import Marks, Tec, conjugate, count_covered, count_needed, new_marks
from rpd.tec.points import PITCH_MASK, Numbers, Points, number_of
from scoreio.arrays import Ints, Mask, offsets_of
from scoreio.kernels.jit import inner, kernel, view
from scoreio.kernels.threads import map_in_threads

JOB_TECS = 2**14


class Tecs(NamedTuple):
    """Lists of point numbers laid end to end: TEC k has pattern 2k and anchors 2k + 1."""

    numbers: Numbers
    offsets: Ints
    origins: Ints


def pack(tecs: Sequence[Tec]) -> Tecs:
    lists = [numbers for tec in tecs for numbers in (tec.pattern, tec.anchors)]
    return Tecs(
        np.concatenate([np.empty(0, np.uint16), *lists]),
        offsets_of([len(numbers) for numbers in lists]),
        np.array([tec.origin for tec in tecs], np.int64),
    )


def unpack(tecs: Tecs, index: int) -> Tec:
    start, middle, stop = (
        tecs.offsets[2 * index],
        tecs.offsets[2 * index + 1],
        tecs.offsets[2 * index + 2],
    )
    return Tec(tecs.numbers[start:middle], tecs.numbers[middle:stop], tecs.origins[index])


tec_in = view(unpack)


def unrepeated(points: Points, numbers: Ints) -> Tec:
    """Some points as one pattern with one occurrence."""
    pattern = numbers.astype(np.uint16)
    return Tec(pattern, pattern[:1], points.codes[pattern[0]])


def extract(candidates: TecCandidates, chosen: Ints) -> Tecs:
    """Copy out candidates, conjugated and rid of redundant translators as their records say."""
    offsets = np.zeros(2 * len(chosen) + 1, np.int64)
    offsets[2::2] = (candidates.records["cost"][chosen] + 1).cumsum()
    tecs = Tecs(np.empty(offsets[-1], np.uint16), offsets, np.empty(len(chosen), np.int64))

    def copy(first: int) -> None:
        _copy_out(candidates, chosen[first : first + JOB_TECS], tecs, first)

    list(map_in_threads(copy, range(0, len(chosen), JOB_TECS)))
    return tecs


@kernel
def _copy_out(candidates: TecCandidates, chosen: Ints, tecs: Tecs, first: int) -> None:
    _copy_each(candidates, chosen, tecs, first, new_marks(len(candidates.points.codes)))


@inner
def _copy_each(
    candidates: TecCandidates, chosen: Ints, tecs: Tecs, first: int, marks: Marks
) -> None:
    """Apart from its kernel, in which counting references would take most of the time."""
    points = candidates.points
    for k, index in enumerate(chosen, first):
        record, tec = candidates.records[index], tec_at(candidates, index)
        if record.is_conjugate:
            tec = conjugate(tec)
        tecs.origins[k] = tec.origin
        end = tecs.offsets[2 * k + 1] = copy_into(tecs.numbers, tecs.offsets[2 * k], tec.pattern)
        if record.cost == len(tec.pattern) + len(tec.anchors) - 1:
            copy_into(tecs.numbers, end, tec.anchors)
            continue
        count_covered(points, tec, marks)
        count_needed(points, tec, marks, marks.stamp[0])
        for translator in range(len(tec.anchors)):
            if marks.stays[translator]:
                tecs.numbers[end] = tec.anchors[translator]
                end += 1


@kernel
def mark_covered(points: Points, tec: Tec, covered: Mask) -> None:
    for anchor in tec.anchors:
        shift = points.codes[anchor] - tec.origin
        for number in tec.pattern:
            covered[number_of(points, points.codes[number] + shift)] = True


@inner
def pitch_range(points: Points, pattern: Numbers) -> tuple[int, int]:
    """The least and greatest pitch, from that of the first point."""
    low, high = PITCH_MASK, 0
    for number in pattern:
        pitch = points.codes[number] & PITCH_MASK
        low, high = min(low, pitch), max(high, pitch)
    first = points.codes[pattern[0]] & PITCH_MASK
    return low - first, high - first
