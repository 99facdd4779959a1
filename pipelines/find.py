"""A search by example, from the user's query to an analysis."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pipelines.execution.written import digest_of
from rpd.search import DEFAULT_TOLERANCE, FORMS, Form, Query, Texture, find_matches
from rpd.search.passage import Passage
from rpd.search.weights import WEIGHTS_FILE, shipped_weights
from rpd.settings import check_choice, check_number
from scoreio.analysis import Analysis
from scoreio.errors import ParameterError
from scoreio.patterns import Details, Exemplar, Patterns
from scoreio.score import Score


@dataclass(frozen=True, eq=False)
class Finder:
    """A picklable search. ``name`` is the query as the user would recognise it."""

    query: Query | Passage
    name: str
    tolerance: float = DEFAULT_TOLERANCE
    forms: tuple[Form, ...] = FORMS
    top: int | None = None
    fold: int | None = None

    def __post_init__(self) -> None:
        check_number("tolerance", self.tolerance, 0, 1)
        if self.top is not None:
            check_number("top", self.top, 1, whole=True)
        if isinstance(self.query, Query) and len(self.query.rows) < 2:
            raise ParameterError(f"{self.name}: a query needs two or more notes")
        shipped_weights(self.fold)

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that decides the result, in JSON values."""
        settings = {"query": self.name, "tolerance": self.tolerance, "forms": list(self.forms)}
        if isinstance(self.query, Query):
            settings["notes"] = _digest(self.query)
        weights = {"search": digest_of(WEIGHTS_FILE)}
        return settings | {"top": self.top, "fold": self.fold, "weights": weights}

    def __call__(self, score: Score) -> Analysis:
        """One pattern, whose occurrences are the matches, closest first; or none."""
        figure = self.query.figure_in(score) if isinstance(self.query, Passage) else self.query
        weights = shipped_weights(self.fold)
        matches = find_matches(Texture(score), figure, self.tolerance, self.forms, weights)
        matches = matches[: self.top]
        if not matches:
            return Analysis(score, Patterns.from_lists([]), self.description)
        found = [match.rows for match in matches]
        is_own = [figure.score is score and np.array_equal(rows, figure.rows) for rows in found]
        query = None if any(is_own) else Exemplar(figure.score, figure.rows, figure.timed)
        details = Details("motif", None, int(np.argmax(is_own)), query)
        return Analysis(score, Patterns.from_lists([found], [details]), self.description)


def parse_forms(forms: str | Iterable[str]) -> tuple[Form, ...]:
    """From names, or from one string of them with commas. None, or "all", means every form."""
    names = [
        name.strip().lower() for name in (forms.split(",") if isinstance(forms, str) else forms)
    ]
    for name in names:
        check_choice("forms", name, (*FORMS, "all"))
    return tuple(form for form in FORMS if form in names or "all" in names or not names)


def _digest(figure: Query) -> str:
    """Tells apart the notes behind one name, such as a file before and after it was edited."""
    score = figure.score
    times = (score.onset[figure.rows] - score.onset[figure.rows[0]]) / score.ticks_per_crotchet
    notes = np.array([times, score.pitch[figure.rows], score.morphetic[figure.rows]], "<f8")
    return hashlib.sha256(notes.tobytes()).hexdigest()[:16]
