"""A score with what was found in it: what every writer is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from scoreio.arrays import Floats
from scoreio.patterns import Details, Exemplar, Patterns, PatternSet
from scoreio.score import Score


class Description(NamedTuple):
    """What a file says of a pattern for people to read. It is never read back.

    ``relations``, ``closeness`` and ``variants`` (a label) have an entry for each occurrence.
    ``models`` are the occurrences that stand for the variants.
    """

    relations: Sequence[str]
    closeness: Sequence[float]
    variants: Sequence[str]
    models: Sequence[int]
    related: Sequence[str]


@dataclass(frozen=True, eq=False)
class Analysis:
    """Patterns over the rows of ``score``.

    ``settings`` records how they were found, as plain JSON values. ``probability`` is the note
    filter's output for each row, if there was a filter. Writers are also given
    ``descriptions`` of the first patterns.

    ``rejected`` is what a person has turned down, and counts nowhere. An entry with the label of
    one of ``patterns`` holds that one's rejected occurrences; any other is a rejected motif.
    """

    score: Score
    patterns: PatternSet
    settings: Mapping[str, Any] = field(default_factory=dict)
    probability: Floats | None = None
    descriptions: Sequence[Description] = ()
    rejected: Patterns | None = None

    @property
    def is_edited(self) -> bool:
        """Whether it records a person's words or decisions."""
        return bool(self.rejected) or any(
            each.name or each.colour or each.comment or each.statuses or each.status != "found"
            for each in self.patterns.details
        )


class JointPattern(NamedTuple):
    """Each occurrence is the name of a piece, and rising rows of its score."""

    occurrences: Sequence[tuple[str, np.ndarray]]
    prototype: int
    confidence: float


@dataclass(frozen=True, eq=False)
class JointAnalysis:
    """Patterns that run through several named ``scores``, best first.

    A pattern lists its occurrences piece by piece. ``failures`` say which files were left out.
    """

    scores: Mapping[str, Score]
    patterns: Sequence[JointPattern]
    settings: Mapping[str, Any]
    failures: Sequence[str] = ()

    def of_piece(self, piece: str) -> Analysis:
        """Its patterns, with their labels. A prototype in another piece becomes the query."""
        listed, details = [], []
        for rank, (occurrences, prototype, confidence) in enumerate(self.patterns, 1):
            if own := [at for at, (name, _) in enumerate(occurrences) if name == piece]:
                home, rows = occurrences[prototype]
                query = None if home == piece else Exemplar(self.scores[home], rows)
                listed.append([occurrences[at][1] for at in own])
                first = 0 if query else own.index(prototype)
                details.append(Details("motif", confidence, first, query, f"M{rank}"))
        return Analysis(self.scores[piece], Patterns.from_lists(listed, details), self.settings)
