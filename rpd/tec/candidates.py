"""Finds the TEC of each shape of MTP, and its compression ratio.

The beginnings that pass `screening` are sifted by one point of the pattern after another. A pattern
of P points with V translators has a ratio of at most PV / (P + V - 1), so the sifting stops once
too few are left.
"""

import math
from typing import NamedTuple

import numpy as np

from rpd.primitives import Pile, with_room
from rpd.tec.covers import Marks, Tec, conjugate, count_covered, count_needed, new_marks
from rpd.tec.mtps import Mtps, distinct_shapes, find_mtps, points_in
from rpd.tec.points import Numbers, Points, contains, may_contain, number_of
from rpd.tec.screening import RUN, Screen, may_reach, new_screen, passed, screen_run
from scoreio.arrays import Ints, Rows
from scoreio.kernels.jit import inner, kernel, view
from scoreio.kernels.threads import map_in_threads

JOB_PAIRS = 500_000
JOB_SHAPES = 512

CANDIDATE = np.dtype(
    [
        ("mtp", np.int32),
        ("anchor_start", np.int32),
        ("anchor_count", np.int32),
        ("covered", np.int32),
        ("cost", np.int32),  # points and translators, less the zero vector
        ("first_pair", np.uint32),  # the MTP's first point and its image, which order it as met
        ("is_conjugate", np.int32),
    ]
)


class TecSearch(NamedTuple):
    """Which TECs are wanted. ``best_only`` may leave out any below the highest ratio.

    ``after_removal`` says that MTPs other than those searched may still list points that are gone.
    """

    least_ratio: float = 1.0
    best_only: bool = False
    conjugates: bool = False
    remove_redundant: bool = False
    after_removal: bool = False


class TecCandidates(NamedTuple):
    """TECs of ``points``, in no particular order."""

    points: Points
    mtps: Mtps
    records: np.ndarray
    anchors: Numbers


class Scratch(NamedTuple):
    screen: Screen
    places: Ints
    marks: Marks


def ratios(candidates: TecCandidates) -> np.ndarray:
    """Compression ratios. Their terms are small, so as floats they tie and order exactly."""
    return candidates.records["covered"] / candidates.records["cost"]


def find_candidates(points: Points, search: TecSearch) -> TecCandidates:
    mtps = find_mtps(points.codes)
    shapes = distinct_shapes(points.codes, mtps, math.floor(min(search.least_ratio, 2**16)) + 1)
    return candidates_from(points, mtps, shapes, search)


def candidates_from(points: Points, mtps: Mtps, shapes: Rows, search: TecSearch) -> TecCandidates:
    """The TECs of the MTPs listed in ``shapes``."""
    jobs = min(len(points.codes) ** 2 // 2 // JOB_PAIRS, len(shapes) // JOB_SHAPES) + 1

    def work(job: int) -> tuple[np.ndarray, Numbers, float]:
        return _find(points, mtps, shapes, job, jobs, search)

    all_records, all_anchors = Pile(), Pile()
    for records, anchors, least_ratio in map_in_threads(work, range(jobs)):
        search = search._replace(least_ratio=max(least_ratio, search.least_ratio))
        records["anchor_start"] += len(all_anchors)
        all_records.add(records)
        all_anchors.add(anchors)
    return TecCandidates(points, mtps, all_records.array(), all_anchors.array())


@view
def tec_at(candidates: TecCandidates, index: int) -> Tec:
    """A candidate with all its translators, before any conjugation."""
    record = candidates.records[index]
    pattern = points_in(candidates.mtps, record.mtp)
    anchors = candidates.anchors[record.anchor_start : record.anchor_start + record.anchor_count]
    return Tec(pattern, anchors, candidates.points.codes[pattern[0]])


@kernel
def _find(
    points: Points, mtps: Mtps, shapes: Rows, job: int, jobs: int, search: TecSearch
) -> tuple[np.ndarray, Numbers, float]:
    records = np.empty((1 + search.conjugates) * (len(shapes) // jobs + RUN), CANDIDATE)
    anchors = np.empty(len(records), np.uint16)
    size = len(points.codes)
    scratch = Scratch(new_screen(size), np.empty(size, np.int64), new_marks(size))
    totals = 0, 0, search.least_ratio
    for start in range(job * RUN, len(shapes), jobs * RUN):
        anchors = with_room(anchors, totals[1] + RUN * size)
        run = shapes[start : start + RUN]
        totals = _find_run(points, mtps, run, search, scratch, records, anchors, totals)
    return records[: totals[0]], anchors[: totals[1]], totals[2]


@inner
def _find_run(
    points: Points,
    mtps: Mtps,
    run: Rows,
    search: TecSearch,
    scratch: Scratch,
    records: np.ndarray,
    anchors: Numbers,
    totals: tuple[int, int, float],
) -> tuple[int, int, float]:
    """Append the TECs. ``totals`` are the records and anchors so far, and the least ratio."""
    count, anchor_count, least_ratio = totals
    screen, places, marks = scratch
    screen_run(points, mtps, run, screen)
    for seat, mtp in enumerate(run):
        pattern, beginnings = points_in(mtps, mtp), passed(screen, seat)
        found, _ = sift(points, pattern, beginnings, least_ratio, search.after_removal, places)
        if not found:
            continue
        for translator in range(found):
            anchors[anchor_count + translator] = number_of(points, places[translator])
        tec = Tec(pattern, anchors[anchor_count:][:found], points.codes[pattern[0]])
        covered, costs = measure(points, tec, search, marks)
        before = count
        for form in range(1 + search.conjugates):
            if covered / costs[form] >= least_ratio:
                new = records[count]
                new.mtp, new.anchor_start, new.anchor_count = mtp, anchor_count, found
                new.covered, new.cost, new.is_conjugate = covered, costs[form], form
                image = number_of(points, tec.origin + mtps.records[mtp].vector)
                new.first_pair = pattern[0] * 2**16 + image
                count += 1
                if search.best_only:
                    least_ratio = covered / costs[form]
        anchor_count += found * (count > before)
    return count, anchor_count, least_ratio


@inner
def sift(
    points: Points,
    pattern: Numbers,
    beginnings: Numbers,
    least_ratio: float,
    check_ends: bool,
    places: Ints,
) -> tuple[int, int]:
    """Put in ``places`` the code of each of the ``beginnings`` at which an MTP occurs.

    Returns their number, or 0 if they are too few for the ratio, and the points looked up.
    """
    codes = points.codes
    if not may_reach(len(pattern), len(beginnings), least_ratio):
        return 0, 0
    step, count, lookups = codes[pattern[len(pattern) // 2]] - codes[pattern[0]], 0, len(beginnings)
    for number in beginnings:
        places[np.uint32(count)] = codes[number]
        count += may_contain(points, codes[number] + step)
    for number in pattern if check_ends else pattern[1:-1]:
        # Two always stay: the pattern itself, and its translation by the MTP's vector.
        if count == 2 or not may_reach(len(pattern), count, least_ratio):
            break
        step, kept = codes[number] - codes[pattern[0]], 0
        for place in places[:count]:
            places[np.uint32(kept)] = place
            kept += contains(points, place + step)
        lookups += count
        count = kept
    return count * may_reach(len(pattern), count, least_ratio), lookups


@inner
def measure(
    points: Points, tec: Tec, search: TecSearch, marks: Marks
) -> tuple[int, tuple[int, int]]:
    """The number of points covered, and the cost of the TEC and of its conjugate."""
    size, translators = len(tec.pattern), len(tec.anchors)
    covered = count_covered(points, tec, marks)
    if not search.remove_redundant or covered == size * translators:
        return covered, (size + translators - 1, size + translators - 1)
    once = marks.stamp[0]
    cost = size + count_needed(points, tec, marks, once) - 1
    return covered, (cost, translators + count_needed(points, conjugate(tec), marks, once) - 1)
