"""Rules out most places for a pattern by a few of its points, for a run of MTPs at a time.

Every occurrence of a pattern begins at a point of the MTP of its extent, the vector from its first
point to its last. Those beginnings are thinned by some *probes*, points spread through the pattern.
Each step is taken for the whole run, so that its cache misses overlap and its loops are long enough
for the processor to predict.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpd.tec.mtps import Mtps, find_vectors, points_in, prefetch_points
from rpd.tec.points import Numbers, Points, may_contain
from scoreio.arrays import Ints, Rows
from scoreio.kernels.jit import inner, kernel, view

RUN = 128
PROBE_QUARTERS = 2, 1, 3  # how far through the pattern each probe is
PROBES = len(PROBE_QUARTERS)


class Screen(NamedTuple):
    """Scratch. An MTP's *seat* is its position in the run."""

    extents: Ints  # by seat
    extent_mtps: NDArray[np.uint32]  # by seat
    steps: Ints  # by probe and seat: the vector from the pattern's first point
    offsets: Rows  # by probe and seat: where the beginnings that passed it start
    beginnings: Numbers
    seats: Numbers  # by beginning


@kernel
def new_screen(point_count: int) -> Screen:
    return Screen(
        np.empty(RUN, np.int64),
        np.empty(RUN, np.uint32),
        np.empty((PROBES, RUN), np.int64),
        np.zeros((PROBES, RUN + 1), np.int32),
        np.empty(RUN * point_count, np.uint16),
        np.empty(RUN * point_count, np.uint16),
    )


@inner
def may_reach(size: int, translators: int, ratio: float) -> bool:
    """Whether a TEC can have this ratio, as it would at best if its occurrences did not overlap."""
    return size * translators >= (ratio - 1e-9) * (size + translators - 1)


@inner
def probe_of(pattern: Numbers, probe: int) -> int:
    return pattern[np.uint32(PROBE_QUARTERS[probe] * len(pattern) >> 2)]


@inner
def count_passed(screen: Screen, probe: int, seat: int) -> int:
    """The beginnings that passed this probe and those before: no fewer than the translators."""
    return screen.offsets[probe, seat + 1] - screen.offsets[probe, seat]


@view
def passed(screen: Screen, seat: int) -> Numbers:
    return screen.beginnings[screen.offsets[-1, seat] : screen.offsets[-1, seat + 1]]


@inner
def screen_run(points: Points, mtps: Mtps, run: Rows, screen: Screen) -> None:
    codes = points.codes
    for mtp in run:
        prefetch_points(mtps, mtp)
    for seat in range(len(run)):
        pattern = points_in(mtps, run[seat])
        screen.extents[seat] = codes[pattern[-1]] - codes[pattern[0]]
        for probe in range(PROBES):
            screen.steps[probe, seat] = codes[probe_of(pattern, probe)] - codes[pattern[0]]
    find_vectors(mtps, screen.extents[: len(run)], screen.extent_mtps)

    count = 0
    for seat in range(len(run)):
        step = screen.steps[0, seat]
        for number in points_in(mtps, screen.extent_mtps[seat]):
            screen.beginnings[np.uint32(count)], screen.seats[np.uint32(count)] = number, seat
            count += may_contain(points, codes[number] + step)
        screen.offsets[0, seat + 1] = count
    for probe in range(1, PROBES):
        # Every seat gets an offset, since the pattern's own beginning always passes.
        steps, ends, kept = screen.steps[probe], screen.offsets[probe, 1:], 0
        for position in range(count):
            number, owner = screen.beginnings[position], screen.seats[position]
            screen.beginnings[np.uint32(kept)], screen.seats[np.uint32(kept)] = number, owner
            kept += may_contain(points, codes[number] + steps[owner])
            ends[owner] = kept
        count = kept
