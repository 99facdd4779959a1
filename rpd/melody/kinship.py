"""The forms that a motif's occurrences fall into, and the motifs that derive from others."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.melody.closeness import BEST_VARIED, alignments
from rpd.melody.comparison import compare
from rpd.melody.relation import Kind, Relation
from scoreio.arrays import Ints, offsets_of
from scoreio.score import Score

# Occurrences are of one form if they are this close, the same way up and at the same speed.
_SAME_FORM = 0.72
# An occurrence that is like no other is a form of its own only if it is further than this from all.
_UNRELATED = 0.5
_MOST_FORMS, _MOST_MODELS_TRIED = 6, 24

# One motif derives from another if it is this close, or a clean fragment with so many notes.
_DERIVED = 0.7
_SHORTEST_FRAGMENT = {Kind.HEAD: 4, Kind.TAIL: 5, Kind.MIDDLE: 7}


class Forms(NamedTuple):
    """The occurrence that is each form's model, the prototype first; and each occurrence's form."""

    models: list[int]
    form: Ints


def forms_of(score: Score, occurrences: Sequence[np.ndarray], prototype: int) -> Forms:
    """The prototype takes the occurrences near it; the next model is the one that takes most."""
    rows, offsets = np.concatenate(occurrences), offsets_of([len(each) for each in occurrences])

    def nearness(model: int) -> np.ndarray:
        """Closeness, held just below that of one form where the direction or the speed differs."""
        found = alignments(score, occurrences[model], rows, offsets, score, timed=True)
        is_plain = (found.reading == 1).all(axis=1)
        return np.where(is_plain, found.closeness, found.closeness * _SAME_FORM)

    near = {prototype: nearness(prototype)}
    best = near[prototype]
    tried = {at: nearness(at) for at in _commonest(score, occurrences, best < _SAME_FORM)}
    while tried and len(near) < _MOST_FORMS:
        takes = {at: row[(row >= _SAME_FORM) & (best < _SAME_FORM)] for at, row in tried.items()}
        model = max(takes, key=lambda at: (takes[at].sum(), -best[at]))
        row = tried.pop(model)
        if best[model] < (_SAME_FORM if len(takes[model]) > 1 else _UNRELATED):
            near[model], best = row, np.maximum(best, row)
    return Forms(list(near), np.argmax(list(near.values()), axis=0))


def derivation(
    score: Score, prototype: np.ndarray, others: Sequence[np.ndarray]
) -> list[tuple[int, Relation]]:
    """Which of the ``others`` derive plainly from the prototype, and how."""
    relations = enumerate(compare(score, prototype, others))
    return [(at, relation) for at, relation in relations if _is_derived(relation)]


def _is_derived(relation: Relation) -> bool:
    if len(relation.changes) != 1:
        return relation.closeness > BEST_VARIED
    kind, count, *_ = relation.changes[0]
    if kind in _SHORTEST_FRAGMENT:
        return count >= _SHORTEST_FRAGMENT[kind]
    return relation.closeness >= _DERIVED or kind is Kind.RETROGRADE


def _commonest(score: Score, occurrences: Sequence[np.ndarray], allowed: np.ndarray) -> list[int]:
    """The first occurrence of each of the commonest shapes."""
    first: dict[bytes, int] = {}
    copies: Counter[int] = Counter()
    for at in np.flatnonzero(allowed).tolist():
        shape = np.diff([score.onset[occurrences[at]], score.pitch[occurrences[at]]]).tobytes()
        copies[first.setdefault(shape, at)] += 1
    return [at for at, _ in copies.most_common(_MOST_MODELS_TRIED)]
