"""What `motivic.compare` returns."""

from collections.abc import Iterator, Mapping, Sequence

from motivic.tables.comparison import comparison_tables
from motivic.tables.terminal import as_text
from pipelines.evaluation.comparison import Compared, F1Estimate


class RunComparison(Mapping[str, Mapping[str, F1Estimate]]):
    """Each run's figures by its name, as in ``comparison["mi"]["notes"]``. It prints as tables."""

    def __init__(self, runs: Sequence[Compared]) -> None:
        self.runs = runs
        self._figures = {each.name: each.figures for each in runs}

    def __getitem__(self, name: str) -> Mapping[str, F1Estimate]:
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return as_text(*comparison_tables(self.runs))
