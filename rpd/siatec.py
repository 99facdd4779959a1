"""Meredith's SIATEC, as Wang, Kuo and Su (2025) ran it."""

from dataclasses import dataclass

import numpy as np

from rpd.settings import check_number
from rpd.tec.candidates import TecCandidates, TecSearch, find_candidates, ratios
from rpd.tec.forecast import check_cost
from rpd.tec.limits import within_limits
from rpd.tec.patterns import TecPatterns
from rpd.tec.points import dataset_of
from rpd.tec.tecs import extract
from scoreio.arrays import Ints
from scoreio.score import Score


@dataclass(frozen=True)
class Siatec:
    """Finds every maximal translatable pattern of two or more notes, with all its occurrences.

    The patterns come in falling order of compression ratio.

    Attributes
    ----------
    min_ratio
        The least compression ratio: the notes covered, over the pattern's notes plus its
        occurrences less one. 1 keeps every pattern.
    """

    min_ratio: float = 2.0

    def __post_init__(self) -> None:
        check_number("min_ratio", self.min_ratio, 1)

    def discover(self, score: Score) -> TecPatterns:
        dataset = dataset_of(score, "midi", "siatec")
        search = TecSearch(float(self.min_ratio))
        with within_limits(score, "siatec"):
            check_cost(dataset.points, search)
            candidates = find_candidates(dataset.points, search)
            tecs = extract(candidates, _ranked(candidates))
        return TecPatterns(dataset.points, dataset.rows, tecs)


def _ranked(candidates: TecCandidates) -> Ints:
    """By falling ratio, to seven digits, then as met."""
    # Positive floats sort as their bits do, so one integer holds both keys.
    ratio_bits = ratios(candidates).astype(np.float32).view(np.int32).astype(np.int64)
    return np.argsort((-ratio_bits << 32) + candidates.records["first_pair"])
