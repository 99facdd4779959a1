"""The matches in many scores, as users see them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from motivic.motifs import Occurrence
from pipelines.concordance.search import Coverage, Findings
from pipelines.inputs import stem_of
from rpd.melody.kinship import Family


@dataclass(frozen=True, eq=False)
class CorpusMatch:
    """An ``occurrence`` of query number ``query`` (from 0) in the score at ``path``.

    ``chance`` is how many matches as good the corpus would hold by chance. ``label`` is the path
    below the folder that the scores share, without its extensions.
    """

    rank: int
    query: int
    path: Path = field(repr=False)
    label: str
    chance: float
    occurrence: Occurrence

    @property
    def piece(self) -> str:
        """The file's name without its extensions."""
        return stem_of(self.path)


@dataclass(frozen=True, eq=False, repr=False)
class RankedMatches:
    """The matches in many scores, best first."""

    _findings: Findings

    @property
    def queries(self) -> list[str]:
        """As the user gave them."""
        return [name for _, name in self._findings.finder.queries]

    @property
    def settings(self) -> Mapping[str, Any]:
        """How the matches were found. No trained scorer has a part in it."""
        settings = self._findings.finder.description
        return {name: settings[name] for name in settings if name not in ("fold", "weights")}

    @cached_property
    def matches(self) -> tuple[CorpusMatch, ...]:
        hits, groups, occurrences = self._findings.hits, defaultdict(list), {}
        for at, hit in enumerate(hits):
            groups[hit.query, hit.rank.piece].append(at)
        for group in groups.values():
            first = hits[group[0]]
            family = Family(first.score, [hits[at].rows for at in group], 0, first.exemplar)
            for index, at in enumerate(group):
                occurrences[at] = Occurrence(first.score, hits[at].rows, family, index)
        paths = [self.paths[hit.rank.piece] for hit in hits]
        return tuple(
            CorpusMatch(at + 1, hit.query, path, self._label(path), hit.chance, occurrences[at])
            for at, (hit, path) in enumerate(zip(hits, paths, strict=True))
        )

    @property
    def paths(self) -> list[Path]:
        """The scores that could be read."""
        return self._findings.paths

    @property
    def notes(self) -> int:
        """How many they have in all."""
        return self._findings.notes

    @property
    def failures(self) -> list[str]:
        """A line for each file that could not be read or searched."""
        return self._findings.failures

    @property
    def coverage(self) -> list[Coverage]:
        """For each query: the scores ``searched``, and the strict matches due to ``chance``."""
        return self._findings.coverage

    def __len__(self) -> int:
        return len(self._findings.hits)

    def __iter__(self) -> Iterator[CorpusMatch]:
        return iter(self.matches)

    def __getitem__(self, index: int) -> CorpusMatch:
        return self.matches[index]

    @cached_property
    def _folder(self) -> str:
        return os.path.commonpath([*map(os.path.abspath, {*map(os.path.dirname, self.paths)})])

    def _label(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._folder)).with_name(stem_of(path)).as_posix()
