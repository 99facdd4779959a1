"""COSIATEC (Meredith, Lemström and Wiggins, 2003), as Meredith's program OMNISIA runs it."""

import numpy as np

from rpd.tec.candidates import Candidates, Search, find_candidates, ratios
from rpd.tec.choice import best_of, merits
from rpd.tec.covers import Tec
from rpd.tec.meredith import MeredithMethod, shape_order
from rpd.tec.points import Points, points_of
from rpd.tec.tecs import extract, mark_covered, pack, unpack, unrepeated
from scoreio.arrays import Ints


class Cosiatec(MeredithMethod):
    """Takes the best TEC, removes its notes, and searches again until none are left.

    No two patterns share a note. See `MeredithMethod` for the settings.
    """

    NAME = "cosiatec"

    def _encode(self, points: Points, search: Search) -> list[Tec]:
        tecs: list[Tec] = []
        covered = np.zeros(len(points.codes), bool)
        while len(left := np.flatnonzero(~covered)):
            tecs.append(_best_tec(points, left, search._replace(best_only=True)))
            mark_covered(points, tecs[-1], covered)
        return tecs


def _best_tec(points: Points, left: Ints, search: Search) -> Tec:
    """The best TEC of the points numbered in ``left``; compactness is measured in all of them."""
    rest = unrepeated(points, left)
    candidates = find_candidates(points_of(points.codes[left]), search)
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
    return shape_order(candidates, index), not candidates.records["is_conjugate"][index]
