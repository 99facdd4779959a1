"""Patterns as users see them: motifs, their occurrences, and their notes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from string import ascii_lowercase
from typing import TYPE_CHECKING, overload

import numpy as np

from scoreio.arrays import Ints, Rows, ranges
from scoreio.estimators.metre import bar_and_beat
from scoreio.patterns import Details, Level, Patterns, PatternSet, Status
from scoreio.results import outline
from scoreio.score import Score
from scoreio.spelling import note_name

if TYPE_CHECKING:
    from rpd.melody.kinship import Derivation, Family
    from rpd.melody.relation import Relation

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

    It is compared with the prototype, or with the query of a search, when that is first asked for.
    ``status`` is "found", or "confirmed" or "added" by a person.
    """

    score: Score
    rows: Rows
    _family: "Family"
    _index: int
    status: Status = "found"

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Occurrence at bar {self.bar}, beat {self.beat:g}: {self.names()}>"

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """In order of onset, then pitch."""
        return _notes(self.score, self.rows)

    @property
    def comparison(self) -> "Relation":
        """How it stands to the prototype, as values."""
        return self._family.relations[self._index]

    @property
    def relation(self) -> str:
        """The same in words, such as "inverted, last note omitted"."""
        return str(self.comparison)

    @property
    def closeness(self) -> float:
        """1 for the prototype's very notes, and about 0.5 for the loosest variant."""
        return self.comparison.closeness

    @property
    def alignment(self) -> tuple[tuple[Note | None, Note | None], ...]:
        """Each note of the prototype with its counterpart here. None stands for a lack of one."""
        model, partners = _notes(*self._family.exemplar[:2]), self.comparison.partners
        left_out = sorted(set(range(len(model))) - set(partners), reverse=True)
        pairs: list[tuple[Note | None, Note | None]] = []
        for note, partner in zip(self.notes, partners, strict=True):
            while left_out and partner is not None and left_out[-1] < partner:
                pairs.append((model[left_out.pop()], None))
            pairs.append((None if partner is None else model[partner], note))
        return (*pairs, *((model[at], None) for at in reversed(left_out)))

    @property
    def differing(self) -> tuple[Note, ...]:
        """Its notes that are added, or changed in pitch or rhythm."""
        return tuple(self.notes[at] for at in self.comparison.differing)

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

    @cached_property
    def staves(self) -> tuple[int, ...]:
        """The highest staff that plays it all; failing that, as few as do so between them."""
        written = self.score.written
        notes = ranges(*np.searchsorted(written.row, (self.rows, self.rows + 1)))
        row, staff, chosen = written.row[notes], written.staff[notes], []
        while len(row):
            chosen.append(int(np.bincount(staff).argmax()))
            is_left = ~np.isin(row, row[staff == chosen[-1]])
            row, staff = row[is_left], staff[is_left]
        return tuple(sorted(chosen))

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the parts of its `staves`."""
        return tuple(dict.fromkeys(filter(None, (self.score.staff_names[s] for s in self.staves))))

    def names(self, most: int = NAMED_ONSETS) -> str:
        """The opening notes by name, with chords joined: "G4 G4 C4+Eb4"."""
        chords = [
            "+".join(note.name for note in notes)
            for _, notes in groupby(self.notes, lambda note: note.onset)
        ]
        rest = [f"... ({len(self)} notes)"] if len(chords) > most else []
        return " ".join(chords[:most] + rest)


@dataclass(frozen=True, eq=False)
class Variant:
    """One of the forms that a motif takes, such as M1b, with the occurrence that is its model."""

    label: str
    model: Occurrence
    occurrences: tuple[Occurrence, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Motif:
    """A repeated pattern of any level.

    ``rank`` counts from 1 within the level, and ``label`` is M1, T1 or S1 for the best motif, theme
    or section. ``within`` has the labels of the themes and sections in which it occurs.
    Once a result has been edited, a label stays with its motif. ``name``, ``colour`` (#rrggbb) and
    ``comment`` are a person's, or empty.
    """

    label: str
    rank: int
    level: Level
    confidence: float | None
    within: tuple[str, ...]
    prototype: Occurrence
    occurrences: tuple[Occurrence, ...] = field(repr=False)
    _siblings: "Motifs" = field(repr=False)
    name: str = ""
    colour: str = ""
    comment: str = ""
    status: Status = "found"

    @property
    def title(self) -> str:
        """Its name, or else its label."""
        return self.name or self.label

    @property
    def number(self) -> int:
        """The number in its label."""
        return int(self.label[1:])

    @property
    def forms(self) -> dict[str, int]:
        """How many occurrences besides the prototype are exact, inverted, decorated and so on."""
        others = (each for each in self.occurrences if not self.is_model(each))
        return dict(Counter(each.comparison.form for each in others).most_common())

    @cached_property
    def variants(self) -> tuple[Variant, ...]:
        """Its occurrences in groups, that of the prototype first. One group has no letter."""
        models, groups = self.prototype._family.groups
        return tuple(
            Variant(
                self.label + ascii_lowercase[group] * (len(models) > 1),
                self.occurrences[model],
                tuple(self.occurrences[at] for at in np.flatnonzero(groups == group)),
            )
            for group, model in enumerate(models)
        )

    @property
    def related(self) -> tuple["Derivation", ...]:
        """What it derives from. Each has a ``label``, and prints as, say, "the head of T1"."""
        return self._siblings.derivations.get(self.label, ())

    def variant_of(self, occurrence: Occurrence) -> Variant:
        """The variant that one of its occurrences belongs to."""
        return self.variants[occurrence._family.groups[1][occurrence._index]]

    def is_model(self, occurrence: Occurrence) -> bool:
        """Whether this is what the others are compared with, which a typed query's match is not."""
        return occurrence is self.prototype and not occurrence._family.query


@dataclass(frozen=True, eq=False)
class ComparedPatterns(Patterns):
    """Patterns that bring their comparisons, so that an edit of one does not redo the rest."""

    families: tuple["Family", ...] = ()

    @cached_property
    def derivations(self) -> dict[str, tuple["Derivation", ...]]:
        from rpd.melody.kinship import derivations

        return derivations(self.families[0].score, self)

    def renumbered(self, rows: Ints) -> Patterns:  # type: ignore[override]
        return self.take(range(len(self))).renumbered(rows)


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
        from rpd.melody.kinship import Family

        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        details = self._patterns.details[index] if self._patterns.details else Details()
        if isinstance(self._patterns, ComparedPatterns):
            family = self._patterns.families[index]
        else:
            family = Family(self._score, self._patterns[index], details.prototype, details.query)
        statuses = details.statuses or (Details.status,) * len(family.occurrences)
        occurrences = tuple(
            Occurrence(self._score, rows, family, at, statuses[at])
            for at, rows in enumerate(family.occurrences)
        )
        return Motif(
            self._labels[index],
            self._ranks[index],
            details.level,
            details.confidence,
            tuple(self._labels[outer] for outer in self._containers[index]),
            occurrences[details.prototype],
            occurrences,
            self,
            details.name,
            details.colour,
            details.comment,
            details.status,
        )

    @cached_property
    def derivations(self) -> dict[str, tuple["Derivation", ...]]:
        """By the label of the pattern that is derived."""
        from rpd.melody.kinship import derivations

        if isinstance(self._patterns, ComparedPatterns):
            return self._patterns.derivations
        return derivations(self._score, self._patterns)


def _notes(score: Score, rows: np.ndarray) -> tuple[Note, ...]:
    crotchet = score.ticks_per_crotchet
    bars, beats = bar_and_beat(score, score.onset[rows])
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
        for row, bar, beat in zip(rows, bars, beats, strict=True)
    )
