"""What is searched for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rpd.melody.copies import is_distinctive
from rpd.search.texture import Crotchets
from scoreio.arrays import Ints, Mask
from scoreio.lines import row_hashes
from scoreio.score import Score
from scoreio.voices import top_lines

_SAID_BEFORE = 0.25


@dataclass(frozen=True, eq=False)
class Query:
    """Some rising ``rows`` of a score. If it is not ``timed``, any rhythm will match it.

    If it has chords, its melody is its top line, and the other notes are looked for below a match.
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
        rows = self.rows.astype(np.int64)
        if np.diff(self.score.onset[rows]).all():
            return rows
        alone = self.score.select(np.bincount(rows, minlength=len(self.score)) > 0)
        return rows[top_lines(alone, by_staff=False).row]

    @cached_property
    def below(self) -> Ints:
        return np.setdiff1d(self.rows, self.melody)

    @cached_property
    def time(self) -> Crotchets:
        """Of each note of the melody, from the first."""
        onset = self.score.onset[self.melody]
        return (onset - onset[0]) / self.score.ticks_per_crotchet

    @cached_property
    def crosses(self) -> Mask:
        """For each note of the melody, whether the file has the one before in another voice."""
        staff, voice = self.score.staff[self.melody], self.score.voice[self.melody]
        return np.append(False, (np.diff(staff) != 0) | (np.diff(voice) != 0))

    @cached_property
    def novelty(self) -> np.ndarray:
        """For each link of the melody: 1, or less if it and the link before only come again."""
        link = row_hashes(np.diff(self.score.onset[self.melody]), np.diff(self.step))
        novelty = np.full(len(link), _SAID_BEFORE)
        novelty[np.unique(row_hashes(link, np.roll(link, 1)), return_index=True)[1]] = 1
        return novelty

    @cached_property
    def is_distinctive(self) -> bool:
        return is_distinctive(self.pitch)

    @cached_property
    def pitch(self) -> Ints:
        return self.score.pitch[self.melody]

    @cached_property
    def step(self) -> Ints:
        return self.score.morphetic[self.melody]
