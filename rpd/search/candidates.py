"""The places that might hold a figure, and a first judgement of each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np

from rpd.search.alignment import Limits, align
from rpd.search.character import character
from rpd.search.company import company
from rpd.search.comparison import Comparison
from rpd.search.differences import MeasuredComparison, Measures
from rpd.search.paths import Paths, without_overlaps
from rpd.search.query import Query
from rpd.search.quotations import with_quotations
from rpd.search.texture import Texture
from rpd.search.weights import weighted
from scoreio.arrays import Ints, Mask

Form = Literal["exact", "transposed", "diatonic", "inverted", "augmented", "varied"]
FORMS: tuple[Form, ...] = get_args(Form)

_ANY_RHYTHM = 0.35  # the cost for each note of a path that ignores the figure's rhythm
_HOPELESS_LOGIT = -6

# The most notes to look for below melodies; past it, only the nearest melodies are kept.
_MOST_CHORD_NOTES = 4_000_000


def compare(texture: Texture, figure: Query, forms: Collection[Form]) -> MeasuredComparison:
    """Every path that is near enough to the figure to be judged."""
    size = len(figure)
    loose = Limits(1.3, 0.45, min(3, size // 4), max(min(size, 3), (size + 1) // 2), 0.6)
    close = Limits(0.9, 0.28, 0, size - size // 4, 0.6)
    parts = [align(texture, figure, loose, inverted=False, also_complete=True)]
    if figure.timed and size > 3:
        strict = close._replace(slack=0.5, rate=0.15)
        free = align(texture, replace(figure, timed=False), strict, inverted=False)
        parts.append(replace(free, cost=free.cost + _ANY_RHYTHM * size))
    directions = [False]
    if "inverted" in forms and np.ptp(figure.pitch):
        directions.append(True)
        parts.append(align(texture, figure, close, inverted=True))
    if "augmented" in forms and figure.timed and size > 2:
        parts += [align(texture, figure, close, inverted=way, rescaled=True) for way in directions]
    paths = with_quotations(texture, figure, Paths.join(parts))
    if len(paths) * len(figure.below) > _MOST_CHORD_NOTES:
        is_other = ~Comparison(texture, figure, paths).is_itself
        order = np.lexsort((paths.total(~texture.is_top[paths.row]), paths.cost, is_other))
        paths = paths.take(order[: _MOST_CHORD_NOTES // len(figure.below)])
    return MeasuredComparison(texture, figure, paths)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The ``chosen`` paths of a comparison, which do not overlap, likeliest first."""

    comparison: MeasuredComparison
    chosen: Ints
    logit: np.ndarray

    @classmethod
    def of(
        cls,
        comparison: MeasuredComparison,
        weights: Mapping[str, float],
        forms: Collection[Form] = FORMS,
    ) -> Self:
        allowed = _in_forms(comparison, forms)
        logit = weighted(weights, comparison.differences | comparison.traits)
        logit -= 8 * comparison.chords_missing
        is_sure = comparison.is_sure
        hopeful = np.flatnonzero(allowed & (is_sure | (logit > _HOPELESS_LOGIT)))
        distance = -logit - 100 * (is_sure & comparison.is_strict) - 100 * comparison.is_itself
        paths = comparison.paths.take(hopeful)
        chosen = hopeful[without_overlaps(comparison.texture, paths, distance[hopeful])]
        chosen = chosen[np.argsort(-logit[chosen], kind="stable")]
        return cls(comparison, chosen, logit[chosen])

    @cached_property
    def paths(self) -> Paths:
        return self.comparison.paths.take(self.chosen)

    @cached_property
    def measures(self) -> Measures:
        """All that the second model weighs."""
        comparison = self.comparison
        own = {name: values[self.chosen] for name, values in comparison.differences.items()}
        others = company(comparison.texture, self.paths, len(comparison.figure), own, self.logit)
        verdicts = {
            "is sure": comparison.is_sure[self.chosen],
            "is strict": comparison.is_strict[self.chosen],
        }
        return own | verdicts | character(comparison, self.paths) | others


def _in_forms(comparison: MeasuredComparison, forms: Collection[Form]) -> Mask:
    paths = comparison.paths
    allowed = np.where(comparison.is_chromatic, "transposed" in forms, "diatonic" in forms)
    allowed[comparison.is_exact] = "exact" in forms
    allowed[paths.direction < 0] = "inverted" in forms
    allowed[paths.is_rescaled] = "augmented" in forms
    return np.where(comparison.is_strict, allowed, "varied" in forms)
