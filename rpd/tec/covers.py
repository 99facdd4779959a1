"""The points that a TEC covers, and the translators that it can do without."""

from typing import NamedTuple

import numpy as np

from rpd.tec.points import Numbers, Points, number_of
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel, view


class Tec(NamedTuple):
    """A pattern and its translators, as point numbers.

    A translator is given by its *anchor*, the point to which it takes the code ``origin``.
    Swapping the pattern and the anchors gives the conjugate TEC, which covers the same points.
    """

    pattern: Numbers
    anchors: Numbers
    origin: int


class Marks(NamedTuple):
    """Scratch. Each use has a new stamp, so nothing needs clearing."""

    stamp: Ints
    covered: Ints  # by point: the stamp, or one more if the point is covered twice
    held: Ints  # by point: the stamp if a translator that stays covers it
    stays: Mask  # by translator


@kernel
def new_marks(point_count: int) -> Marks:
    marks = np.empty((3, point_count + 1), np.int64)
    marks[:] = 0
    return Marks(marks[0], marks[1], marks[2], np.empty(point_count, np.bool_))


@view
def conjugate(tec: Tec) -> Tec:
    return Tec(tec.anchors, tec.pattern, tec.origin)


@inner
def next_stamp(marks: Marks) -> int:
    marks.stamp[0] += 2
    return marks.stamp[0]


@inner
def count_covered(points: Points, tec: Tec, marks: Marks) -> int:
    # Loops are cheaper with the longer list inside.
    if len(tec.pattern) < len(tec.anchors):
        tec = conjugate(tec)
    stamp, count = next_stamp(marks), 0
    for anchor in tec.anchors:
        shift = points.codes[anchor] - tec.origin
        for number in tec.pattern:
            point = number_of(points, points.codes[number] + shift)
            again = marks.covered[point] >= stamp
            marks.covered[point] = stamp + again
            count += 1 - again
    return count


@inner
def count_needed(points: Points, tec: Tec, marks: Marks, once: int) -> int:
    """Count the translators that are not redundant, and flag them in ``marks.stays``.

    ``once`` is the stamp that `count_covered` used for this TEC or its conjugate. A translator is
    spare if its whole occurrence is covered twice; a point that has only spare translators keeps
    the greatest.
    """
    codes, count = points.codes, 0
    for k in range(len(tec.anchors)):
        shift = codes[tec.anchors[k]] - tec.origin
        marks.stays[k] = False
        for number in tec.pattern:
            if marks.covered[number_of(points, codes[number] + shift)] == once:
                marks.stays[k] = True
                count += 1
                break
    if count == len(tec.anchors):
        return count

    stamp = next_stamp(marks)
    for k in range(len(tec.anchors)):
        if marks.stays[k]:
            _hold(points, tec, k, marks, stamp)
    for k in range(len(tec.anchors) - 1, -1, -1):
        if not marks.stays[k] and _hold(points, tec, k, marks, stamp):
            marks.stays[k] = True
            count += 1
    return count


@inner
def _hold(points: Points, tec: Tec, translator: int, marks: Marks, stamp: int) -> bool:
    """Stamp an occurrence's points as held, and say whether any was not."""
    shift, any_new = points.codes[tec.anchors[translator]] - tec.origin, False
    for number in tec.pattern:
        point = number_of(points, points.codes[number] + shift)
        any_new |= marks.held[point] != stamp
        marks.held[point] = stamp
    return any_new
