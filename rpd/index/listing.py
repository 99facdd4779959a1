"""What a concordance lists in one score. A match is admitted and weighed by its own notes, not by
the scorers of a single search, which read the whole piece; so an index can tell where to look.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rpd.index.chance import Chance
from rpd.index.evidence import BIT, Weigher
from rpd.index.sketch import Sketch
from rpd.index.strict_scan import Sought, sought_of
from rpd.index.variants import Prices, best_stretches, prices_of
from rpd.melody.closeness import BEST_VARIED, closeness
from rpd.melody.copies import TOGETHER, moves_of
from rpd.search import DEFAULT_TOLERANCE, Form, Query, Texture
from rpd.search.alignment import Limits, align
from rpd.search.candidates import in_forms, without_echoes
from rpd.search.comparison import Comparison
from rpd.search.matches import check_size
from rpd.search.outline import Outline
from rpd.search.paths import Paths, without_overlaps
from rpd.search.quotations import with_quotations
from scoreio.arrays import Ints, offsets_of, ranges
from scoreio.score import Score

# The evidence that a variant needs: chance gives as much about once in 4,000 notes.
_LEAST_BITS = 12
# The comparison has the last word: a variant loses a bit for each tenth of closeness below this.
_CLOSE = 0.8


class Weighed(NamedTuple):
    rows: np.ndarray
    is_varied: bool
    evidence: int


@dataclass(frozen=True, eq=False)
class Lister:
    """Admits and weighs the matches of one query, against the ``chance`` of one corpus."""

    query: Query | Outline
    chance: Chance
    tolerance: float | None
    forms: Collection[Form]

    @cached_property
    def weigher(self) -> Weigher:
        return Weigher(self.query, self.chance)

    @cached_property
    def sought(self) -> Sought:
        return sought_of(self.weigher, 1 - self._least_closeness, self.forms)

    @cached_property
    def prices(self) -> Prices:
        assert isinstance(self.query, Query)
        return prices_of(self.query, self.weigher, self.forms)

    @property
    def may_vary(self) -> bool:
        is_wanted = "varied" in self.forms and self._least_closeness <= BEST_VARIED
        return is_wanted and isinstance(self.query, Query)

    @property
    def least(self) -> int:
        """The evidence that a variant needs. Above the default tolerance it falls, to a half."""
        strictness = min(self._least_closeness / (1 - DEFAULT_TOLERANCE), 1)
        return round(BIT * _LEAST_BITS * (1 + strictness) / 2)

    def places(self, texture: Texture, sketch: Sketch) -> tuple[Query | None, list[Weighed]]:
        """For an outline: the first place that fits, and every place."""
        assert isinstance(self.query, Outline)
        first, found = self.query.matches(texture, 1 - self._least_closeness, self.forms)
        if not (places := [each.rows for each in found]):
            return None, []
        evidence = self.weigher.of_copies(sketch, np.array(places), np.ones(len(places))).tolist()
        return first, [Weighed(x, False, y) for x, y in zip(places, evidence, strict=True)]

    def copies(self, texture: Texture, sketch: Sketch) -> list[Weighed]:
        """The strict matches. One that wanders between lines needs the evidence of a variant."""
        query, forms = self.query, self.forms
        assert isinstance(query, Query)
        check_size(texture.score, len(query.rows))
        if not len(texture.score) or not len(paths := _strict_paths(texture, query, forms)):
            return []
        found = Comparison(texture, query, paths)
        chosen = np.flatnonzero((found.grade >= self._least_closeness) & (found.grade > 0))
        chosen = chosen[in_forms(found, forms)[chosen]]
        melodies = paths.take(chosen).row.reshape(-1, len(query))
        evidence = np.zeros(len(paths), np.int64)
        evidence[chosen] = self.weigher.of_copies(sketch, melodies, found.grade[chosen])
        chosen = chosen[(found.is_strict | found.is_itself | (evidence >= self.least))[chosen]]
        if not len(chosen):
            return []
        # Of doublings that are as good, the closest is listed.
        distance = -(evidence + found.grade / 2)[chosen]
        chosen = chosen[without_overlaps(texture, paths.take(chosen), distance)]
        chosen = chosen[without_echoes(found, paths.take(chosen))]
        rows, offsets = found.passages(chosen)
        copies = zip(np.split(rows, offsets[1:-1]), evidence[chosen].tolist(), strict=True)
        return [Weighed(x, False, y) for x, y in copies]

    def variants(
        self, score: Score, places: np.ndarray, starts: Ints, copies: Sequence[Weighed]
    ) -> list[Weighed]:
        """The stretches of ``places`` from ``starts`` that are apart from better matches."""
        taken = _Taken(score, [each.rows for each in copies])
        stretches = self._stretches(score, places, starts)
        return [each for each in stretches if taken.takes(each.rows) and each.is_varied]

    @property
    def _least_closeness(self) -> float:
        default = 1 if isinstance(self.query, Outline) else DEFAULT_TOLERANCE
        return round(1 - (default if self.tolerance is None else self.tolerance), 9)

    def _stretches(self, score: Score, places: np.ndarray, starts: Ints) -> list[Weighed]:
        """Best first. A strict one may not be wanted, but its parts are no variants."""
        query, (evidence, last) = self.query, best_stretches(places, starts, self.prices)
        assert isinstance(query, Query)
        chosen = np.flatnonzero(evidence >= self.least)
        if not len(chosen):
            return []
        first, stop, evidence = starts[chosen], last[chosen] + 1, evidence[chosen]
        rows, offsets = (
            places["row"][ranges(first, stop)].astype(np.int64),
            offsets_of(stop - first),
        )
        near = closeness(score, query.rows, rows, offsets, source=query.score, timed=query.timed)
        is_strict = near > BEST_VARIED
        evidence -= (10 * BIT * (_CLOSE - near)).clip(min=0).round().astype(np.int64)
        is_near = (near >= self._least_closeness) & (evidence >= self.least)
        is_kept = is_strict | is_near
        # Of doublings that are as good, the highest comes first.
        order = np.lexsort((-score.pitch[rows[offsets[:-1]]], -near, -evidence, ~is_strict))
        return [
            Weighed(rows[offsets[at] : offsets[at + 1]], not is_strict[at], int(evidence[at]))
            for at in order[is_kept[order]].tolist()
        ]


def _strict_paths(texture: Texture, query: Query, forms: Collection[Form]) -> Paths:
    """Those that cost no more than a few other spellings or changes of line would."""
    limits = Limits(
        slack=0.62, rate=0.15, late=0, least=len(query), unfinished=0.6, keeps_voices=True
    )
    directions = [False, True][: 1 + ("inverted" in forms and np.ptp(query.pitch) > 0)]
    speeds = [False, True][: 1 + ("augmented" in forms and query.timed and len(query) > 2)]
    parts = [
        align(texture, query, limits, inverted=x, rescaled=y) for x in directions for y in speeds
    ]
    return with_quotations(texture, query, Paths.join(parts))


class _Taken:
    """What the matches so far have used. One match may end on the first note of the next."""

    def __init__(self, score: Score, matches: Sequence[np.ndarray]) -> None:
        self._score = score
        self._rows = {row for rows in matches for row in rows[:-1].tolist()}
        self._moves = {move for rows in matches for move in moves_of(score, rows)}

    def takes(self, rows: Ints) -> bool:
        """Add a match, unless it overlaps the others or doubles them."""
        if not self._rows.isdisjoint(own := rows[:-1].tolist()):
            return False
        moves = moves_of(self._score, rows)
        if len(self._moves.intersection(moves)) >= TOGETHER * len(moves):
            return False
        self._rows.update(own)
        self._moves.update(moves)
        return True
