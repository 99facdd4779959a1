"""What the search returns, and how much of it a user is shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.melody.passages import Passages
from scoreio.arrays import Mask

_MOST_MOTIFS = 14
# A short or unusual piece gets its best few, though none would stand out in a sonata.
_FEWEST_MOTIFS = 3


class RankedMotif(NamedTuple):
    """Occurrences in order of time, and the index of the one that stands for them."""

    occurrences: Passages
    prototype: int
    confidence: float


def confident(ranked: Sequence[RankedMotif], least_confidence: float) -> Sequence[RankedMotif]:
    """The motifs to show when the user has not asked for a number."""
    sure = sum(motif.confidence >= least_confidence for motif in ranked)
    plausible = sum(motif.confidence >= least_confidence / 2 for motif in ranked)
    return ranked[: min(max(sure, min(plausible, _FEWEST_MOTIFS)), _MOST_MOTIFS)]


def covered(motifs: Sequence[RankedMotif], row_count: int) -> Mask:
    """Which of the Score's rows lie in an occurrence."""
    mask = np.zeros(row_count, bool)
    for motif in motifs:
        mask[motif.occurrences.lines.row[motif.occurrences.places()]] = True
    return mask
