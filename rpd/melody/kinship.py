"""The variants that a pattern's occurrences fall into, and the patterns that derive from others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rpd.melody.closeness import BEST_VARIED, alignments
from rpd.melody.comparison import compare
from rpd.melody.relation import Kind, Relation
from scoreio.arrays import Ints, offsets_of
from scoreio.patterns import Exemplar, PatternSet
from scoreio.results import outline
from scoreio.score import Score

# Occurrences are one variant if they are this close, the same way up and at the same speed.
_SAME_VARIANT = 0.7
# An occurrence that is like no other is a variant by itself only if it is further than this.
_UNRELATED = 0.5
_MOST_VARIANTS = 6
# Each model that is tried is compared with every occurrence, so long lists try few.
_MOST_COMPARISONS = 600

# A pattern derives from another if one change leaves it this close, or so long a fragment.
_DERIVED = 0.7
_SHORTEST_FRAGMENT = {Kind.HEAD: 4, Kind.TAIL: 5, Kind.MIDDLE: 7}
# The staff steps that a shape must travel to be known in any rhythm, and the most that a leap adds.
_TELLING_STEPS, _WIDEST_STEPS = 5, 3
# Any few notes are like some others; and very long patterns are passages rather than ideas.
_FEWEST_NOTES, _MOST_NOTES = 3, 128
_MOST_RANKS = 20


@dataclass(frozen=True, eq=False)
class Family:
    """A pattern's occurrences. They are compared with the ``query``, or else the prototype."""

    score: Score
    occurrences: Sequence[np.ndarray]
    prototype: int
    query: Exemplar | None = None

    @property
    def exemplar(self) -> Exemplar:
        return self.query or Exemplar(self.score, self.occurrences[self.prototype])

    @cached_property
    def relations(self) -> list[Relation]:
        source, rows, timed = self.exemplar
        return compare(self.score, rows, self.occurrences, source=source, timed=timed)

    @cached_property
    def groups(self) -> tuple[list[int], Ints]:
        """The model of each variant, and each occurrence's variant.

        The prototype takes the occurrences near it, and each further model is the occurrence that
        takes most of the rest, and of those most strictly.
        In the end every occurrence goes to its nearest model.
        """
        near = {self.prototype: (best := self._nearness(self.prototype))}
        tried = {at: self._nearness(at) for at in self._commonest(best < _SAME_VARIANT)}
        while tried and len(near) < _MOST_VARIANTS:
            is_left = best < _SAME_VARIANT
            takes = {at: row[is_left & (row >= _SAME_VARIANT)] for at, row in tried.items()}
            model = max(
                takes, key=lambda at: (len(takes[at]), sum(takes[at] > BEST_VARIED), best[at])
            )
            row = tried.pop(model)
            if best[model] < (_SAME_VARIANT if len(takes[model]) > 1 else _UNRELATED):
                near[model], best = row, np.maximum(best, row)
        return list(near), np.argmax(list(near.values()), axis=0)

    @cached_property
    def _flat(self) -> tuple[np.ndarray, Ints]:
        return np.concatenate(self.occurrences), offsets_of([*map(len, self.occurrences)])

    def _nearness(self, model: int) -> np.ndarray:
        """Closeness, held below that of one variant where the direction or the speed differs."""
        found = alignments(self.score, self.occurrences[model], *self._flat, self.score, True)
        return found.closeness * np.where((found.transform == 1).all(axis=1), 1, _SAME_VARIANT)

    def _commonest(self, allowed: np.ndarray) -> list[int]:
        """The first occurrence of each of the commonest shapes."""
        first: dict[bytes, int] = {}
        copies: Counter[int] = Counter()
        for at in np.flatnonzero(allowed).tolist():
            rows = self.occurrences[at]
            shape = np.diff([self.score.onset[rows], self.score.pitch[rows]]).tobytes()
            copies[first.setdefault(shape, at)] += 1
        count = max(_MOST_VARIANTS - 1, _MOST_COMPARISONS // len(allowed))
        return [at for at, _ in copies.most_common(count)]


class Derivation(NamedTuple):
    """The ``label`` of another pattern, and how this one's prototype stands to that one's."""

    label: str
    relation: Relation

    def __str__(self) -> str:
        return self.relation.to(self.label)


def derivations(score: Score, patterns: PatternSet) -> dict[str, tuple[Derivation, ...]]:
    """For the best motifs and themes, by label, the closest that each derives from on each level.

    A motif may derive from a theme, and either from a better pattern of its own level.
    """
    labels, levels = outline.labels(patterns), outline.levels(patterns)
    prototypes = {}
    for at, rank in enumerate(outline.ranks(patterns)):
        if rank <= _MOST_RANKS and levels[at] != "section":
            rows = patterns[at][patterns.details[at].prototype if patterns.details else 0]
            if _FEWEST_NOTES <= len(rows) <= _MOST_NOTES:
                prototypes[at] = rows
    order = sorted(prototypes, key=lambda at: levels[at] == "motif")
    closest: dict[str, dict[str, Derivation]] = defaultdict(dict)
    for place, source in enumerate(order):
        later = order[place + 1 :]
        relations = compare(score, prototypes[source], [prototypes[at] for at in later])
        for at, relation in zip(later, relations, strict=True):
            known = closest[labels[at]].get(levels[source])
            is_derived = _is_derived(relation) or (
                relation.kinds == (Kind.RHYTHM,) and _has_telling_shape(score, prototypes[at])
            )
            if is_derived and (not known or relation.closeness > known[1].closeness):
                closest[labels[at]][levels[source]] = Derivation(labels[source], relation)
    return {label: tuple(found.values()) for label, found in closest.items()}


def _is_derived(relation: Relation) -> bool:
    if len(relation.changes) != 1:
        return relation.closeness > BEST_VARIED
    kind, count = relation.changes[0].kind, relation.changes[0].count
    if kind in _SHORTEST_FRAGMENT:
        return count >= _SHORTEST_FRAGMENT[kind]
    return relation.closeness >= _DERIVED or kind is Kind.RETROGRADE


def _has_telling_shape(score: Score, rows: np.ndarray) -> bool:
    """Whether a melody is known by its intervals alone, unlike a scale, turn or broken chord."""
    steps = np.diff(score.morphetic[rows])
    degrees = np.unique(score.morphetic[rows] % 7)
    is_triad = any(set((degrees - root) % 7) <= {0, 2, 4} for root in range(7))
    return bool(
        np.diff(score.onset[rows]).all()
        and steps.min() < 0 < steps.max()
        and np.abs(steps).clip(max=_WIDEST_STEPS).sum() >= _TELLING_STEPS
        and len(degrees) > 2
        and not is_triad
    )
