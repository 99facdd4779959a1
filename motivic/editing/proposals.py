"""Further occurrences of a motif, in an order that is learned from a person's answers."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from motivic.editing.draft import Notes
from rpd.melody.closeness import closeness
from rpd.search.matches import Scorers, beliefs, find_matches
from rpd.search.query import Query
from rpd.search.texture import Texture
from scoreio.arrays import Mask, offsets_of
from scoreio.patterns import Status
from scoreio.score import Score

_MOST_SEARCHES = 4
_MOST_CANDIDATES = 60
_MOST_EXAMPLES = 40
_NEARBY_BARS = 4

_UNRELATED = 0.3  # the closeness of unrelated passages

# From a logistic fit on pieces of BPS-Motif's folds 0 and 1. The weights of the search's log odds;
# of how many occurrences a passage is like; of its closeness to a nearby one; and of its closeness
# to a rejected passage at the same place in the bar.
_BELIEVED, _IN_COMPANY, _NEARBY, _AS_REJECTED = 0.67, 0.92, 2.4, -3.9


class Proposer:
    """Remembers its searches, since each answer adds at most one."""

    def __init__(self, score: Score, scorers: Scorers) -> None:
        self._score, self._texture, self._scorers = score, Texture(score), scorers
        self._search = lru_cache(64)(self._search_afresh)

    def matches(self, notes: Notes) -> list[Notes]:
        """What `find` lists for these notes, besides themselves."""
        found = find_matches(self._texture, Query(self._score, np.array(notes)), self._scorers)
        passages = [tuple(match.rows.tolist()) for match in found]
        return [*compress(passages, ~repeats_any(passages, [notes]))]

    def proposals(
        self,
        prototype: Notes,
        occurrences: Mapping[Notes, Status],
        rejected: Collection[Notes],
        elsewhere: Sequence[Notes],
    ) -> list[Notes]:
        """The likeliest first. None repeats a passage that is given, or an earlier proposal."""
        shapes: dict[bytes, Notes] = {}
        for notes in (prototype, *(x for x, status in occurrences.items() if status != "found")):
            shapes.setdefault(self._shape(notes), notes)
        belief: dict[Notes, float] = {}
        for example in _spread([*shapes.values()], _MOST_SEARCHES):
            for notes, chance in self._search(example):
                belief[notes] = max(chance, belief.get(notes, 0))
        passages = sorted(belief, key=belief.__getitem__, reverse=True)
        is_known = repeats_any(passages, [*occurrences, *rejected])
        is_known |= _overlaps(passages, elsewhere, np.maximum).any(axis=1)
        if not (passages := [*compress(passages, ~is_known)][:_MOST_CANDIDATES]):
            return []
        merit = _BELIEVED * logit(np.clip([belief[notes] for notes in passages], 0.001, 0.99))
        near, bars_apart, is_placed_alike = self._compared(passages, [*occurrences])
        merit += _IN_COMPANY * np.log1p((near**4 * np.where(is_placed_alike, 1, 0.3)).sum(axis=0))
        merit += _NEARBY * (near * np.exp(-bars_apart / _NEARBY_BARS)).max(axis=0)
        if rejected:
            near, _, is_placed_alike = self._compared(passages, [*rejected])
            merit += _AS_REJECTED * (near * is_placed_alike).max(axis=0, initial=_UNRELATED)
        ranked = [passages[at] for at in np.argsort(-merit, kind="stable")]
        return [*compress(ranked, np.tril(_overlaps(ranked, ranked), -1).sum(axis=1) == 0)]

    def _compared(self, passages: list[Notes], examples: list[Notes]) -> tuple[np.ndarray, ...]:
        """For each example a row: closeness, bars apart, and whether they start on one beat."""
        score, examples = self._score, _spread(examples, _MOST_EXAMPLES)
        rows, offsets = np.concatenate(passages), offsets_of([*map(len, passages)])
        near = np.array([closeness(score, np.array(notes), rows, offsets) for notes in examples])
        onsets = (score.onset[[notes[0] for notes in each]] for each in (passages, examples))
        (our_bar, our_place), (their_bar, their_place) = (
            (bar := score.bars.index_at(onset), onset - score.bars.start[bar]) for onset in onsets
        )
        return near, np.abs(our_bar - their_bar[:, None]), our_place == their_place[:, None]

    def _shape(self, notes: Notes) -> bytes:
        rows = list(notes)
        return np.diff([self._score.onset[rows], self._score.morphetic[rows]]).tobytes()

    def _search_afresh(self, notes: Notes) -> list[tuple[Notes, float]]:
        if len(notes) < 2:
            return []
        found = beliefs(self._texture, Query(self._score, np.array(notes)), self._scorers)
        return [(tuple(rows.tolist()), chance) for rows, chance in found]


def repeats_any(passages: Sequence[Notes], others: Sequence[Notes]) -> Mask:
    """Which passages share most notes of the shorter with one of the others."""
    return _overlaps(passages, others).sum(axis=1) > 0


def _overlaps(
    passages: Sequence[Notes], others: Sequence[Notes], size: np.ufunc = np.minimum
) -> Mask:
    if not passages or not others:
        return np.zeros((len(passages), len(others)), bool)
    both = [*passages, *others]
    sizes, rows = np.array([*map(len, both)]), np.concatenate(both)
    has = csr_array((np.ones(len(rows)), rows, offsets_of(sizes)))
    count = len(passages)
    shared = (has[:count] @ has[count:].T).toarray()
    return 2 * shared > size.outer(sizes[:count], sizes[count:])


def _spread(examples: Sequence[Notes], most: int) -> list[Notes]:
    """The first, and others from all over the list."""
    chosen = np.linspace(0, len(examples) - 1, min(most, len(examples))).round().astype(int)
    return [examples[at] for at in chosen]
