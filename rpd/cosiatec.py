"""COSIATEC (Meredith, 2013), as his program OMNISIA runs it."""

import numpy as np

from rpd.tec.candidates import TecCandidates, TecSearch, candidates_from, ratios
from rpd.tec.ceilings import Ceilings, Round
from rpd.tec.choice import best_of, merits
from rpd.tec.covers import Tec
from rpd.tec.meredith import MeredithMethod, shape_order
from rpd.tec.mtps import find_mtps
from rpd.tec.points import Points, without
from rpd.tec.tecs import extract, mark_covered, pack, unpack, unrepeated
from scoreio.arrays import Ints

# A round seeks only TECs near the ratio expected, and if there are none tries again with less.
# The first expects that of a sample, and the others that of the round before.
MTPS_PER_SAMPLE = 64
SHARE_OF_EXPECTED = 0.92
FEW_POINTS = 128  # among so few, seeking every TEC costs less than trying again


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
        tecs, left, mtps = [], points, find_mtps(points.codes)
        ceilings, covered = Ceilings(mtps), np.zeros(len(points.codes), bool)
        sample = np.arange(0, len(mtps.records), MTPS_PER_SAMPLE, dtype=np.int32)
        expected = ratios(candidates_from(points, mtps, sample, search)).max(initial=1)
        while True:
            numbers = np.flatnonzero(~covered)
            share = SHARE_OF_EXPECTED if len(numbers) > FEW_POINTS else 0
            least = max(share * float(expected), 1.0)
            shapes = ceilings.contenders(Round(left, covered, least))
            search = search._replace(least_ratio=least, after_removal=True)
            candidates = candidates_from(left, mtps, shapes, search)
            expected = ratios(candidates).max(initial=least)
            if len(candidates.records) or least == 1:
                tecs.append(_best_tec(points, numbers, candidates))
                mark_covered(points, tecs[-1], covered)
                if covered.all():
                    return tecs
                left = without(points, covered)


def _best_tec(points: Points, left: Ints, candidates: TecCandidates) -> Tec:
    """The best TEC of the points numbered in ``left``; compactness is measured in all of them."""
    rest = unrepeated(points, left)
    ratio = ratios(candidates)
    if not len(ratio):
        return rest
    leaders = np.flatnonzero(ratio == ratio.max())
    tecs = extract(candidates, leaders)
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
