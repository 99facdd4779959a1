"""What discovery returns."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from motivic import output, report
from motivic.motifs import Motif, Motifs
from motivic.tables.motifs import headline, motif_table
from motivic.tables.terminal import as_text
from pipelines.execution.written import digest_of, written_beside
from scoreio.analysis import Analysis
from scoreio.arrays import Floats
from scoreio.errors import ParameterError
from scoreio.files import write_whole
from scoreio.load import load_analysis
from scoreio.patterns import Encoding, Exemplar, Patterns
from scoreio.score import Score


def reopen(path: Path, score: Score | None) -> Analysis:
    """A saved result or an annotation. Version 1 kept a typed query only in its settings."""
    analysis = load_analysis(path, score)
    text, patterns = analysis.settings.get("query"), analysis.patterns
    if isinstance(text, str) and len(patterns.details) == 1 and not patterns.details[0].query:
        from rpd.search.query import Query
        from rpd.search.typed import parse_query

        with suppress(ParameterError):
            if isinstance(query := parse_query(text), Query):
                typed = Exemplar(query.score, query.rows, query.timed)
                details = replace(patterns.details[0], query=typed)
                return replace(analysis, patterns=Patterns.from_lists(patterns, [details]))
    return analysis


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The motifs of one score, best first. It prints as a table, and draws itself in a notebook."""

    analysis: Analysis
    _loaded_from: str | None = None  # the digest of a file

    @property
    def score(self) -> Score:
        """The notes that were searched."""
        return self.analysis.score

    @cached_property
    def motifs(self) -> Sequence[Motif]:
        """The patterns of every level."""
        return Motifs(self.score, self.analysis.patterns)

    @property
    def settings(self) -> Mapping[str, Any]:
        """How the motifs were found."""
        return self.analysis.settings

    @property
    def probability(self) -> Floats | None:
        """The note filter's output for each row of ``score``, if there was a filter."""
        return self.analysis.probability

    @property
    def encoding(self) -> Encoding | None:
        """A compressing method's patterns, translators and compression ratio."""
        return self.analysis.patterns.encoding

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a file, in the format of its extension: any that ``motivic discover -o`` takes.

        It may replace Motivic's own untouched output, or the file that this result was loaded from.
        Any other file needs ``overwrite``, and the score is never replaced.
        """
        path = Path(path)
        is_saved_back = self._loaded_from is not None and self._loaded_from == digest_of(path)
        output.check([path], filter(None, [self.score.source]), overwrite or is_saved_back)
        contents = partial(output.encode, self.analysis)
        holds_edits = self.analysis.is_edited and path.suffix.lower() == ".json"
        if holds_edits or (is_saved_back and path not in written_beside(path)):
            write_whole(path, contents(path.suffix.lower()))  # off the record: a person's work
            object.__setattr__(self, "_loaded_from", digest_of(path))
        else:
            output.write_all([path], contents, overwrite)

    def __len__(self) -> int:
        return len(self.analysis.patterns)

    def __iter__(self) -> Iterator[Motif]:
        return iter(self.motifs)

    def __getitem__(self, index: int) -> Motif:
        return self.motifs[index]

    def __repr__(self) -> str:
        return f"<Result {headline(self.analysis)}>"

    def __str__(self) -> str:
        return as_text(motif_table(self.analysis))

    def _repr_html_(self) -> str:
        return report.notebook_view(self.analysis)
