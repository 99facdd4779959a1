"""What a search returns, on any level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoreio.patterns import Details, Level, Patterns


class Found(NamedTuple):
    """A pattern: its occurrences as rising rows, and which of them is the prototype."""

    occurrences: list[np.ndarray]
    prototype: int
    confidence: float
    level: Level = "motif"

    @property
    def rows(self) -> np.ndarray:
        """Of all its occurrences."""
        return np.concatenate(self.occurrences)


def as_patterns(found: Sequence[Found]) -> Patterns:
    details = [Details(each.level, round(each.confidence, 3), each.prototype) for each in found]
    return Patterns.from_lists((each.occurrences for each in found), details)
