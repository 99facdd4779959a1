"""From the search's ranked motifs to the patterns that a user sees."""

from collections.abc import Sequence

import numpy as np

from rpd.learned.echoes import with_echoes
from rpd.learned.motif import Motif, covered
from rpd.relations import details_of
from scoreio.arrays import Floats
from scoreio.patterns import Patterns
from scoreio.score import Score

_MOST_MOTIFS = 14
# A short or unusual piece gets its best few, though none would stand out in a sonata.
_FEWEST_MOTIFS = 3
_HINDSIGHT = 0.3


def reported(ranked: Sequence[Motif], least_confidence: float) -> Sequence[Motif]:
    """The motifs to show when the user has not asked for a number."""
    confident = sum(motif.confidence >= least_confidence for motif in ranked)
    plausible = sum(motif.confidence >= least_confidence / 2 for motif in ranked)
    return ranked[: min(max(confident, min(plausible, _FEWEST_MOTIFS)), _MOST_MOTIFS)]


def as_patterns(score: Score, motifs: Sequence[Motif], usual: Sequence[Motif]) -> Patterns:
    """With the statements in inner voices, and each occurrence's relation to its prototype."""
    completed = with_echoes(motifs, usual)
    details = [
        details_of(score, "motif", rows, prototype, motif.confidence)
        for motif, (rows, prototype) in zip(motifs, completed, strict=True)
    ]
    return Patterns.from_lists((rows for rows, _ in completed), details)


def with_hindsight(probability: Floats, motifs: Sequence[Motif]) -> Floats:
    """The line model's probability for each row, moved towards what the search made of it."""
    found = covered(motifs, len(probability)).astype(np.float32)
    return (1 - _HINDSIGHT) * probability + _HINDSIGHT * found
