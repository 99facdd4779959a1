"""One annotated piece of a dataset."""

from dataclasses import dataclass

from scoreio.arrays import Mask
from scoreio.patterns import Patterns, PatternSet
from scoreio.score import Score


@dataclass(frozen=True, eq=False)
class Piece:
    """A score and its labels.

    ``labels`` marks the rows that a note filter should keep. ``fold`` is the cross-validation
    fold in which the piece is tested, or None in a dataset that is only ever tested on. Where the
    annotation is ``melodic``, a section is scored as its top line.
    """

    name: str
    score: Score
    truth: Patterns
    labels: Mask
    fold: int | None = None
    melodic: bool = False

    def comparable(self, patterns: PatternSet) -> PatternSet:
        """``patterns`` in the terms of the annotation."""
        if not self.melodic or all(details.level != "section" for details in patterns.details):
            return patterns
        from scoreio.voices import top_lines

        top = set(top_lines(self.score, by_staff=False).row.tolist())
        reduced = (
            [[row for row in rows.tolist() if row in top] or rows for rows in pattern]
            if details.level == "section"
            else pattern
            for pattern, details in zip(patterns, patterns.details, strict=True)
        )
        return Patterns.from_lists(reduced, patterns.details)
