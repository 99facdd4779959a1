"""The settings and output that COSIATEC and SIATECCompress share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, get_args

from rpd.settings import check_choice, check_number, check_size
from rpd.tec.candidates import TecCandidates, TecSearch
from rpd.tec.covers import Tec
from rpd.tec.forecast import check_cost
from rpd.tec.limits import within_limits
from rpd.tec.patterns import Mode, TecPatterns, encoded_patterns
from rpd.tec.points import MAX_NOTES, Pitch, Points, dataset_of
from scoreio.score import Score


@dataclass(frozen=True)
class MeredithMethod(ABC):
    """Describes a piece by a few TECs, best first. With ``min_notes`` at 1 they cover all of it.

    The last pattern may be the notes left over, with one occurrence. If no pattern that would be
    reported has a second occurrence, the result is empty.

    Attributes
    ----------
    pitch
        ``morphetic`` (staff steps) finds diatonic transpositions; ``midi`` finds exact ones.
    remove_redundant
        Drop the translators whose occurrences add no notes to the others.
    min_notes
        Report only patterns of at least this many notes. Smaller ones still compete.
    mode
        Report each occurrence as it is (``raw``), with all notes in its span of time and pitch
        (``bb``), or with all notes in its span of time (``segment``).
    """

    NAME: ClassVar[str]
    MAX_NOTES: ClassVar[int] = MAX_NOTES
    BEST_ONLY: ClassVar[bool] = False
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "mirex2013": {},
        "omnisia": {"pitch": "midi", "remove_redundant": False, "min_notes": 1},
    }

    pitch: Pitch = "morphetic"
    remove_redundant: bool = True
    min_notes: int = 4
    mode: Mode = "raw"

    def __post_init__(self) -> None:
        check_choice("pitch", self.pitch, get_args(Pitch))
        check_choice("remove_redundant", self.remove_redundant, (True, False))
        check_number("min_notes", self.min_notes, 1, whole=True)
        check_choice("mode", self.mode, get_args(Mode))

    def discover(self, score: Score) -> TecPatterns:
        check_size(score, self.NAME, self.MAX_NOTES)
        dataset = dataset_of(score, self.pitch, self.NAME)
        search = TecSearch(
            best_only=self.BEST_ONLY, conjugates=True, remove_redundant=bool(self.remove_redundant)
        )
        with within_limits(score, self.NAME):
            check_cost(dataset.points, search)
            tecs = self._encode(dataset.points, search)
        tecs = [tec for tec in tecs if len(tec.pattern) >= self.min_notes]
        repeats = any(len(tec.anchors) > 1 for tec in tecs)
        return encoded_patterns(dataset, tecs if repeats else [], self.mode)

    @abstractmethod
    def _encode(self, points: Points, search: TecSearch) -> list[Tec]: ...


def shape_order(candidates: TecCandidates, index: int) -> tuple[int, list[int]]:
    """Orders candidates by the size and then the shape of the MTP that each came from."""
    mtp = candidates.mtps.records[candidates.records["mtp"][index]]
    codes = candidates.points.codes[candidates.mtps.numbers[mtp["start"] :][: mtp["length"]]]
    return len(codes), (codes - codes[0]).tolist()
