"""The places that might hold a query, and a first judgement of each."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from rpd.melody.closeness import DIATONIC, EXACT, TRANSPOSED
from rpd.search.alignment import Limits, align
from rpd.search.character import character
from rpd.search.comparison import Comparison
from rpd.search.decorations import decorations
from rpd.search.own_features import Candidates
from rpd.search.paths import Paths, without_overlaps
from rpd.search.peer_features import peer_features
from rpd.search.query import Query
from rpd.search.quotations import with_quotations
from rpd.search.texture import Texture
from scoreio.arrays import Features, Ints, Mask
from scoreio.lines import row_hashes
from scoreio.networks.scorer import Scorer

Form = Literal["exact", "transposed", "diatonic", "inverted", "augmented", "varied"]
FORMS: tuple[Form, ...] = get_args(Form)

_ANY_RHYTHM = 0.35  # the cost for each note of a path that ignores the query's rhythm
_HOPELESS = -6.5  # a logit
_SURE_CLOSENESS, _SURE_NOTES, _LEAST_SURE = 0.55, 2.4, 0.75
_MOST_COVERED = 0.2  # the share of a sure decorated return that may lie under other notes

# The most notes to look for below melodies; past it, only the nearest melodies are kept.
_MOST_CHORD_NOTES = 4_000_000


def candidates_of(texture: Texture, query: Query, forms: Collection[Form]) -> Candidates:
    """Every path that is near enough to the query to be judged."""
    size = len(query)
    loose = Limits(1.3, 0.45, min(3, size // 4), max(min(size, 3), (size + 1) // 2), 0.6, True)
    close = Limits(0.9, 0.28, 0, size - size // 4, 0.6, True)
    parts = [align(texture, query, loose, inverted=False, also_complete=True)]
    if query.timed and size > 3:
        strict = close._replace(slack=0.5, rate=0.15)
        free = align(texture, replace(query, timed=False), strict, inverted=False)
        parts.append(replace(free, cost=free.cost + _ANY_RHYTHM * size))
    directions = [False]
    if "inverted" in forms and np.ptp(query.pitch):
        directions.append(True)
        whole = query.is_distinctive
        parts.append(align(texture, query, close, inverted=True, also_complete=whole))
    if "augmented" in forms and query.timed and size > 2:
        parts += [align(texture, query, close, inverted=way, rescaled=True) for way in directions]
    paths = with_quotations(texture, query, Paths.join(parts))
    if len(paths) * len(query.below) > _MOST_CHORD_NOTES:
        is_other = ~Candidates(texture, query, paths).is_itself
        order = np.lexsort((paths.total(~texture.is_top[paths.row]), paths.cost, is_other))
        paths = paths.take(order[: _MOST_CHORD_NOTES // len(query.below)])
    decorated = decorations(texture, query)
    return Candidates(texture, query, Paths.join([paths, decorated]), len(decorated))


class Shortlist:
    """The ``chosen`` candidates, which do not overlap, likeliest first."""

    def __init__(self, candidates: Candidates, first: Scorer, forms: Collection[Form]) -> None:
        logit = first.logits(candidates.features)[:, 0] - 8 * candidates.chords_missing
        # A sure copy may yield to a strict doubling that is better placed.
        moments = _moments(candidates)
        is_copy = candidates.is_strict & np.isin(moments, moments[candidates.is_sure])
        # Of a statement and its doublings, a part with the query's very notes stands for them all.
        is_exact = (candidates.grade == EXACT) & (candidates.features["inner"] == 0)
        rank = is_copy * (2 + is_exact) + 4 * candidates.is_itself
        # Near copies rank below decorated returns, and take in a changed note that is in step.
        rank = np.maximum(rank, candidates.differs_at_an_end * (0.4 + 0.4 * candidates.is_in_step))
        returns = slice(len(logit) - candidates.decorated, None)
        rank[returns] = candidates.features["covered"][returns] <= _MOST_COVERED
        hopeful = np.flatnonzero(in_forms(candidates, forms) & ((rank > 0) | (logit > _HOPELESS)))
        paths, distance = candidates.paths.take(hopeful), -(logit + 100 * rank)[hopeful]
        chosen = hopeful[without_overlaps(candidates.texture, paths, distance)]
        chosen = chosen[np.sort(np.unique(moments[chosen], return_index=True)[1])]
        chosen = chosen[without_echoes(candidates, candidates.paths.take(chosen))]
        self.chosen = chosen = chosen[np.argsort(-logit[chosen], kind="stable")]
        self._is_promised = rank[chosen] > 0
        self.candidates, self.paths = candidates, candidates.paths.take(chosen)
        self.logit, self.closeness = logit[chosen], candidates.closeness(chosen)

    @cached_property
    def is_sure(self) -> Mask:
        """Whether the notes alone make each a match. The more a query has, the more may differ."""
        query = self.candidates.query
        least = max(_SURE_CLOSENESS + _SURE_NOTES / len(query), _LEAST_SURE)
        return self._is_promised | ((self.closeness >= least) & query.is_distinctive)

    @cached_property
    def features(self) -> Features:
        """All that the second scorer reads."""
        candidates, paths = self.candidates, self.paths
        own = {name: values[self.chosen] for name, values in candidates.features.items()}
        own |= character(candidates, paths) | {
            "is sure": candidates.is_sure[self.chosen],
            "is strict": candidates.is_strict[self.chosen],
            "closeness": self.closeness,
        }
        size = len(candidates.query)
        return own | peer_features(candidates.texture, paths, size, own, self.logit)


def _moments(candidates: Comparison) -> np.ndarray:
    """Equal for paths that move together: a statement and its doublings."""
    paths = candidates.paths
    chord = candidates.texture.graph.chord[paths.row]
    return row_hashes(chord[paths.first], chord[paths.last], paths.total(chord), paths.direction)


def without_echoes(candidates: Comparison, paths: Paths) -> Ints:
    """The first of each group of paths that are one statement in broken octaves."""
    score, graph, first = candidates.texture.score, candidates.texture.graph, paths.row[paths.first]
    tune = paths.total(score.pitch[paths.row] % 12 * (paths.index + 1))
    key = row_hashes(tune, score.pitch[first] % 12, score.staff[first])
    order = np.lexsort((first, key))
    delay = np.diff(graph.time[first[order]], prepend=-np.inf)
    shortest = min(np.diff(candidates.time), default=0) * np.minimum(paths.speed[order], 1)
    is_echo = (key[order] == np.roll(key[order], 1)) & (delay < 0.75 * shortest)
    is_echo &= np.diff(score.pitch[first[order]], prepend=0) != 0
    return np.minimum.reduceat(order, np.flatnonzero(~is_echo))


def in_forms(candidates: Comparison, forms: Collection[Form]) -> Mask:
    """Whether each path has one of the forms, which are numbered here as in `FORMS`."""
    grade, paths = candidates.grade, candidates.paths
    is_form = grade == EXACT, grade == TRANSPOSED, grade == DIATONIC
    form = np.select([grade == 0, *is_form, paths.is_rescaled], [5, 0, 1, 2, 4], 3)
    return np.isin(FORMS, list(forms))[form]
