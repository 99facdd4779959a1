"""COSIATEC (Meredith, 2013), as his program OMNISIA runs it."""

import numpy as np

from rpd.tec.candidates import Candidates, Search, candidates_from, ratios
from rpd.tec.choice import best_of, merits
from rpd.tec.covers import Tec
from rpd.tec.limits import MAX_PAIRS_REVISITED, TooLargeError
from rpd.tec.meredith import MeredithMethod, shape_order
from rpd.tec.mtps import find_mtps, keep_points
from rpd.tec.points import Points, points_of
from rpd.tec.tecs import extract, mark_covered, pack, unpack, unrepeated
from scoreio.arrays import Ints


class Cosiatec(MeredithMethod):
    """Takes the best TEC, removes its notes, and searches again until none are left.

    In ``raw`` mode no two patterns share a note. See `MeredithMethod` for the settings.
    """

    NAME = "cosiatec"

    def _encode(self, points: Points, search: Search) -> list[Tec]:
        if not len(points.codes):
            return []
        search, tecs, pairs_done = search._replace(best_only=True), [], 0
        left, mtps = points, find_mtps(points.codes)
        live = np.arange(len(mtps.records), dtype=np.int32)
        covered = np.zeros(len(points.codes), bool)
        while True:
            numbers = np.flatnonzero(~covered)
            tecs.append(_best_tec(points, numbers, candidates_from(left, mtps, live, search)))
            mark_covered(points, tecs[-1], covered)
            if covered.all():
                return tecs
            codes, kept = left.codes, ~covered[numbers]
            left = points_of(codes[kept])
            pairs_done += len(codes) ** 2 // 2
            _check_pace(pairs_done, len(codes), len(left.codes))
            live = keep_points(codes, mtps, live, kept, left)


def _check_pace(pairs_done: int, before: int, after: int) -> None:
    """Later rounds seldom remove more points than this one, so its pace sets a floor."""
    if pairs_done + after**3 // (6 * (before - after)) > MAX_PAIRS_REVISITED:
        raise TooLargeError(
            f"visit over {MAX_PAIRS_REVISITED:,} pairs of notes (siatec-compress is much faster)"
        )


def _best_tec(points: Points, left: Ints, candidates: Candidates) -> Tec:
    """The best TEC of the points numbered in ``left``; compactness is measured in all of them."""
    rest = unrepeated(points, left)
    ratio = ratios(candidates)
    if not len(ratio):
        return rest
    leaders = np.flatnonzero(ratio == ratio.max())
    tecs = extract(candidates, leaders)
    tecs = tecs._replace(numbers=rest.pattern[tecs.numbers])
    keys = merits(points, tecs, candidates.records["covered"][leaders], any_occurrence=True)
    if ratio[leaders[0]] == 1:
        (rest_key,) = merits(points, pack([rest]), np.array([len(left)]), any_occurrence=True)
        if rest_key >= max(keys):
            return rest
    return unpack(tecs, best_of(candidates, leaders, keys, _conjugate_first))


def _conjugate_first(candidates: Candidates, index: int) -> tuple:
    """Several MTPs of one shape may be among the candidates; the one met first stands."""
    record = candidates.records[index]
    return shape_order(candidates, index), not record["is_conjugate"], record["first_pair"]
