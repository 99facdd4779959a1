"""The note table that every stage reads."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from scoreio.arrays import Ints, Mask, freeze_arrays
from scoreio.bars import Bars

Estimate = Literal["spelling", "staves", "bars", "onsets", "durations"]

NO_VOICE = -1


@dataclass(frozen=True, eq=False)
class Notation:
    """What the engraver is given.

    ``text`` is the score in its own format, with an id on every note. ``tied`` maps the id of a
    note to those of the notes that prolong it. It ``is_plain`` if it was made from the notes.
    """

    format: Literal["musicxml", "humdrum", "mei"]
    text: str = field(repr=False)
    composer: str = ""
    tied: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    is_plain: bool = False


@dataclass(frozen=True, eq=False)
class WrittenNotes:
    """Notes as the file writes them. Where parts double each other, several share one ``row``.

    They are sorted by ``row``, the Score's row for their onset and pitch, then in file order,
    which for notation is from the top staff down.
    """

    row: Ints
    duration: Ints
    staff: Ints
    voice: Ints
    note_id: NDArray[np.str_]

    def __post_init__(self) -> None:
        freeze_arrays(self)


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A piece as immutable columns, with one row for each distinct (onset, pitch), in that order.

    Make one with `scoreio.build.make_score`. A Score never carries labels.

    Attributes
    ----------
    onset
        In ticks, on the input's own timeline; a pickup may be negative.
    pitch
        Sounding MIDI number.
    morphetic
        Staff steps, with C4 = 60. With ``pitch`` it gives the spelling.
    written
        Every note behind the rows, doublings included. The ``duration``, ``staff``, ``voice`` and
        ``note_id`` of a row are those of its first written note.
    staff_names
        The part that each staff belongs to ("Viola"), from the top; empty strings where unnamed.
    estimated
        What the input did not say, and was estimated.
    assumed
        In words, each place where the input was faulty or unclear, and what it was taken to mean.
    notation
        For an engraved input, what the engraver is given; its note ids are those of ``note_id``.
    tempo
        Crotchets a minute at the opening, if the input says.
    """

    onset: Ints
    pitch: Ints
    morphetic: Ints
    written: WrittenNotes
    ticks_per_crotchet: int
    bars: Bars
    staff_names: tuple[str, ...] = ()
    estimated: frozenset[Estimate] = frozenset()
    title: str = ""
    source: Path | None = None
    notation: Notation | None = None
    assumed: tuple[str, ...] = ()
    tempo: float | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.onset)

    def __repr__(self) -> str:
        return f"<Score {self.name!r}: {len(self)} notes, {len(self.bars)} bars>"

    @property
    def name(self) -> str:
        """What messages call this score."""
        return str(self.source or self.title or "the score")

    @cached_property
    def duration(self) -> Ints:
        """In ticks, above 0."""
        return self._of_first_written(self.written.duration)

    @cached_property
    def staff(self) -> Ints:
        """From 0 at the top."""
        return self._of_first_written(self.written.staff)

    @cached_property
    def voice(self) -> Ints:
        """Within the staff, from 0; `NO_VOICE` where the input has none."""
        return self._of_first_written(self.written.voice)

    @cached_property
    def note_id(self) -> NDArray[np.str_]:
        """The note's id in ``notation``; empty for other input."""
        return self._of_first_written(self.written.note_id)

    def _of_first_written(self, column: np.ndarray) -> np.ndarray:
        firsts = column[np.diff(self.written.row, prepend=-1) > 0]
        firsts.flags.writeable = False
        return firsts

    def select(self, keep: Mask) -> Self:
        """The rows marked in ``keep``, on the same timeline and bars."""
        return self.select_written(keep[self.written.row])

    def select_written(self, keep: Mask) -> Self:
        """The written notes marked in ``keep``, so that a part keeps the notes that it doubles."""
        rows, new_row = np.unique(self.written.row[keep], return_inverse=True)
        columns = {name: column[keep] for name, column in vars(self.written).items()}
        columns["row"] = new_row
        return replace(
            self,
            onset=self.onset[rows],
            pitch=self.pitch[rows],
            morphetic=self.morphetic[rows],
            written=WrittenNotes(**columns),
        )

    def rows_at(self, onset: Ints, pitch: Ints) -> Ints:
        """The row at each (onset in ticks, pitch), or -1 where there is no note."""
        if not len(self):
            return np.full(len(onset), -1)
        keys, wanted = self.onset * 128 + self.pitch, onset * 128 + pitch
        rows = np.minimum(np.searchsorted(keys, wanted), len(self) - 1)
        return np.where((keys[rows] == wanted) & (self.pitch[rows] == pitch), rows, -1)

    def fingerprint(self) -> str:
        """Identifies the music, whatever its file name, time unit, starting time or key."""
        steps = np.diff(self.onset)
        steps //= max(np.gcd.reduce(steps), 1)
        points = np.concatenate((steps, np.diff(self.pitch))).astype("<i8")
        return hashlib.sha256(points.tobytes()).hexdigest()[:16]
