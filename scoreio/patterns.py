"""Sets of patterns, held as flat arrays of Score rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from scoreio.arrays import Ints, Mask, Rows, offsets_of, ranges
from scoreio.score import Score

Level = Literal["motif", "theme", "section"]
# Found by a method and not yet judged, or else a person's word for it.
Status = Literal["found", "confirmed", "added"]

BLOCK_NOTES = 2_000_000


class Exemplar(NamedTuple):
    """Rising rows of a score, to compare others with. Unless ``timed``, any rhythm is theirs."""

    score: Score
    rows: np.ndarray
    timed: bool = True


@dataclass(frozen=True)
class Details:
    """What a method or a person can say of one pattern besides its notes.

    ``prototype`` is the index of the model occurrence. The others are compared with it, unless the
    pattern was found by a ``query`` that is not among them. Without a ``label`` it is called after
    its rank. ``statuses`` is empty, or has an entry for each occurrence.
    """

    level: Level = "motif"
    confidence: float | None = None
    prototype: int = 0
    query: Exemplar | None = None
    label: str = ""
    name: str = ""
    colour: str = ""
    comment: str = ""
    status: Status = "found"
    statuses: tuple[Status, ...] = ()


@dataclass(frozen=True)
class Encoding:
    """A compressing method's description of the notes that it was given.

    Entry k of ``patterns`` and of ``translators`` belongs to pattern k, and is an array of
    (ticks, pitch) pairs, in the kind of pitch named.
    """

    patterns: tuple[Ints, ...]
    translators: tuple[Ints, ...]
    pitch: Literal["midi", "morphetic"]
    compression_ratio: float


class PatternSet(ABC):
    """Ranked patterns, each a list of occurrences, each a rising array of Score rows.

    A set may hold its patterns in a short form and list their notes only on request, so code that
    may meet 100,000 patterns reads them through `blocks`.
    """

    details: tuple[Details, ...] = ()
    encoding: Encoding | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def note_counts(self) -> Ints:
        """For each pattern, the summed sizes of its occurrences."""

    @abstractmethod
    def take(self, indices: ArrayLike) -> "Patterns":
        """The patterns at these indices, from 0, with their details and their notes listed."""

    @abstractmethod
    def renumbered(self, rows: Ints) -> Self:
        """The same patterns with row i called ``rows[i]``, to undo a selection of notes."""

    def __getitem__(self, index: int) -> list[Rows]:
        one = self.take([range(len(self))[index]])
        return [one.notes[start:stop] for start, stop in pairwise(one.occurrence_offsets)]

    def __iter__(self) -> Iterator[list[Rows]]:
        return (self[index] for index in range(len(self)))

    def blocks(self) -> Iterator["Patterns"]:
        """All the patterns in order, about `BLOCK_NOTES` notes at a time."""
        block_of = offsets_of(self.note_counts())[:-1] // BLOCK_NOTES
        starts = np.flatnonzero(np.diff(block_of, prepend=-1))
        for start, stop in pairwise([*starts, len(self)]):
            yield self.take(np.arange(start, stop))

    def covered(self, note_count: int) -> Mask:
        """Which of a Score's rows lie in some occurrence."""
        mask = np.zeros(note_count, bool)
        for block in self.blocks():
            mask[block.notes] = True
        return mask


@dataclass(frozen=True, eq=False)
class Patterns(PatternSet):
    """Patterns with every note listed.

    Pattern k has occurrences ``pattern_offsets[k]`` up to ``pattern_offsets[k + 1]``; occurrence j
    is ``notes[occurrence_offsets[j]:occurrence_offsets[j + 1]]``. ``details`` is empty, or has an
    entry for each pattern.
    """

    notes: Rows
    occurrence_offsets: Ints
    pattern_offsets: Ints
    details: tuple[Details, ...] = ()
    encoding: Encoding | None = None

    @classmethod
    def from_lists(
        cls, patterns: Iterable[Iterable[ArrayLike]], details: Sequence[Details] = ()
    ) -> Self:
        """From nested lists of rows. Each occurrence is sorted, and a repeated row counts once."""
        nested = [[np.unique(rows) for rows in pattern] for pattern in patterns]
        occurrences = [rows for pattern in nested for rows in pattern]
        return cls(
            np.concatenate([[], *occurrences]).astype(np.int32),
            offsets_of([len(rows) for rows in occurrences]),
            offsets_of([len(pattern) for pattern in nested]),
            tuple(details),
        )

    def __len__(self) -> int:
        return len(self.pattern_offsets) - 1

    def note_counts(self) -> Ints:
        return np.diff(self.occurrence_offsets[self.pattern_offsets])

    def take(self, indices: ArrayLike) -> "Patterns":
        chosen = np.asarray(indices, np.int64)
        first, last = self.pattern_offsets[chosen], self.pattern_offsets[chosen + 1]
        occurrences = ranges(first, last)
        starts, stops = (self.occurrence_offsets[occurrences + end] for end in (0, 1))
        return Patterns(
            self.notes[ranges(starts, stops)],
            offsets_of(stops - starts),
            offsets_of(last - first),
            tuple(self.details[index] for index in chosen) if self.details else (),
        )

    def renumbered(self, rows: Ints) -> Self:
        return replace(self, notes=rows.astype(np.int32)[self.notes])
