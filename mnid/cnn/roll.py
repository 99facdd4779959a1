"""The piano roll, kept as a list of notes, since nearly all of its pixels are empty."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoreio.arrays import Ints, ranges
from scoreio.score import Score

COLUMNS_PER_CROTCHET = 8
PITCHES = 128

# Longer notes and silences are cut short, so that the roll grows with the notes and not with time.
LONGEST_NOTE = 16 * COLUMNS_PER_CROTCHET
LONGEST_STEP = 32 * COLUMNS_PER_CROTCHET


@dataclass(frozen=True, eq=False)
class Roll:
    """The first column, the number of columns and the pitch of each row of a Score."""

    start: Ints
    length: Ints
    pitch: Ints

    @classmethod
    def of(cls, score: Score) -> Self:
        """Columns are demisemiquavers from the first onset."""
        ticks = np.array([score.onset, score.onset + score.duration]) - score.onset[0]
        start, stop = np.floor(ticks * COLUMNS_PER_CROTCHET / score.ticks_per_crotchet + 0.5)
        steps = np.minimum(np.diff(start, prepend=0), LONGEST_STEP)
        length = np.clip(stop - start, 1, LONGEST_NOTE)
        return cls(np.cumsum(steps).astype(np.int64), length.astype(np.int64), score.pitch)

    def pixels(self) -> tuple[Ints, Ints]:
        """The note and the column of every sounding pixel, note by note.

        A note leaves its last column empty, unless that is its only one, so that repeats show.
        """
        length = np.maximum(self.length - 1, 1)
        return np.repeat(np.arange(len(length)), length), ranges(self.start, self.start + length)


def within_range(pitch: Ints, lowest: int, highest: int) -> Ints:
    """Each pitch, or its nearest octave from ``lowest`` to ``highest``."""
    below, above = np.maximum(lowest - pitch, 0), np.maximum(pitch - highest, 0)
    return pitch + 12 * (-(-below // 12) + (-above // 12))
