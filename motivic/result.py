"""What discovery returns."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from motivic import output, report
from motivic.motifs import Motif, Motifs
from motivic.table import headline, motif_table
from motivic.terminal import as_text
from scoreio.analysis import Analysis
from scoreio.arrays import Floats
from scoreio.patterns import Encoding
from scoreio.score import Score


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The motifs of one score, best first. It prints as a table, and draws itself in a notebook."""

    analysis: Analysis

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file, in the format of its extension: any that ``motivic discover -o`` takes."""
        output.save(self.analysis, Path(path))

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
