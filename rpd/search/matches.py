"""From the shortlist to ranked matches."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rpd.search.candidates import FORMS, Form, Shortlist, compare
from rpd.search.company import chance_of
from rpd.search.query import Query
from rpd.search.texture import Texture
from rpd.search.weights import Weights, shipped_weights
from scoreio.arrays import Ints
from scoreio.errors import LimitError

DEFAULT_TOLERANCE = 0.5

# The most notes of the figure times notes of the score, which bounds time and memory.
MAX_STATES = 30_000_000

_TRANSPOSED, _DIATONIC, _INVERTED_OR_RESCALED = 0.98, 0.95, 0.92
BEST_VARIED = 0.89

# The weights were fitted on scores that hold their figure. Elsewhere, belief falls with the cost
# for each note of the nearest path, on this scale.
_DOUBT = 0.22

# They were also fitted on long scores, in which few rivals mean a rare figure. In a short score
# they do not, so the logit falls for each of the first two halvings below this many notes.
_SHORT_SCORE, _FOR_EACH_HALVING = 1_500, 0.6


class Match(NamedTuple):
    """Rising rows of the score, and how near they are to the figure: 1 for its very notes."""

    rows: Ints
    closeness: float


def find_matches(
    texture: Texture,
    figure: Query,
    tolerance: float = DEFAULT_TOLERANCE,
    forms: Collection[Form] = FORMS,
    weights: Weights | None = None,
) -> list[Match]:
    """The matches with a closeness of at least 1 - ``tolerance``, closest first, then in order.

    A figure from the same score matches itself. For cross-validation, give `shipped_weights(fold)`.
    """
    score = texture.score
    if len(figure.rows) * len(score) > MAX_STATES:
        raise LimitError(
            f"{score.name}: a query of {len(figure.rows):,} notes is too long for a score of "
            f"{len(score):,}; shorten it to {MAX_STATES // len(score):,}, or search less with "
            "--parts or --bars"
        )
    if not len(score) or not len((comparison := compare(texture, figure, forms)).paths):
        return []
    weights = weights or shipped_weights()
    shortlist = Shortlist.of(comparison, weights.first, forms)
    if not len(shortlist.chosen):
        return []
    closeness = _closeness(shortlist, weights.second.logit(shortlist.measures))
    order = np.lexsort((shortlist.paths.row[shortlist.paths.first], -closeness))
    order = order[closeness[order] >= round(1 - tolerance, 9)]
    return [Match(comparison.rows_of(shortlist.chosen[at]), float(closeness[at])) for at in order]


def _closeness(shortlist: Shortlist, logit: np.ndarray) -> np.ndarray:
    """A strict match is graded by its form, unless it may be chance; any other by ``logit``."""
    comparison, chosen, paths = shortlist.comparison, shortlist.chosen, shortlist.paths
    missing = comparison.chords_missing[chosen]
    cost = paths.cost / len(comparison.figure) + missing
    is_sure = comparison.is_sure[chosen]
    halvings = np.log2(_SHORT_SCORE / len(comparison.texture.score)).clip(0, 2)
    belief = chance_of(logit - _FOR_EACH_HALVING * halvings) * (1 - missing)
    is_quoted = comparison.is_exact[chosen] & (paths.sizes == len(comparison.figure))
    if not (is_sure | is_quoted).any():
        belief *= np.exp(-((cost.min() / _DOUBT) ** 2))
    belief = np.where(is_sure, np.maximum(belief, 1 - 1.5 * cost), belief)
    by_form = np.select(
        [
            paths.is_altered,
            comparison.is_exact[chosen],
            comparison.is_chromatic[chosen],
        ],
        [_INVERTED_OR_RESCALED, 1, _TRANSPOSED],
        _DIATONIC,
    )
    varied = BEST_VARIED * np.minimum(belief, 1 - cost / 2).clip(0)
    is_believed = is_sure | (varied >= 1 - DEFAULT_TOLERANCE)
    return np.where(comparison.is_strict[chosen] & is_believed, by_form, varied).round(3)
