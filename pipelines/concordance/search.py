"""Runs `find` on the scores that promise most, and ranks what it lists."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.concordance.index import CorpusIndex, with_index
from pipelines.execution.progress import track
from pipelines.execution.workers import Workers
from pipelines.find import Finder
from pipelines.inputs import Reading
from rpd.index.chance import Chance
from rpd.index.evidence import Weigher
from rpd.index.loose_scan import lanes_of, scan_loosely
from rpd.index.sketch import Sketch
from rpd.index.strict_scan import NO_COPY, scan_strictly, sought_of
from rpd.melody.closeness import BEST_VARIED
from rpd.search import DEFAULT_TOLERANCE, Query
from rpd.search.passage import Passage
from rpd.threads import map_in_threads
from scoreio.errors import MotivicError
from scoreio.patterns import Exemplar
from scoreio.score import Score

# Variants are sought until so many notes have been searched for each hundred matches wanted.
NOTES_SEARCHED = 250_000
_NOTES_FOR_A_SCORE = 1000  # what it costs to search one at all


class Rank(NamedTuple):
    """The least is the best. ``evidence`` and the piece's strict ``copies`` are negated."""

    is_varied: bool
    evidence: int
    copies: int
    piece: int
    row: int = -1


class Hit(NamedTuple):
    """A match of query number ``query``, and how many as good ``chance`` would give."""

    rank: Rank
    query: int
    chance: float
    score: Score
    rows: np.ndarray
    exemplar: Exemplar


class Coverage(NamedTuple):
    """How many scores were ``searched`` for a query, and whether no other could change the list.

    ``chance`` is the number of strict matches to expect, unless each score has its own query.
    """

    searched: int
    is_complete: bool
    chance: float | None


class Findings(NamedTuple):
    """The ``hits``, best first, in the scores at ``paths``. ``coverage`` is by query."""

    finder: Finder
    hits: list[Hit]
    coverage: list[Coverage]
    paths: list[Path]
    notes: int
    failures: list[str]


def search_corpus(
    paths: Sequence[Path],
    finder: Finder,
    reading: Reading,
    workers: Workers,
    exhaustive: bool = False,
) -> Findings:
    """The ``finder.top`` best matches of each query. Without it, the search is ``exhaustive``."""

    def work(index: CorpusIndex) -> Findings:
        chance = index.chance()
        searches = [
            _CorpusSearch(
                index, chance, replace(finder, queries=(query,), top=None), number, finder.top
            )
            for number, query in enumerate(finder.queries)
        ]
        coverage = [each.run(exhaustive or finder.top is None) for each in searches]
        hits = heapq.merge(*(each.hits for each in searches), key=lambda hit: hit.chance)
        failures = dict.fromkeys(index.failures + [x for each in searches for x in each.failures])
        return Findings(finder, [*hits], coverage, index.paths, chance.notes, [*failures])

    return with_index(_distinct(paths), reading, workers, work)


def _distinct(paths: Iterable[Path]) -> list[Path]:
    """Each file once, in an order that does not depend on the one given."""
    files: dict[object, Path] = {}
    for path in sorted(paths, key=os.fspath):
        try:
            status = path.stat()
            files.setdefault((status.st_dev, status.st_ino or path), path)
        except OSError:
            files[path] = path
    return [*files.values()]


@dataclass
class _CorpusSearch:
    """For one query."""

    index: CorpusIndex
    chance: Chance
    finder: Finder
    number: int
    top: int | None
    hits: list[Hit] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    searched: set[int] = field(default_factory=set)
    spent: int = 0

    def run(self, exhaustive: bool) -> Coverage:
        query, count, forms = self.finder.queries[0].query, len(self.index.paths), self.finder.forms
        self.copies = np.zeros(count, np.int64)
        if isinstance(query, Passage) or not count:
            self._search(track(range(count), count, "Searching"))
            return Coverage(count, True, None)
        self.weigher = weigher = Weigher(query, self.chance)
        tolerance = DEFAULT_TOLERANCE if self.finder.tolerance is None else self.finder.tolerance
        sought = sought_of(weigher, tolerance, forms)
        most, self.copies = self._scan(partial(scan_strictly, sought=sought))
        is_complete = True
        if exhaustive:
            self._search(track(range(count), count, "Searching"))
        else:
            self._search_strictly(most)
            may_vary = "varied" in forms and round(1 - tolerance, 9) <= BEST_VARIED
            has_room = not self._is_full_before(Rank(True, NO_COPY, 0, 0))
            if isinstance(query, Query) and may_vary and has_room:
                lanes = lanes_of(query, weigher)
                self._search_loosely(self._scan(partial(scan_loosely, lanes=lanes)))
                is_complete = len(self.searched) == count
        worths = sought.worth[sought.worth > NO_COPY]
        expected = weigher.expected(worths.min()) if len(worths) else None
        return Coverage(len(self.searched), is_complete, expected)

    def _scan(self, scan: Callable[[Sketch], np.ndarray]) -> np.ndarray:
        return np.concatenate([*map_in_threads(scan, self.index.sketches())], axis=-1)

    def _search_strictly(self, most: np.ndarray) -> None:
        """Every score whose best possible copy would be listed."""
        pieces = np.flatnonzero(most > NO_COPY).tolist()
        bounds = sorted(Rank(False, -most[at], -self.copies[at], at) for at in pieces)
        self._search(bound.piece for bound in bounds if not self._is_full_before(bound))

    def _search_loosely(self, promise: np.ndarray) -> None:
        budget = NOTES_SEARCHED * max((self.top or 0) / 100, 1)
        budget = max(budget, self.spent + budget / 3)
        order = np.argsort(-promise, kind="stable").tolist()
        self._search(at for at in order if at not in self.searched and self.spent < budget)

    def _is_full_before(self, rank: Rank) -> bool:
        return len(self.hits) == self.top and self.hits[-1].rank < rank

    def _search(self, pieces: Iterable[int]) -> None:
        def loaded() -> Iterator[tuple[int, Score, Sketch]]:
            for piece in pieces:
                score, sketch = self.index.load(piece)
                self.searched.add(piece)
                self.spent += len(score) + _NOTES_FOR_A_SCORE
                yield piece, score, sketch

        for hits in map_in_threads(lambda job: self._hits_in(*job), loaded()):
            self.hits += hits
            if self.top and hits:
                self.hits = sorted(self.hits, key=lambda hit: hit.rank)[: self.top]
        self.hits.sort(key=lambda hit: hit.rank)
        self.failures.sort()

    def _hits_in(self, piece: int, score: Score, sketch: Sketch) -> list[Hit]:
        try:
            patterns = self.finder(score).patterns
        except MotivicError as error:
            self.failures.append(str(error))
            return []
        if not len(patterns):
            return []
        matches, details = patterns[0], patterns.details[0]
        exemplar = details.query or Exemplar(score, matches[details.prototype])
        is_own = isinstance(self.finder.queries[0].query, Passage)
        weigher = Weigher(Query(*exemplar), self.chance) if is_own else self.weigher
        is_strict, evidence = (x.tolist() for x in weigher.of_matches(score, sketch, matches))
        return [
            Hit(
                Rank(not strict, -worth, -int(self.copies[piece]), piece, int(rows[0])),
                self.number,
                weigher.expected(worth),
                score,
                rows,
                exemplar,
            )
            for rows, strict, worth in zip(matches, is_strict, evidence, strict=True)
        ]
