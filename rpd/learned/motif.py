"""What the search returns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.learned.passages import Passages
from scoreio.arrays import Mask


class Motif(NamedTuple):
    """Occurrences in order of time, and the index of the one that stands for them."""

    occurrences: Passages
    prototype: int
    confidence: float


def covered(motifs: Sequence[Motif], row_count: int) -> Mask:
    """Which of the Score's rows lie in an occurrence."""
    mask = np.zeros(row_count, bool)
    for motif in motifs:
        mask[motif.occurrences.lines.row[motif.occurrences.places()]] = True
    return mask
