"""Shared motifs and their occurrences, as objects."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

from motivic.motifs import Occurrence
from motivic.result import Result
from scoreio.analysis import JointAnalysis
from scoreio.errors import ParameterError
from scoreio.score import Score


@dataclass(frozen=True, eq=False, repr=False)
class SharedOccurrence(Occurrence):
    """An occurrence that knows its ``piece``. The prototype may be in another."""

    piece: str = ""

    def __repr__(self) -> str:
        return super().__repr__().replace(" at bar", f" in {self.piece} at bar", 1)


@dataclass(frozen=True, eq=False)
class SharedMotif:
    """A motif of two pieces or more. Its ``occurrences`` are in order of piece, then time."""

    label: str
    rank: int
    confidence: float
    prototype: SharedOccurrence
    occurrences: tuple[SharedOccurrence, ...] = field(repr=False)

    @cached_property
    def pieces(self) -> dict[str, tuple[SharedOccurrence, ...]]:
        """The occurrences in each piece that has any."""
        groups = groupby(self.occurrences, lambda each: each.piece)
        return {piece: tuple(own) for piece, own in groups}

    @property
    def forms(self) -> dict[str, int]:
        """How many occurrences besides the prototype are exact, inverted, decorated and so on."""
        others = (each for each in self.occurrences if each is not self.prototype)
        return dict(Counter(each.comparison.form for each in others).most_common())


@dataclass(frozen=True, eq=False, repr=False)
class SharedMotifs:
    """The motifs that several scores share, best first."""

    analysis: JointAnalysis

    @property
    def scores(self) -> Mapping[str, Score]:
        """By the name of the piece, in order."""
        return self.analysis.scores

    @property
    def settings(self) -> Mapping[str, Any]:
        """How the motifs were found."""
        return self.analysis.settings

    @property
    def failures(self) -> Sequence[str]:
        """For each file that was left out, its name and the cause."""
        return self.analysis.failures

    @cached_property
    def motifs(self) -> Sequence[SharedMotif]:
        listed: dict[str, list[SharedOccurrence]] = defaultdict(list)
        for piece in self.scores:
            for motif in self.of_piece(piece):
                listed[motif.label] += [
                    SharedOccurrence(**vars(each), piece=piece) for each in motif.occurrences
                ]
        motifs = []
        for rank, (_, prototype, confidence) in enumerate(self.analysis.patterns, 1):
            own = tuple(listed[label := f"M{rank}"])
            motifs.append(SharedMotif(label, rank, confidence, own[prototype], own))
        return motifs

    def of_piece(self, piece: str) -> Result:
        """The shared motifs in one piece, with the same labels, to draw, edit or save."""
        if piece not in self.scores:
            raise ParameterError(f"there is no piece {piece!r}; see the result's scores")
        return Result(self.analysis.of_piece(piece))

    def __len__(self) -> int:
        return len(self.analysis.patterns)

    def __iter__(self) -> Iterator[SharedMotif]:
        return iter(self.motifs)

    def __getitem__(self, index: int) -> SharedMotif:
        return self.motifs[index]
