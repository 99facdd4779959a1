"""What a note filter has to offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from scoreio.arrays import Floats, Mask
from scoreio.score import Score


@runtime_checkable
class NoteFilter(Protocol):
    """Says how likely each note is to belong to a motif.

    It may have a ``threshold`` (0.5 otherwise) and, if it was trained, a ``provenance``.
    """

    def probabilities(self, score: Score) -> Floats:
        """A value from 0 to 1 for each row of ``score``."""
        ...


@dataclass(frozen=True)
class Provenance:
    """Where a trained model comes from.

    ``seen`` maps the `Score.fingerprint` of each piece that it or its teachers trained or
    validated on to that piece's name. ``weights`` maps each weights file's name to its SHA-256.
    """

    seen: Mapping[str, str] = field(default_factory=dict)
    weights: Mapping[str, str] = field(default_factory=dict)

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance({**self.seen, **other.seen}, {**self.weights, **other.weights})


def provenance_of(model: object) -> Provenance:
    """The provenance of a filter or method; empty for one that was not trained."""
    return getattr(model, "provenance", Provenance())


def motif_notes(note_filter: NoteFilter, probability: Floats) -> Mask:
    """The notes that ``note_filter`` keeps, given its probabilities."""
    return probability >= getattr(note_filter, "threshold", 0.5)
