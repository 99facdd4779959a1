"""COSIATEC (Meredith, 2013), as his program OMNISIA runs it."""

import numpy as np

from rpd.tec.candidates import TecCandidates, TecSearch, candidates_from, ratios
from rpd.tec.choice import best_of, merits
from rpd.tec.covers import Tec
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
    MAX_NOTES = 20_000  # its time grows nearly with the cube
    BEST_ONLY = True

    def _encode(self, points: Points, search: TecSearch) -> list[Tec]:
        if not len(points.codes):
            return []
        tecs = []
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
            live = keep_points(codes, mtps, live, kept, left)


def _best_tec(points: Points, left: Ints, candidates: TecCandidates) -> Tec:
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


def _conjugate_first(candidates: TecCandidates, index: int) -> tuple:
    """Several MTPs of one shape may be among the candidates; the one met first stands."""
    record = candidates.records[index]
    return shape_order(candidates, index), not record["is_conjugate"], record["first_pair"]
