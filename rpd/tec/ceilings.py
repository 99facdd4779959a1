"""Ceilings on the translators of MTPs, which outlast the removal of points.

A pattern has no more translators than a few of its points have, its *witnesses*: its ends and one
or two probes. As points are removed the MTP shrinks and may gain translators, but that ceiling
holds until a witness or its image goes. So a round of COSIATEC need look only at the MTPs that have
lost one, and the few whose ceilings let them win. The others still list points that are gone.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from rpd.primitives import prefetch
from rpd.tec.mtps import Mtps, points_in, prefetch_points, trim
from rpd.tec.points import Points, number_of
from rpd.tec.screening import (
    PROBES,
    RUN,
    Screen,
    count_passed,
    may_reach,
    new_screen,
    probe_of,
    screen_run,
)
from scoreio.arrays import Mask, Rows
from scoreio.kernels.jit import inner, kernel
from scoreio.kernels.threads import map_in_threads

JOB_MTPS = 2**15
FEW_MTPS = 500  # so few are searched sooner than their ceilings are renewed
STRETCH = 512  # MTPs whose records stay in the cache from being checked to being trimmed
WITNESSES = 4
UNKNOWN = 2**16 - 1

CEILING = np.dtype(
    [
        ("translators", np.uint16),
        ("witnesses", np.uint16, WITNESSES),
        ("images", np.uint16, WITNESSES),
    ]
)


class Round(NamedTuple):
    """The points left and those removed, and the ratio that a TEC must reach."""

    left: Points
    removed: Mask
    least_ratio: float


class Ceilings:
    """Owns a table of MTPs, which it trims as needed."""

    def __init__(self, mtps: Mtps) -> None:
        self._mtps, self._ceilings = mtps, np.zeros(len(mtps.records), CEILING)
        self._ceilings["translators"] = UNKNOWN
        # A ratio is below the pattern's size, so only MTPs over some length are watched.
        self._watched, self._longer_than = np.empty(0, np.int32), UNKNOWN

    def contenders(self, round_: Round) -> Rows:
        """The MTPs that may reach the ratio, each trimmed to the points left."""
        if int(round_.least_ratio) < self._longer_than:
            lengths = self._mtps.records["length"]
            self._watched = np.flatnonzero(lengths > int(round_.least_ratio)).astype(np.int32)
        self._longer_than, tables = int(round_.least_ratio), (round_, self._mtps, self._ceilings)
        jobs = [self._watched[k : k + JOB_MTPS] for k in range(0, len(self._watched) + 1, JOB_MTPS)]
        # Renewing one ceiling reads another MTP, so it waits until all trimming is done.
        watched, doubted = zip(*map_in_threads(partial(_doubt, *tables), jobs), strict=True)
        self._watched = np.concatenate(watched)
        if len(self._watched) < FEW_MTPS:
            return np.concatenate(doubted)
        return np.concatenate(list(map_in_threads(partial(_renew, *tables), doubted)))


@kernel
def _doubt(round_: Round, mtps: Mtps, ceilings: np.ndarray, watched: Rows) -> tuple[Rows, Rows]:
    """The MTPs that are still long enough, and those of them whose ceilings rule nothing out."""
    doubted = np.empty(len(watched), np.int32)
    long = count = 0
    for start in range(0, len(watched), STRETCH):
        first = count
        for index in watched[start : start + STRETCH]:
            mtp, lost = np.uint32(index), False
            ceiling, size = ceilings[mtp], mtps.records[mtp].length
            for k in range(WITNESSES):
                lost |= round_.removed[ceiling.witnesses[k]] | round_.removed[ceiling.images[k]]
            ceiling.translators |= UNKNOWN * lost
            watched[np.uint32(long)] = doubted[np.uint32(count)] = index
            long += size > round_.least_ratio
            count += may_reach(size, ceiling.translators, round_.least_ratio)
        count = first + _trim_all(round_, mtps, doubted[first:count])
    return watched[:long], doubted[:count].copy()


@inner
def _trim_all(round_: Round, mtps: Mtps, doubted: Rows) -> int:
    """Keep those that stay long enough, and return how many."""
    for mtp in doubted:
        prefetch_points(mtps, mtp)
    count = 0
    for mtp in doubted:
        doubted[np.uint32(count)] = mtp
        count += trim(round_.left, round_.removed, mtps, mtp) > round_.least_ratio
    return count


@kernel
def _renew(round_: Round, mtps: Mtps, ceilings: np.ndarray, doubted: Rows) -> Rows:
    """Find new ceilings, and return the MTPs that may still reach the ratio."""
    screen, count = new_screen(len(round_.removed)), 0
    for start in range(0, len(doubted), RUN):
        run = doubted[start : start + RUN]
        count += _renew_run(round_, mtps, ceilings, run, screen, doubted[count:])
    return doubted[:count]


@inner
def _renew_run(
    round_: Round, mtps: Mtps, ceilings: np.ndarray, run: Rows, screen: Screen, contenders: Rows
) -> int:
    left, ratio, count = round_.left, round_.least_ratio, 0
    for mtp in run:
        prefetch(ceilings, mtp)
    screen_run(left, mtps, run, screen)
    for seat, mtp in enumerate(run):
        ceiling, pattern = ceilings[np.uint32(mtp)], points_in(mtps, mtp)
        # Fewer witnesses last longer, so the second probe is called only if the first is too weak.
        probe = int(may_reach(len(pattern), count_passed(screen, 0, seat), ratio))
        ceiling.translators = count_passed(screen, probe, seat)
        witnesses = pattern[0], pattern[-1], probe_of(pattern, 0), probe_of(pattern, probe)
        vector = mtps.records[np.uint32(mtp)].vector
        for k in range(WITNESSES):
            ceiling.witnesses[k] = witnesses[k]
            ceiling.images[k] = number_of(left, left.codes[witnesses[k]] + vector)
        contenders[np.uint32(count)] = mtp
        count += may_reach(len(pattern), count_passed(screen, PROBES - 1, seat), ratio)
    return count
