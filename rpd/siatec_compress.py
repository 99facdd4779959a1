"""SIATECCompress (Meredith, 2013), as his program OMNISIA runs it."""

import numpy as np

from rpd.tec.candidates import TecCandidates, TecSearch, find_candidates, ratios
from rpd.tec.choice import cover_greedily
from rpd.tec.covers import Tec
from rpd.tec.meredith import MeredithMethod, shape_order
from rpd.tec.points import Points
from rpd.tec.tecs import unrepeated


class SiatecCompress(MeredithMethod):
    """Ranks all TECs once, and takes each that covers as many new notes as it costs to write.

    Patterns may share notes. See `MeredithMethod` for the settings.
    """

    NAME = "siatec-compress"

    def _encode(self, points: Points, search: TecSearch) -> list[Tec]:
        candidates = find_candidates(points, search)
        if not (ratios(candidates) > 1).any():
            return []  # The best TEC is then the whole piece, which does not repeat.
        tecs, covered = cover_greedily(candidates, 0, _conjugates_last, any_occurrence=True)
        return tecs if covered.all() else [*tecs, unrepeated(points, np.flatnonzero(~covered))]


def _conjugates_last(candidates: TecCandidates, index: int) -> tuple:
    return candidates.records["is_conjugate"][index], shape_order(candidates, index)
