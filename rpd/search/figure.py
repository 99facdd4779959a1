"""What is searched for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rpd.search.texture import Crotchets
from scoreio.arrays import Ints
from scoreio.score import Score


@dataclass(frozen=True, eq=False)
class Figure:
    """Some rising ``rows`` of a score. If it is not ``timed``, any rhythm will match it.

    Its melody is the top note at each onset; the notes below are looked for where that matches.
    """

    score: Score
    rows: np.ndarray
    timed: bool = True

    @classmethod
    def whole(cls, score: Score, *, timed: bool = True) -> Self:
        return cls(score, np.arange(len(score)), timed)

    def __len__(self) -> int:
        return len(self.melody)

    @cached_property
    def melody(self) -> Ints:
        onset = self.score.onset[self.rows]
        return self.rows[np.diff(onset, append=onset[-1] + 1) > 0].astype(np.int64)

    @cached_property
    def below(self) -> Ints:
        return np.setdiff1d(self.rows, self.melody)

    @cached_property
    def time(self) -> Crotchets:
        """Of each note of the melody, from the first."""
        onset = self.score.onset[self.melody]
        return (onset - onset[0]) / self.score.ticks_per_crotchet

    @cached_property
    def length(self) -> Crotchets:
        return self.score.duration[self.melody] / self.score.ticks_per_crotchet

    @cached_property
    def pitch(self) -> Ints:
        return self.score.pitch[self.melody]

    @cached_property
    def step(self) -> Ints:
        return self.score.morphetic[self.melody]
