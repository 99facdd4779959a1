"""One annotated piece of a dataset."""

from dataclasses import dataclass

from scoreio.arrays import Mask
from scoreio.patterns import Patterns
from scoreio.score import Score


@dataclass(frozen=True, eq=False)
class Piece:
    """A score and its labels.

    ``labels`` marks the rows that a note filter should keep. ``fold`` is the cross-validation
    fold in which the piece is tested, or None in a dataset that is only ever tested on.
    """

    name: str
    score: Score
    truth: Patterns
    labels: Mask
    fold: int | None = None
