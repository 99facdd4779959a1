"""Cuts sections to their top line, to score them against an annotation of melodies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from scoreio.arrays import Ints, Mask, offsets_of
from scoreio.patterns import Patterns, PatternSet
from scoreio.score import Score
from scoreio.voices import top_lines


def cut_to_top_line(patterns: PatternSet, score: Score) -> PatternSet:
    """Keep only the score's top line of each section, or of each pattern if none has a level.

    An occurrence with no note in that line stays whole.
    """
    on_top = np.zeros(len(score), bool)
    on_top[top_lines(score, by_staff=False).row] = True
    return _Cut(patterns, on_top)


@dataclass(frozen=True, eq=False)
class _Cut(PatternSet):
    """Cuts a block at a time, since SIATEC's patterns may not fit in memory."""

    whole: PatternSet
    on_top: Mask

    def __len__(self) -> int:
        return len(self.whole)

    def note_counts(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(x.note_counts() for x in self.blocks())])

    def blocks(self) -> Iterator[Patterns]:
        return map(self._cut, self.whole.blocks())

    def take(self, indices: ArrayLike) -> Patterns:
        return self._cut(self.whole.take(indices))

    def renumbered(self, rows: Ints) -> Self:
        on_top = np.zeros(rows.max() + 1, bool)
        on_top[rows] = self.on_top
        return replace(self, whole=self.whole.renumbered(rows), on_top=on_top)

    def _cut(self, block: Patterns) -> Patterns:
        offsets, kept = block.occurrence_offsets, self.on_top[block.notes]
        spared = np.diff(offsets_of(kept)[offsets]) == 0
        if block.details:
            other_level = [details.level != "section" for details in block.details]
            spared |= np.repeat(other_level, np.diff(block.pattern_offsets))
        kept |= np.repeat(spared, np.diff(offsets))
        return replace(block, notes=block.notes[kept], occurrence_offsets=offsets_of(kept)[offsets])
