"""An analysis in a form that is easy to change. Nothing here is mutable, so undo is a list."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from motivic.motifs import ComparedPatterns
from motivic.report.view import PALETTE
from rpd.melody.kinship import Family
from scoreio.analysis import Analysis
from scoreio.errors import check_limit
from scoreio.patterns import Details, Level, Patterns, PatternSet, Status
from scoreio.results import outline
from scoreio.score import Score

Notes = tuple[int, ...]  # rising rows of the score

MAX_PATTERNS = 500
MAX_PATTERN_NOTES = 500_000


@dataclass(frozen=True, eq=False)
class DraftMotif:
    """``details`` has a label; its prototype and statuses are not kept up to date.

    ``model`` is the prototype as it was before it was trimmed or extended, which the other
    occurrences still follow.
    """

    score: Score
    details: Details
    occurrences: Mapping[Notes, Status]
    prototype: Notes
    rejected: tuple[Notes, ...] = ()
    model: Notes | None = None

    @property
    def label(self) -> str:
        return self.details.label

    @property
    def title(self) -> str:
        return self.details.name or self.label

    @property
    def is_claimed(self) -> bool:
        """Whether a person has named it, made it or vouched for it."""
        return bool(self.details.name) or self.details.status != "found"

    @cached_property
    def family(self) -> Family:
        rows = [np.array(notes, np.int32) for notes in self.occurrences]
        return Family(
            self.score, rows, [*self.occurrences].index(self.prototype), self.details.query
        )

    @cached_property
    def final_details(self) -> Details:
        statuses = tuple(self.occurrences.values())
        is_judged = bool(set(statuses) - {"found"})
        return replace(self.details, prototype=self.family.prototype, statuses=statuses * is_judged)

    def described(self, **details: Any) -> Self:
        return replace(self, details=replace(self.details, **details))

    def adding(self, occurrences: Mapping[Notes, Status]) -> Self:
        """In order of time. A person's word for an occurrence is not lost to a method's."""
        judged = {notes: status for notes, status in self.occurrences.items() if status != "found"}
        joined = sorted({**self.occurrences, **occurrences, **judged}.items())
        rejected = tuple(notes for notes in self.rejected if notes not in occurrences)
        return replace(self, occurrences=dict(joined), rejected=rejected)

    def rejecting(self, unwanted: Iterable[Notes]) -> Self:
        """If the prototype goes, the occurrence closest to it succeeds it."""
        rejected = dict.fromkeys((*self.rejected, *unwanted))
        left = {
            notes: status for notes, status in self.occurrences.items() if notes not in rejected
        }
        changed = replace(self, occurrences=left, rejected=tuple(rejected))
        if not left or self.prototype in left:
            return changed
        return replace(changed, prototype=self.closest(left), model=None)

    def reshaping(self, new: Mapping[Notes, Notes]) -> Self:
        """With other notes for some occurrences."""
        kept = {notes: status for notes, status in self.occurrences.items() if notes not in new}
        changed = replace(self, occurrences=kept, prototype=new.get(self.prototype, self.prototype))
        return changed.adding({notes: self.occurrences[old] for old, notes in new.items()})

    def closest(self, among: Iterable[Notes]) -> Notes:
        relations = dict(zip(self.occurrences, self.family.relations, strict=True))
        return max(among, key=lambda notes: relations[notes].closeness)


@dataclass(frozen=True, eq=False)
class Draft:
    """The ``motifs`` and the ``deleted`` ones. ``origin`` has the score and the settings."""

    origin: Analysis = field(repr=False)
    motifs: tuple[DraftMotif, ...]
    deleted: tuple[DraftMotif, ...] = ()

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        check_size(analysis.patterns)
        labels = outline.labels(analysis.patterns)
        by_label = {
            label: motif.described(label=label)
            for label, motif in zip(
                labels, drafts_of(analysis.score, analysis.patterns), strict=True
            )
        }
        for motif in drafts_of(analysis.score, analysis.rejected or Patterns.from_lists([])):
            if owner := by_label.get(motif.label):
                rejected = (*owner.rejected, *(motif.occurrences.keys() - owner.occurrences.keys()))
                by_label[motif.label] = replace(owner, rejected=tuple(sorted(rejected)))
            else:
                label = motif.label or outline.next_label(motif.details.level, by_label)
                by_label[label] = motif.described(label=label)
        if "query" in analysis.settings:  # it is no longer just the matches of that query
            analysis = replace(analysis, settings={"search": analysis.settings})
        motifs = tuple(by_label.values())
        return cls(analysis, motifs[: len(labels)], motifs[len(labels) :])

    @cached_property
    def analysis(self) -> Analysis:
        listed = _patterns(self.motifs)
        families = tuple(motif.family for motif in self.motifs)
        refusals = [
            DraftMotif(
                motif.score,
                Details(motif.details.level, label=motif.label),
                dict.fromkeys(sorted(motif.rejected), "found"),
                min(motif.rejected),
            )
            for motif in (*self.motifs, *self.deleted)
            if motif.rejected
        ]
        return replace(
            self.origin,
            patterns=ComparedPatterns(**vars(listed), families=families),
            rejected=_patterns([*self.deleted, *refusals]),
        )

    def next_label(self, level: Level = "motif") -> str:
        return outline.next_label(level, (each.label for each in (*self.motifs, *self.deleted)))

    def new_details(self, level: Level = "motif") -> Details:
        """For a person's motif, in the colour that is least used, above all by their others."""
        claimed = Counter(_colour(motif) for motif in self.motifs if motif.is_claimed)
        used = Counter(map(_colour, self.motifs))
        colour = min(PALETTE, key=lambda colour: (claimed[colour], used[colour]))
        return Details(level, label=self.next_label(level), colour=colour, status="added")

    def having(self, *changed: DraftMotif) -> Self:
        """Each takes the place of the motif with its label, or comes last. Empty ones go."""
        by_label = {motif.label: motif for motif in (*self.motifs, *changed)}
        return replace(self, motifs=tuple(each for each in by_label.values() if each.occurrences))

    def without(self, motif: DraftMotif) -> Self:
        return replace(self, motifs=tuple(x for x in self.motifs if x.label != motif.label))

    def placing(self, motif: DraftMotif, position: int) -> Self:
        others = self.without(motif).motifs
        return replace(self, motifs=(*others[:position], motif, *others[position:]))


def check_size(patterns: PatternSet) -> None:
    way_out = "keep fewer with --top"
    check_limit(len(patterns), MAX_PATTERNS, "patterns to edit", way_out)
    check_limit(
        int(patterns.note_counts().sum()), MAX_PATTERN_NOTES, "motif notes to edit", way_out
    )


def drafts_of(score: Score, patterns: PatternSet) -> Iterator[DraftMotif]:
    for at, occurrences in enumerate(patterns):
        details = patterns.details[at] if patterns.details else Details()
        notes = [tuple(rows.tolist()) for rows in occurrences]
        statuses = details.statuses or (Details.status,) * len(notes)
        yield DraftMotif(
            score, details, dict(zip(notes, statuses, strict=True)), notes[details.prototype]
        )


def _colour(motif: DraftMotif) -> str:
    return motif.details.colour or PALETTE[(int(motif.label[1:]) - 1) % len(PALETTE)]


def _patterns(motifs: Sequence[DraftMotif]) -> Patterns:
    details = [motif.final_details for motif in motifs]
    return Patterns.from_lists((motif.family.occurrences for motif in motifs), details)
