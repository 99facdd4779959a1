"""Searches the scores that could hold a match good enough for the list, and ranks the matches."""

import heapq
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.concordance.index import CorpusIndex, with_index
from pipelines.execution.progress import track
from pipelines.execution.workers import Workers
from pipelines.find import Finder
from pipelines.inputs import Reading
from rpd.index.chance import Chance
from rpd.index.listing import Lister, Weighed
from rpd.index.loose_scan import scan_loosely
from rpd.index.sketch import Sketch
from rpd.index.strict_scan import NO_COPY, scan_strictly
from rpd.search import Query, Texture
from rpd.search.outline import Outline
from rpd.search.passage import Passage
from scoreio.arrays import Ints
from scoreio.errors import MotivicError
from scoreio.kernels.threads import map_in_threads
from scoreio.patterns import Exemplar
from scoreio.score import Score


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
    """How many scores were ``searched`` for a query: no other could change the list.

    ``chance`` is the number of strict matches to expect, unless each score has its own query.
    """

    searched: int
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
    """The ``finder.top`` best matches of each query. An ``exhaustive`` search skips nothing."""

    def work(index: CorpusIndex) -> Findings:
        chance = index.chance()
        searches = [
            _CorpusSearch(
                index, chance, replace(finder, queries=(query,), top=None), number, finder.top
            )
            for number, query in enumerate(finder.queries)
        ]
        coverage = [each.run(exhaustive) for each in searches]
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

    def run(self, exhaustive: bool) -> Coverage:
        query, count = self.finder.queries[0].query, len(self.index.paths)
        self.exhaustive, self.copies = exhaustive, np.zeros(count, np.int64)
        if isinstance(query, Passage) or not count:
            self._search(track(range(count), count, "Searching"))
            return Coverage(count, None)
        self.lister = lister = self._lister(query)
        scans = map_in_threads(partial(scan_strictly, sought=lister.sought), self.index.sketches())
        most, self.copies = np.concatenate([*scans], axis=1)
        if exhaustive:
            self._search(track(range(count), count, "Searching"))
        else:
            self._search(self._promising(most, NO_COPY + 1, is_varied=False))
            if lister.may_vary and not self._is_full_before(Rank(True, NO_COPY, 0, 0)):
                most = np.concatenate([*map_in_threads(self._best_variants, self.index.lines())])
                self._search(self._promising(most, lister.least, is_varied=True), has_copies=False)
        worths = lister.sought.worth[lister.sought.worth > NO_COPY]
        expected = lister.weigher.expected(worths.min()) if len(worths) else None
        return Coverage(len(self.searched), expected)

    def _lister(self, query: Query | Outline) -> Lister:
        return Lister(query, self.chance, self.finder.tolerance, self.finder.forms)

    def _best_variants(self, lines: tuple[np.ndarray, Ints]) -> np.ndarray:
        """For each score, a bound on their evidence."""
        bounds = np.append(scan_loosely(*lines, self.lister.prices), np.int16(0))
        return np.maximum.reduceat(bounds, lines[1][:-1]).astype(np.int64)

    def _promising(self, most: Ints, least: int, *, is_varied: bool) -> Iterable[int]:
        """Each score whose best possible match would be listed, given those found by then."""
        pieces = {*np.flatnonzero(most >= least).tolist()} - self.searched
        bounds = sorted(Rank(is_varied, -most[at], -self.copies[at], at) for at in pieces)
        hopeful = takewhile(lambda bound: not self._is_full_before(bound), bounds)
        pieces_in_turn = (bound.piece for bound in hopeful)
        return pieces_in_turn if self.top else track(pieces_in_turn, len(bounds), "Searching")

    def _is_full_before(self, rank: Rank) -> bool:
        return len(self.hits) == self.top and self.hits[-1].rank < rank

    def _search(self, pieces: Iterable[int], *, has_copies: bool = True) -> None:
        loaded = ((piece, *self.index.load(piece), has_copies) for piece in pieces)
        # Without copies to align, a score takes less time than handing it to a thread.
        spread = map_in_threads if has_copies else map
        for hits in spread(lambda job: self._hits_in(*job), loaded):
            if not self.top:
                self.hits += hits
            elif hits:  # in one step, since other threads read the list
                self.hits = sorted(self.hits + hits, key=lambda hit: hit.rank)[: self.top]
        self.hits.sort(key=lambda hit: hit.rank)
        self.failures.sort()

    def _hits_in(
        self, piece: int, score: Score, sketch: Sketch, places: np.ndarray, has_copies: bool
    ) -> list[Hit]:
        self.searched.add(piece)
        wanted, texture = self.finder.queries[0].query, Texture(score)
        try:
            if isinstance(wanted, Outline):
                query, found = (lister := self.lister).places(texture, sketch)
            else:
                query = wanted.query_in(score) if isinstance(wanted, Passage) else wanted
                lister = self.lister if query is wanted else self._lister(query)
                found = lister.copies(texture, sketch) if has_copies else []
                found += self._variants(lister, score, places, found)
        except MotivicError as error:
            self.failures.append(str(error))
            return []
        if query is None:
            return []
        exemplar, copies = Exemplar(query.score, query.rows, query.timed), int(self.copies[piece])
        return [
            Hit(
                Rank(is_varied, -evidence, -copies, piece, int(rows[0])),
                self.number,
                lister.weigher.expected(evidence),
                score,
                rows,
                exemplar,
            )
            for rows, is_varied, evidence in found
        ]

    def _variants(
        self, lister: Lister, score: Score, places: np.ndarray, copies: list[Weighed]
    ) -> list[Weighed]:
        """Unless the search is exhaustive, only from the places where one could be listed."""
        starts, least = np.arange(len(places)), lister.least
        if not lister.may_vary:
            return []
        if not self.exhaustive:
            if len(hits := self.hits) == self.top:
                if not hits[-1].rank.is_varied:
                    return []
                least = -hits[-1].rank.evidence
            starts = starts[
                scan_loosely(places, np.array([0, len(places)]), lister.prices) >= least
            ]
        return lister.variants(score, places, starts, copies)
