"""A score with what was found in it: what every writer is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scoreio.arrays import Floats
from scoreio.patterns import PatternSet
from scoreio.score import Score


@dataclass(frozen=True, eq=False)
class Analysis:
    """Patterns over the rows of ``score``.

    ``settings`` records how they were found, as plain JSON values. ``probability`` is the note
    filter's output for each row, if there was a filter.
    """

    score: Score
    patterns: PatternSet
    settings: Mapping[str, Any] = field(default_factory=dict)
    probability: Floats | None = None
