"""Every action of the workbench."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
import numpy as np

from motivic.editing import ends
from motivic.editing.draft import Draft, DraftMotif, Notes
from motivic.editing.ends import End
from motivic.editing.proposals import Proposer
from motivic.editing.result_file import ResultFile
from motivic.editing.suggestions import with_suggestions
from motivic.motifs import Motif, Occurrence
from motivic.result import Result
from motivic.tables.terminal import counted
from pipelines.discovery import Pipeline
from pipelines.find import shipped_scorers
from pipelines.recipe import Recipe
from rpd.melody.kinship import Family
from rpd.search.passage import Passage
from rpd.search.typed import parse_query
from scoreio.analysis import Analysis
from scoreio.arrays import Ints
from scoreio.errors import OutputError, ParameterError
from scoreio.patterns import Status
from scoreio.results.result_json import schema
from scoreio.score import Score

# A motif, its label or its name.
Which = Motif | str
# An occurrence or a proposal, rows of the score, or a passage such as "5:1-6:3 Viola".
Selection = Occurrence | Iterable[int] | str


class Step(NamedTuple):
    """What was done, in words, and the analysis after it."""

    description: str
    draft: Draft


class Editor:
    """Changes an analysis. Each change is saved at once, and can be undone.

    Make one with `motivic.edit`. A ``motif`` is given as itself, its label or its name. An
    ``occurrence`` is given as itself, its index in the motif, its rows or a passage.
    """

    def __init__(
        self, score: Score, path: Path | None, start: Analysis | None, fold: int | None = None
    ) -> None:
        self.score, self._fold = score, fold
        self._file = path and ResultFile(path, score)
        if self._file and self._file.has_changed:
            if start:
                raise OutputError(f"{path}: holds another analysis; give the score to continue it")
            self._begin(self._file.read())
            return
        self._begin(start or self._pipeline(score))
        if self._file:
            self._file.write(self._draft.analysis)

    def __repr__(self) -> str:
        return f"<Editor of {self.result!r}>"

    def _repr_html_(self) -> str:
        return self.result._repr_html_()

    def __getitem__(self, motif: Which) -> Motif:
        return self.result[self._draft.motifs.index(self._motif(motif))]

    @property
    def result(self) -> Result:
        """The analysis as it now stands."""
        return Result(self._draft.analysis)

    @property
    def path(self) -> Path | None:
        """Where it is saved."""
        return self._file.path if self._file else None

    @property
    def done(self) -> list[str]:
        """The changes that `undo` can take back, in words, the latest last."""
        return [step.description for step in self._steps[1:]]

    @property
    def undone(self) -> list[str]:
        """The changes that `redo` can make again, the next last."""
        return [step.description for step in self._undone]

    @cached_property
    def neighbours(self) -> dict[End, Ints]:
        """For each row of the score, the one that an extension at either end would add, or -1."""
        return ends.neighbours(self.score)

    def undo(self) -> None:
        """Take back the latest change."""
        if not self.done:
            raise ParameterError("there is nothing to undo")
        self._save(self._steps[-2].draft)
        self._undone.append(self._steps.pop())

    def redo(self) -> None:
        """Make the latest undone change again."""
        if not self._undone:
            raise ParameterError("there is nothing to redo")
        self._save(self._undone[-1].draft)
        self._steps.append(self._undone.pop())

    def reload(self) -> bool:
        """Take in another program's change to the file, if there is one. It cannot be undone."""
        if not (self._file and self._file.has_changed):
            return False
        self._begin(self._file.read())
        return True

    def rename(self, motif: Which, name: str) -> None:
        """An empty name leaves it with its label."""
        old = self._motif(motif)
        name = _checked(" ".join(name.split()), schema.Name, "a name has up to 200 characters")
        self._change(f"Renamed {old.label}", old.described(name=name))

    def recolour(self, motif: Which, colour: str) -> None:
        """``colour`` is like "#0072b2", or empty for the default."""
        old = self._motif(motif)
        colour = _checked(colour.lower(), schema.Colour, "a colour is written like #0072b2")
        self._change(f"Recoloured {old.title}", old.described(colour=colour))

    def comment(self, motif: Which, text: str) -> None:
        """Replace its comment."""
        old = self._motif(motif)
        text = _checked(text.strip(), schema.Comment, "a comment has up to 10,000 characters")
        self._change(f"Commented on {old.title}", old.described(comment=text))

    def reorder(self, motif: Which, position: int) -> None:
        """Move it to a place in the list, from 0."""
        old = self._motif(motif)
        if position not in range(count := len(self._draft.motifs)):
            raise ParameterError(f"a position is from 0 to {count - 1}, not {position}")
        self._take(f"Moved {old.title} in the list", self._draft.placing(old, position))

    def delete(self, motif: Which) -> None:
        """The file remembers it as rejected, so that it is not suggested again."""
        old = self._motif(motif)
        draft = replace(self._draft.without(old), deleted=(*self._draft.deleted, old))
        self._take(f"Deleted {old.title}", draft)

    def merge(self, motif: Which, into: Which) -> Motif:
        """Give its occurrences, its comment and its rejections to another motif."""
        old, target = self._two(motif, into)
        refused = [notes for notes in old.rejected if notes not in target.occurrences]
        comment = "\n".join(filter(None, (target.details.comment, old.details.comment)))
        merged = target.adding(old.occurrences).rejecting(refused)
        merged = merged.described(
            name=target.details.name or old.details.name,
            comment=_checked(comment, schema.Comment, "their comments are too long to join"),
        )
        self._take(
            f"Merged {old.title} into {target.title}", self._draft.without(old).having(merged)
        )
        return self[target.label]

    def groups(self, motif: Which) -> dict[str, tuple[Occurrence, ...]]:
        """What `split` can take by name: "inverted", "augmented", "diminished" and the variants."""
        whole = self[motif]
        groups = {
            "inverted": tuple(x for x in whole.occurrences if x.comparison.inverted),
            "augmented": tuple(x for x in whole.occurrences if x.comparison.speed > 1),
            "diminished": tuple(x for x in whole.occurrences if x.comparison.speed < 1),
        } | {variant.label: variant.occurrences for variant in whole.variants[1:]}
        return {name: x for name, x in groups.items() if 0 < len(x) < len(whole.occurrences)}

    def split(self, motif: Which, group: str | Sequence[int | Selection]) -> Motif:
        """Make a new motif of one of its `groups`, or of some of its occurrences."""
        old = self._motif(motif)
        if isinstance(group, str):
            if group not in (groups := self.groups(motif)):
                raise ParameterError(
                    f"{old.title} has no {group}; it has {', '.join(groups) or 'one form'}"
                )
            group = groups[group]
        taken = {notes: old.occurrences[notes] for notes in (self._listed(old, x) for x in group)}
        if not 0 < len(taken) < len(old.occurrences):
            raise ParameterError(f"split off some of the occurrences of {old.title}, but not all")
        models = [[*old.occurrences][at] for at in old.family.groups[0]]
        prototype = next((notes for notes in models if notes in taken), old.closest(taken))
        draft = self._draft.having(old.rejecting(taken).described(status=_vouched(old)))
        details = draft.new_details(old.details.level)
        new = DraftMotif(self.score, details, dict(sorted(taken.items())), prototype)
        draft = draft.placing(new, self._draft.motifs.index(old) + 1)
        self._take(f"Split {new.label} off {old.title}", draft)
        return self[new.label]

    def create(self, notes: Selection, *, search: bool = True) -> Motif:
        """A new motif with these notes as its prototype, and the matches that `find` gives."""
        prototype = self._notes(notes)
        if len(prototype) < 2:
            raise ParameterError("a motif needs two or more notes")
        new = DraftMotif(self.score, self._draft.new_details(), {prototype: "added"}, prototype)
        new = new.adding(
            dict.fromkeys(self._proposer.matches(prototype) if search else (), "found")
        )
        self._change(f"Made {new.label}, with {counted(len(new.occurrences), 'occurrence')}", new)
        return self[new.label]

    def add(self, motif: Which, notes: Selection) -> None:
        """Make these notes an occurrence."""
        old = self._motif(motif)
        self._change(
            f"Added an occurrence to {old.title}", old.adding({self._notes(notes): "added"})
        )

    def confirm(self, motif: Which, occurrence: int | Selection | None = None) -> None:
        """Vouch for an occurrence, take a proposal, or vouch for the motif itself."""
        old = self._motif(motif)
        if occurrence is None:
            self._change(f"Confirmed {old.title}", old.described(status=_vouched(old)))
        else:
            notes = self._occurrence(old, occurrence)
            what = (
                "Confirmed an occurrence of" if notes in old.occurrences else "Took a proposal for"
            )
            self._change(f"{what} {old.title}", old.adding({notes: "confirmed"}))

    def reject(self, motif: Which, occurrence: int | Selection) -> None:
        """Remove an occurrence, or leave a proposal. Rejecting the last one deletes the motif."""
        old = self._motif(motif)
        new = old.rejecting([notes := self._occurrence(old, occurrence)])
        if notes not in old.occurrences:
            self._change(f"Left a proposal for {old.title}", new)
        elif new.occurrences:
            self._change(f"Rejected an occurrence of {old.title}", new)
        else:
            self.delete(motif)

    def move(self, motif: Which, occurrence: int | Selection, to: Which) -> Motif:
        """Give an occurrence to another motif."""
        old, target = self._two(motif, to)
        if len(old.occurrences) == 1 and self._listed(old, occurrence):
            return self.merge(motif, to)
        notes = self._listed(old, occurrence)
        changed = old.rejecting([notes]), target.adding({notes: "added"})
        self._change(f"Moved an occurrence from {old.title} to {target.title}", *changed)
        return self[target.label]

    def make_prototype(self, motif: Which, occurrence: int | Selection) -> None:
        """Compare the others with this one."""
        old = self._motif(motif)
        notes = self._listed(old, occurrence)
        new = replace(old.adding({notes: "confirmed"}), prototype=notes, model=None)
        self._change(f"Chose another prototype for {old.title}", new.described(query=None))

    def trim(self, motif: Which, occurrence: int | Selection, end: End = "end") -> None:
        """Take a note or chord from its "start" or its "end"."""
        old = self._motif(motif)
        notes = self._listed(old, occurrence)
        if len(shorter := ends.trimmed(self.score, notes, _end(end))) < 2:
            raise ParameterError("an occurrence keeps at least two notes")
        self._reshape("Trimmed", old, notes, shorter)

    def extend(self, motif: Which, occurrence: int | Selection, end: End = "end") -> None:
        """Add the next note of its voice at its "start" or its "end"."""
        old = self._motif(motif)
        notes = self._listed(old, occurrence)
        if (longer := ends.extended(self.score, notes, _end(end), self.neighbours)) == notes:
            raise ParameterError(f"its staff has no note beyond its {end}")
        self._reshape("Extended", old, notes, longer)

    def unlike_prototype(self, motif: Which) -> int:
        """How many occurrences `follow_prototype` would change."""
        old = self._motif(motif)
        return len(ends.like_prototype(old, self.neighbours)) if old.model else 0

    def follow_prototype(self, motif: Which) -> None:
        """Trim or extend the other occurrences as the prototype has been."""
        old = self._motif(motif)
        if not (changes := ends.like_prototype(old, self.neighbours)):
            raise ParameterError(
                f"the occurrences of {old.title} already end as its prototype does"
            )
        new = replace(old.reshaping(changes), model=None)
        self._change(f"Changed {counted(len(changes), 'occurrence')} of {old.title} alike", new)

    def find_more(self, motif: Which, top: int = 10) -> list[Occurrence]:
        """Passages that may be further occurrences, likeliest first, to `confirm` or `reject`.

        Nothing is changed. Ask again after each answer, since the order is learned from them.
        Occurrences of the other motifs that a person has named, made or confirmed are left out.
        """
        old = self._motif(motif)
        elsewhere = [x for each in self._draft.motifs if each.is_claimed for x in each.occurrences]
        proposals = self._proposer.proposals(
            old.prototype, old.occurrences, old.rejected, elsewhere
        )[:top]
        rows = [np.array(notes, np.int32) for notes in proposals]
        family = Family(self.score, rows, 0, old.family.exemplar)
        return [Occurrence(self.score, each, family, at) for at, each in enumerate(rows)]

    def suggest(self) -> list[Motif]:
        """Run discovery again, and add up to five motifs that are neither listed nor rejected."""
        before, draft = len(self._draft.motifs), with_suggestions(self._draft, self._pipeline)
        if new := draft.motifs[before:]:
            self._take(f"Suggested {', '.join(motif.label for motif in new)}", draft)
        return [self[motif.label] for motif in new]

    @property
    def _draft(self) -> Draft:
        return self._steps[-1].draft

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline.build(Recipe(fold=self._fold))

    @cached_property
    def _proposer(self) -> Proposer:
        return Proposer(self.score, shipped_scorers(self._fold))

    def _begin(self, analysis: Analysis) -> None:
        self._steps = [Step("", Draft.of(analysis))]
        self._undone: list[Step] = []

    def _save(self, draft: Draft) -> None:
        if self._file:
            self._file.write(draft.analysis)

    def _take(self, description: str, draft: Draft) -> None:
        """It is saved first, so a change that cannot be saved is not made."""
        self._save(draft)
        self._steps.append(Step(description, draft))
        self._undone.clear()

    def _change(self, description: str, *motifs: DraftMotif) -> None:
        self._take(description, self._draft.having(*motifs))

    def _reshape(self, verb: str, old: DraftMotif, notes: Notes, new: Notes) -> None:
        is_prototype = notes == old.prototype
        changed = old.adding({notes: "confirmed"}).reshaping({notes: new})
        if is_prototype:
            changed = replace(changed, model=old.model or notes)
        what = "the prototype" if is_prototype else "an occurrence"
        self._change(f"{verb} {what} of {old.title}", changed)

    def _motif(self, motif: Which) -> DraftMotif:
        wanted, motifs = motif.label if isinstance(motif, Motif) else motif, self._draft.motifs
        found = [x for x in motifs if x.label == wanted] or [x for x in motifs if x.title == wanted]
        if len(found) != 1:
            raise ParameterError(f"{counted(len(found), 'motif')} called {wanted!r}; give a label")
        return found[0]

    def _two(self, motif: Which, other: Which) -> tuple[DraftMotif, DraftMotif]:
        if (first := self._motif(motif)) is (second := self._motif(other)):
            raise ParameterError(f"choose another motif than {first.title}")
        return first, second

    def _notes(self, notes: Selection) -> Notes:
        if isinstance(notes, Occurrence):
            if notes.score is not self.score:
                raise ParameterError("that occurrence belongs to another score than the editor's")
            notes = notes.rows
        elif isinstance(notes, str):
            if not isinstance(passage := parse_query(notes), Passage):
                raise ParameterError(f"{notes}: give a passage, such as 5:1-6:3")
            notes = passage.query_in(self.score).rows
        rows = sorted(set(map(int, notes)))
        if not rows or rows[0] < 0 or rows[-1] >= len(self.score):
            raise ParameterError(f"give some of the score's rows, from 0 to {len(self.score) - 1}")
        return tuple(rows)

    def _occurrence(self, motif: DraftMotif, occurrence: int | Selection) -> Notes:
        if not isinstance(occurrence, int | np.integer):
            return self._notes(occurrence)
        if not -len(motif.occurrences) <= occurrence < len(motif.occurrences):
            raise ParameterError(f"{motif.title} has no occurrence {occurrence}")
        return [*motif.occurrences][occurrence]

    def _listed(self, motif: DraftMotif, occurrence: int | Selection) -> Notes:
        if (notes := self._occurrence(motif, occurrence)) not in motif.occurrences:
            raise ParameterError(f"those notes are not an occurrence of {motif.title}")
        return notes


def _vouched(motif: DraftMotif) -> Status:
    return "added" if motif.details.status == "added" else "confirmed"


def _end(end: End) -> End:
    if end not in get_args(End):
        raise ParameterError(f"end must be start or end, not {end!r}")
    return end


def _checked(text: str, kind: object, rule: str) -> str:
    """By the rule of the file, so that whatever is saved opens again."""
    try:
        return msgspec.json.decode(msgspec.json.encode(text), type=kind)
    except (msgspec.ValidationError, UnicodeError):
        raise ParameterError(f"{rule}, and no control codes") from None
