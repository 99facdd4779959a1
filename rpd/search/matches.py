"""From the shortlist to ranked matches."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rpd.search.candidates import FORMS, Form, Shortlist, candidates_of
from rpd.search.comparison import Comparison
from rpd.search.query import Query
from rpd.search.texture import Texture
from scoreio.arrays import Ints
from scoreio.errors import LimitError
from scoreio.networks.scorer import Scorer, chance_of
from scoreio.score import Score

DEFAULT_TOLERANCE = 0.6

# The most notes of the query times notes of the score, which bounds time and memory.
MAX_STATES = 30_000_000

# The least that a match needs if it is not sure, and the occurrences that a shortlist may lack.
_LEAST_BELIEF, _UNSEEN = 0.2, 1
# Below this, analysts almost never mark even a strict copy of a plain figure.
_CHANCE = 0.1

# The scorers were fitted on scores that hold their query. Elsewhere, belief falls with the cost
# for each note of the nearest path, on this scale.
_DOUBT = 0.22


class Match(NamedTuple):
    """Rising rows of the score, and how near they are to the query: 1 for its very notes."""

    rows: Ints
    closeness: float


class Scorers(NamedTuple):
    """The ``first`` judges each candidate alone, and the ``second`` among its peers."""

    first: Scorer
    second: Scorer


def find_matches(
    texture: Texture,
    query: Query,
    scorers: Scorers,
    tolerance: float = DEFAULT_TOLERANCE,
    forms: Collection[Form] = FORMS,
) -> list[Match]:
    """The matches with a closeness of at least 1 - ``tolerance``, less those taken for chance."""
    check_size(texture.score, len(query.rows))
    if not len(texture.score) or not len((found := candidates_of(texture, query, forms)).paths):
        return []
    shortlist = Shortlist(found, scorers.first, forms)
    if not len(shortlist.chosen):
        return []
    belief = _belief(shortlist, scorers.second)
    least = best_cut(belief[~found.is_itself[shortlist.chosen]])
    # Above the default tolerance the cut falls in step, to 0.
    least *= min((1 - tolerance) / (1 - DEFAULT_TOLERANCE), 1)
    is_chance = (found.may_be_chance & ~found.is_itself)[shortlist.chosen] & (belief < _CHANCE)
    is_listed = (shortlist.is_sure & ~is_chance) | (belief >= least)
    return ranked(found, shortlist.chosen[is_listed], tolerance)


def best_cut(belief: np.ndarray) -> float:
    """The belief from which a match raises the list's expected F1: half of the best such F1."""
    hits = np.cumsum(np.sort(belief)[::-1])
    halves = hits / (np.arange(1, len(belief) + 1) + belief.sum() + _UNSEEN)
    return float(halves.max(initial=_LEAST_BELIEF))


def beliefs(texture: Texture, query: Query, scorers: Scorers) -> list[tuple[Ints, float]]:
    """Every passage that was weighed, with the chance that an analyst would mark it."""
    check_size(texture.score, len(query.rows))
    if not len((found := candidates_of(texture, query, FORMS)).paths):
        return []
    if not len((shortlist := Shortlist(found, scorers.first, FORMS)).chosen):
        return []
    rows, offsets = found.passages(shortlist.chosen)
    chances = _belief(shortlist, scorers.second).tolist()
    return list(zip(np.split(rows, offsets[1:-1]), chances, strict=True))


def check_size(score: Score, notes: int) -> None:
    if notes * len(score) > MAX_STATES:
        raise LimitError(
            f"{score.name}: a query of {notes:,} notes is too long for a score of "
            f"{len(score):,}; shorten it to {MAX_STATES // len(score):,}, or search less with "
            "--parts or --bars"
        )


def ranked(comparison: Comparison, chosen: Ints, tolerance: float) -> list[Match]:
    """The ``chosen`` paths that are within the tolerance, closest first, then in order."""
    (rows, offsets), closeness = comparison.passages(chosen), comparison.closeness(chosen)
    order = np.lexsort((rows[offsets[:-1]], -closeness))
    order = order[closeness[order] >= round(1 - tolerance, 9)]
    return [Match(rows[offsets[at] : offsets[at + 1]], float(closeness[at])) for at in order]


def _belief(shortlist: Shortlist, scorer: Scorer) -> np.ndarray:
    """For each, the chance that an analyst would mark it."""
    candidates, paths, query = shortlist.candidates, shortlist.paths, shortlist.candidates.query
    score, missing = candidates.texture.score, candidates.chords_missing[shortlist.chosen]
    logit = scorer.logits(shortlist.features)[:, 0]
    is_quoted = paths.total(score.pitch[paths.row] == query.pitch[paths.index]) == len(query)
    cost = 0 if (shortlist.is_sure | is_quoted).any() else (paths.cost / len(query) + missing).min()
    return chance_of(logit) * (1 - missing) ** 2 * np.exp(-((cost / _DOUBT) ** 2))
