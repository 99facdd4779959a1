"""SIATEC_CS: SIATECCompressSegment as Wang, Kuo and Su (2025) ran it."""

from dataclasses import dataclass
from typing import get_args

from rpd.settings import check_choice
from rpd.tec.candidates import TecCandidates, TecSearch, find_candidates
from rpd.tec.choice import cover_greedily
from rpd.tec.forecast import check_cost
from rpd.tec.limits import within_limits
from rpd.tec.patterns import Mode, TecPatterns, encoded_patterns
from rpd.tec.points import dataset_of
from scoreio.score import Score


@dataclass(frozen=True)
class SiatecCS:
    """Takes SIATEC's patterns, best first, while each covers enough notes that no other has.

    Enough is more than the pattern's notes plus its occurrences.

    Attributes
    ----------
    mode
        Report each occurrence as it is (``raw``), with all notes in its span of time and pitch
        (``bb``), or with all notes in its span of time (``segment``).
    """

    mode: Mode = "segment"

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, get_args(Mode))

    def discover(self, score: Score) -> TecPatterns:
        dataset = dataset_of(score, "midi", "siatec-cs")
        with within_limits(score, "siatec-cs"):
            check_cost(dataset.points, TecSearch())
            candidates = find_candidates(dataset.points, TecSearch())
            tecs, _ = cover_greedily(candidates, 2, _order_met, any_occurrence=False)
        return encoded_patterns(dataset, tecs, self.mode)


def _order_met(candidates: TecCandidates, index: int) -> int:
    return candidates.records["first_pair"][index]
