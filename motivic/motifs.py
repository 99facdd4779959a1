"""Patterns as users see them: motifs, their occurrences, and their notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import overload

from scoreio.arrays import Rows
from scoreio.estimators.metre import bar_and_beat
from scoreio.patterns import Details, Level, PatternSet
from scoreio.results import outline
from scoreio.score import Score
from scoreio.spelling import note_name

NAMED_ONSETS = 12


@dataclass(frozen=True)
class Note:
    """Times are in crotchets. ``bar`` is as printed, and ``beat`` counts from 1."""

    name: str
    pitch: int
    onset: float
    duration: float
    bar: int
    beat: float
    staff: int
    part: str


@dataclass(frozen=True, eq=False, repr=False)
class Occurrence:
    """One statement of a motif, as ``rows`` of the score.

    ``relation`` says how it stands to the prototype, and ``closeness`` how near it is, up to 1.
    They are None if the method does not say.
    """

    score: Score
    rows: Rows
    relation: str | None
    closeness: float | None

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Occurrence at bar {self.bar}, beat {self.beat:g}: {self.names()}>"

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """In order of onset, then pitch."""
        score, crotchet = self.score, self.score.ticks_per_crotchet
        bars, beats = bar_and_beat(score, score.onset[self.rows])
        return tuple(
            Note(
                name=note_name(score.pitch[row], score.morphetic[row]),
                pitch=int(score.pitch[row]),
                onset=int(score.onset[row]) / crotchet,
                duration=int(score.duration[row]) / crotchet,
                bar=int(bar),
                beat=float(beat),
                staff=int(score.staff[row]),
                part=score.staff_names[score.staff[row]],
            )
            for row, bar, beat in zip(self.rows, bars, beats, strict=True)
        )

    @property
    def onset(self) -> float:
        """Of the first note, in crotchets."""
        return int(self.score.onset[self.rows[0]]) / self.score.ticks_per_crotchet

    @property
    def bar(self) -> int:
        """The printed number of the bar in which it starts."""
        return int(bar_and_beat(self.score, self.score.onset[self.rows[:1]])[0][0])

    @property
    def beat(self) -> float:
        """The beat on which it starts, from 1."""
        return float(bar_and_beat(self.score, self.score.onset[self.rows[:1]])[1][0])

    @property
    def parts(self) -> tuple[str, ...]:
        """The named parts that play it, from the top."""
        staves = sorted(set(self.score.staff[self.rows].tolist()))
        return tuple(dict.fromkeys(filter(None, (self.score.staff_names[s] for s in staves))))

    def names(self) -> str:
        """The opening notes by name, with chords joined: "G4 G4 C4+Eb4"."""
        chords = [
            "+".join(note.name for note in notes)
            for _, notes in groupby(self.notes, lambda note: note.onset)
        ]
        rest = [f"... ({len(self)} notes)"] if len(chords) > NAMED_ONSETS else []
        return " ".join(chords[:NAMED_ONSETS] + rest)


@dataclass(frozen=True, eq=False)
class Motif:
    """A repeated pattern of any level.

    ``rank`` counts from 1 within the level, and ``label`` is M1, T1 or S1 for the best motif, theme
    or section. ``within`` has the labels of the themes and sections in which it occurs.
    """

    label: str
    rank: int
    level: Level
    confidence: float | None
    within: tuple[str, ...]
    prototype: Occurrence
    occurrences: tuple[Occurrence, ...] = field(repr=False)


class Motifs(Sequence[Motif]):
    """Makes each `Motif` on request, as there may be 100,000."""

    def __init__(self, score: Score, patterns: PatternSet) -> None:
        self._score, self._patterns = score, patterns
        self._labels, self._ranks = outline.labels(patterns), outline.ranks(patterns)
        self._containers = outline.containers(patterns)

    def __len__(self) -> int:
        return len(self._patterns)

    def __repr__(self) -> str:
        return f"<{len(self)} motifs>"

    @overload
    def __getitem__(self, index: int) -> Motif: ...
    @overload
    def __getitem__(self, index: slice) -> list[Motif]: ...
    def __getitem__(self, index: int | slice) -> Motif | list[Motif]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        details = self._patterns.details[index] if self._patterns.details else Details()
        occurrences = tuple(
            Occurrence(
                self._score,
                rows,
                details.relations[number] if details.relations else None,
                details.closeness[number] if details.closeness else None,
            )
            for number, rows in enumerate(self._patterns[index])
        )
        return Motif(
            label=self._labels[index],
            rank=self._ranks[index],
            level=details.level,
            confidence=details.confidence,
            within=tuple(self._labels[outer] for outer in self._containers[index]),
            prototype=occurrences[details.prototype],
            occurrences=occurrences,
        )
