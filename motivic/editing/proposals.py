"""Further occurrences of a motif, in an order that is learned from a person's answers."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from motivic.editing.draft import Notes
from rpd.melody.closeness import closeness
from rpd.search.matches import Scorers, beliefs, find_matches
from rpd.search.query import Query
from rpd.search.texture import Texture
from scoreio.arrays import Features, Mask, offsets_of
from scoreio.patterns import Status
from scoreio.score import Score

_FROM_EACH_SEARCH = 100
_MOST_SEARCHES = 4
_MOST_EXAMPLES = 24
_UNFOUND = -7.0
_WEIGHTS = {"prototype": 1.0}


class Proposer:
    """Remembers its searches, since each answer adds at most one."""

    def __init__(self, score: Score, scorers: Scorers) -> None:
        self._score, self._texture, self._scorers = score, Texture(score), scorers
        self._search = lru_cache(64)(self._search_afresh)

    def matches(self, notes: Notes) -> list[Notes]:
        """What `find` lists for these notes, besides themselves."""
        found = find_matches(self._texture, Query(self._score, np.array(notes)), self._scorers)
        passages = [tuple(match.rows.tolist()) for match in found]
        return [
            x for x, same in zip(passages, repeats_any(passages, [notes]), strict=True) if not same
        ]

    def proposals(
        self,
        prototype: Notes,
        occurrences: Mapping[Notes, Status],
        rejected: Collection[Notes],
        elsewhere: Sequence[Notes],
    ) -> list[Notes]:
        """The likeliest first. None repeats a passage that is given, or an earlier proposal."""
        passages, features = self.features(prototype, occurrences, rejected)
        if not passages:
            return []
        merit = sum(weight * features[name] for name, weight in _WEIGHTS.items())
        ranked = [passages[at] for at in np.argsort(-merit, kind="stable")]
        is_repeat = np.tril(_overlaps(ranked, ranked), -1).any(axis=1)
        is_repeat |= _overlaps(ranked, elsewhere, np.maximum).any(axis=1)
        return [notes for notes, repeats in zip(ranked, is_repeat, strict=True) if not repeats]

    def features(
        self, prototype: Notes, occurrences: Mapping[Notes, Status], rejected: Collection[Notes]
    ) -> tuple[list[Notes], Features]:
        score = self._score
        taken = [prototype, *(x for x, status in occurrences.items() if status != "found")]
        shapes = {}
        for notes in taken:
            shapes.setdefault(self._shape(notes), notes)
        searches = [self._search(notes) for notes in _spread([*shapes.values()], _MOST_SEARCHES)]
        passages = list(dict.fromkeys(notes for search in searches for notes in search))
        is_known = repeats_any(passages, [*occurrences, *rejected])
        passages = [notes for notes, known in zip(passages, is_known, strict=True) if not known]
        if not passages:
            return [], {}
        rows, offsets = np.concatenate(passages), offsets_of([*map(len, passages)])
        logits = np.array(
            [[search.get(notes, _UNFOUND) for notes in passages] for search in searches]
        )
        place = score.onset - score.bars.start[score.bars.index_at(score.onset)]
        first = rows[offsets[:-1]]
        out = {"prototype": logits[0], "best": logits.max(axis=0), "mean": logits.mean(axis=0)}
        out["others"] = logits[1:].max(axis=0, initial=_UNFOUND) if len(logits) > 1 else logits[0]
        found = [x for x, status in occurrences.items() if status == "found"]
        for name, examples in ("taken", taken), ("found", found), ("left", list(rejected)):
            examples = _spread(examples, _MOST_EXAMPLES)
            near = np.array(
                [closeness(score, np.array(x), rows, offsets) for x in examples]
            ).reshape(-1, len(passages))
            starts = np.array([x[0] for x in examples], int)[:, None]
            same = place[starts] == place[first]
            staff = score.staff[starts] == score.staff[first]
            bars = np.abs(
                score.bars.index_at(score.onset[starts]) - score.bars.index_at(score.onset[first])
            )
            out[name] = near.max(axis=0, initial=0.3)
            out[name + " strict"] = (near > 0.9).any(axis=0) * 1.0
            out[name + " placed"] = (near * same).max(axis=0, initial=0.3)
            out[name + " placed staff"] = (near * same * staff).max(axis=0, initial=0.3)
            out[name + " sum"] = np.log1p((near**4 * (0.3 + 0.7 * same)).sum(axis=0))
            out[name + " nearby"] = (near * np.exp(-bars / 4)).max(axis=0, initial=0)
        return passages, out

    def _shape(self, notes: Notes) -> bytes:
        rows = list(notes)
        return np.diff([self._score.onset[rows], self._score.morphetic[rows]]).tobytes()

    def _search_afresh(self, notes: Notes) -> dict[Notes, float]:
        """The log odds of the likeliest passages."""
        if len(notes) < 2:
            return {}
        found = beliefs(self._texture, Query(self._score, np.array(notes)), self._scorers)
        best = sorted(found, key=lambda each: -each[1])[: _FROM_EACH_SEARCH * 4]
        return {
            tuple(rows.tolist()): max(float(np.log((x + 1e-9) / (1.01 - x))), _UNFOUND)
            for rows, x in best
        }


def repeats_any(passages: Sequence[Notes], others: Sequence[Notes]) -> Mask:
    """Which passages share most notes of the shorter with one of the others."""
    return _overlaps(passages, others).any(axis=1)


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
