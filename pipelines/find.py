"""A search by example, from the user's query to an analysis."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from mnid.resources import FOLD_COUNT, fold_path, shipped
from pipelines.execution.written import digest_of
from rpd.search import DEFAULT_TOLERANCE, FORMS, Form, Match, Query, Scorers, Texture, find_matches
from rpd.search.outline import Outline
from rpd.search.passage import Passage
from rpd.settings import check_choice, check_number
from scoreio.analysis import Analysis
from scoreio.errors import ParameterError
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.patterns import Details, Exemplar, Patterns
from scoreio.score import Score

KIND = "find"
WEIGHTS = shipped("checkpoints") / KIND


class NamedQuery(NamedTuple):
    """``name`` is the query as the user would recognise it."""

    query: Query | Passage | Outline
    name: str


@cache
def shipped_scorers(fold: int | None = None) -> Scorers:
    """Fitted on all of BPS-Motif, or on all but the test pieces of one ``fold``."""
    if fold not in (None, *range(FOLD_COUNT)):
        raise ParameterError(f"fold must be from 0 to {FOLD_COUNT - 1}, not {fold!r}")
    return Scorers(*map(read_checkpoint(fold_path(WEIGHTS, fold), KIND).scorer, Scorers._fields))


@dataclass(frozen=True, eq=False)
class Finder:
    """A picklable search. Without a ``tolerance``, every place that fits an outline is listed."""

    queries: tuple[NamedQuery, ...]
    tolerance: float | None = None
    forms: tuple[Form, ...] = FORMS
    top: int | None = None
    fold: int | None = None

    def __post_init__(self) -> None:
        if self.tolerance is not None:
            check_number("tolerance", self.tolerance, 0, 1)
        if self.top is not None:
            check_number("top", self.top, 1, whole=True)
        for query, name in self.queries:
            if isinstance(query, Query) and len(query.rows) < 2:
                raise ParameterError(f"{name}: a query needs two or more notes")
        shipped_scorers(self.fold)

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that decides the result, in JSON values."""
        queries, names = zip(*self.queries, strict=True)
        settings = {"query": "; ".join(names), "tolerance": self.tolerance, "forms": [*self.forms]}
        if digests := [_digest(query) for query in queries if isinstance(query, Query)]:
            settings["notes"] = " ".join(digests)
        weights = {"search": digest_of(fold_path(WEIGHTS, self.fold))}
        return settings | {"top": self.top, "fold": self.fold, "weights": weights}

    def __call__(self, score: Score) -> Analysis:
        """A pattern for each query that has matches, which are its occurrences, closest first."""
        texture, patterns, details, names = Texture(score), [], [], []
        for wanted, name in self.queries:
            query, matches = self._search(texture, wanted)
            if query and (found := [match.rows for match in matches[: self.top]]):
                is_own = [query.score is score and np.array_equal(x, query.rows) for x in found]
                absent = None if any(is_own) else Exemplar(query.score, query.rows, query.timed)
                patterns.append(found)
                details.append(Details("motif", None, int(np.argmax(is_own)), absent))
                names.append(name)
        matched = {"matched": names} if len(self.queries) > 1 else {}
        return Analysis(score, Patterns.from_lists(patterns, details), self.description | matched)

    def _search(
        self, texture: Texture, wanted: Query | Passage | Outline
    ) -> tuple[Query | None, list[Match]]:
        tolerance = self.tolerance
        if isinstance(wanted, Outline):
            return wanted.matches(texture, 1 if tolerance is None else tolerance, self.forms)
        query = wanted.query_in(texture.score) if isinstance(wanted, Passage) else wanted
        tolerance = DEFAULT_TOLERANCE if tolerance is None else tolerance
        return query, find_matches(
            texture, query, shipped_scorers(self.fold), tolerance, self.forms
        )


def parse_forms(forms: str | Iterable[str]) -> tuple[Form, ...]:
    """From names, or from one string of them with commas. None, or "all", means every form."""
    names = [
        name.strip().lower() for name in (forms.split(",") if isinstance(forms, str) else forms)
    ]
    for name in names:
        check_choice("forms", name, (*FORMS, "all"))
    return tuple(form for form in FORMS if form in names or "all" in names or not names)


def _digest(query: Query) -> str:
    """Tells apart the notes behind one name, such as a file before and after it was edited."""
    score = query.score
    times = (score.onset[query.rows] - score.onset[query.rows[0]]) / score.ticks_per_crotchet
    notes = np.array([times, score.pitch[query.rows], score.morphetic[query.rows]], "<f8")
    return hashlib.sha256(notes.tobytes()).hexdigest()[:16]
