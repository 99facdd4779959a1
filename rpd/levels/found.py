"""What the search for a level returns."""

from typing import NamedTuple

import numpy as np


class Found(NamedTuple):
    """A pattern: its occurrences as rising rows, in order of time, and which is the prototype."""

    occurrences: list[np.ndarray]
    prototype: int
    confidence: float
