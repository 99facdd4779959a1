"""One annotated piece of a dataset."""

from dataclasses import dataclass
from typing import NamedTuple

from scoreio.arrays import Mask
from scoreio.patterns import Patterns
from scoreio.score import Score


class Review(NamedTuple):
    """What a person has said of a method's result."""

    accepted: Patterns
    rejected: Patterns


@dataclass(frozen=True, eq=False)
class Piece:
    """A score and its labels.

    ``labels`` marks the rows that a note filter should keep. ``fold`` is the cross-validation
    fold in which the piece is tested, or None in a dataset that is only ever tested on. If
    ``truth`` began as a method's result, ``review`` has the part that a person has judged.
    """

    name: str
    score: Score
    truth: Patterns
    labels: Mask
    fold: int | None = None
    review: Review | None = None
