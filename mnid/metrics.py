"""How well a note filter marks the motif notes of one piece."""

from dataclasses import dataclass

import numpy as np

from scoreio.arrays import Mask


@dataclass(frozen=True)
class NoteMetrics:
    """Motif notes are the positive class, and an empty denominator gives 0."""

    accuracy: float
    precision: float
    recall: float
    f1: float


def note_metrics(labels: Mask, predicted: Mask) -> NoteMetrics:
    """Score the notes that a filter kept against those that it should have kept."""
    hits, true, kept = (int(np.count_nonzero(x)) for x in (labels & predicted, labels, predicted))
    return NoteMetrics(
        accuracy=float(np.mean(labels == predicted)),
        precision=hits / max(kept, 1),
        recall=hits / max(true, 1),
        f1=2 * hits / max(kept + true, 1),
    )
