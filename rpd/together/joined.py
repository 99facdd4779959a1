"""Several scores laid end to end, so that whatever reads one score can read them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from scoreio.arrays import Ints, offsets_of
from scoreio.bars import Bars
from scoreio.lines import Lines, classes_of
from scoreio.score import Score, WrittenNotes

# If the scores have no common tick as coarse as this, their speeds are rounded, by under 0.1%.
_MOST_TICKS = 2**10 * 3**2 * 5 * 7


@dataclass(frozen=True, eq=False)
class Joined:
    """Piece k has the rows of ``score`` from ``offsets[k]``, in their own order."""

    score: Score
    offsets: Ints

    @classmethod
    def of(cls, scores: Sequence[Score], stretches: np.ndarray | None = None) -> Self:
        """With an empty bar after each. ``stretches`` are powers of two for their note values."""
        stretch = np.ones(len(scores)) if stretches is None else stretches
        ticks = min(math.lcm(*(int(each.ticks_per_crotchet) for each in scores)), _MOST_TICKS)
        ticks *= round(1 / min(stretch.min(), 1))
        offsets = offsets_of([len(each) for each in scores])
        onsets, written, bars, end = [], [], [], 0
        for score, times, first_row in zip(scores, stretch, offsets, strict=False):
            factor, own = max(round(ticks * times / score.ticks_per_crotchet), 1), score.bars
            shift = end - factor * min(own.start[0], score.onset[0])
            onsets.append(score.onset * factor + shift)
            notes = score.written
            written.append(
                replace(notes, row=notes.row + first_row, duration=notes.duration * factor)
            )
            unit = np.maximum(own.denominator / times, 1).astype(np.int64)
            bars.append(
                Bars(
                    own.start * factor + shift, own.length * factor, own.number, own.numerator, unit
                )
            )
            last = max((score.onset + score.duration).max(), own.start[-1] + own.length[-1])
            end = shift + factor * (last + own.length[-1])
        whole = Score(
            np.concatenate(onsets),
            np.concatenate([each.pitch for each in scores]),
            np.concatenate([each.morphetic for each in scores]),
            WrittenNotes(**_end_to_end(written)),
            ticks,
            Bars(**_end_to_end(bars)),
            ("",) * max(len(each.staff_names) for each in scores),
            frozenset().union(*(each.estimated for each in scores)),
        )
        return cls(whole, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def piece(self) -> Ints:
        """Of each row."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def parted(self, lines: Lines) -> Lines:
        """The same lines, cut where one piece ends and the next begins."""
        return replace(lines, line=classes_of(lines.line * len(self) + self.piece[lines.row]))

    def lines(self, parts: Sequence[Lines]) -> Lines:
        """As lines of ``score``, those of each piece or run of pieces, in order."""
        notes = offsets_of([len(each.score.written.row) for each in parts])
        labels = offsets_of([each.line[-1] + 1 for each in parts])
        return Lines(
            self.score,
            np.concatenate([each.note + shift for each, shift in zip(parts, notes, strict=False)]),
            np.concatenate([each.line + shift for each, shift in zip(parts, labels, strict=False)]),
        )

    def progress(self, rows: Ints) -> np.ndarray:
        """How far through its piece each row comes, from 0 to 1."""
        onset, piece = self.score.onset, self.piece[rows]
        start, end = onset[self.offsets[piece]], onset[self.offsets[piece + 1] - 1]
        return (onset[rows] - start) / np.maximum(end - start, 1)


def _end_to_end(tables: Sequence[Bars] | Sequence[WrittenNotes]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([vars(x)[name] for x in tables]) for name in vars(tables[0])}
