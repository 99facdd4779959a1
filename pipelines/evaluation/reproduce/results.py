"""Measures the rows of a published table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from statistics import fmean, stdev
from typing import Literal

import msgspec

from mnid.resources import shipped
from pipelines.datasets import load_dataset
from pipelines.evaluation.crossval import cross_validate
from pipelines.evaluation.reproduce.published import Row, Table, published_table
from pipelines.evaluation.reproduce.weights import NOT_SHIPPED, SHIPPED, Trainer
from pipelines.evaluation.runs import Run
from pipelines.execution.workers import Workers
from pipelines.recipe import Recipe
from scoreio.errors import ParameterError

Figures = dict[str, float]


class RowResult(msgspec.Struct, frozen=True):
    """A row's figures, over all pieces and in each fold.

    ``source`` is "measured" for shipped or untrained filters, "trained" for weights trained on
    this machine, and "stored" for the figures of weights that are not shipped.
    """

    row: dict[str, str]
    source: Literal["measured", "trained", "stored"]
    ours: Figures
    folds: list[Figures]
    published: dict[str, float | None]

    def spread(self, figure: str) -> float | None:
        """The standard deviation over the folds, if there are any."""
        return stdev(fold[figure] for fold in self.folds) if self.folds else None


class Reproduction(msgspec.Struct, frozen=True, kw_only=True):
    """What ``motivic reproduce --json`` prints, and ``checkpoints/scores`` keeps."""

    version: Literal[1] = 1
    table: str
    title: str
    columns: dict[str, tuple[str, ...]]
    results: list[RowResult]


@dataclass(frozen=True)
class Reproducer:
    """Without a ``trainer``, rows whose weights are not shipped take their stored figures.

    Those that have none are left out.
    """

    trainer: Trainer | None = None
    data_dir: Path | None = None
    device: str = "cpu"
    workers: Workers = field(default_factory=Workers)
    _runs: dict[tuple[str, ...], Run] = field(default_factory=dict, init=False)

    def reproduce(self, name: str, only: Sequence[str] = ()) -> Reproduction:
        """Table ``name``, or those of its rows that have every label in ``only``."""
        table, name = published_table(name), name.lower()
        rows = [row for row in table.rows if set(only) <= row.tags]
        if not rows:
            labels = sorted({label for row in table.rows for label in row.tags})
            raise ParameterError(f"no row has {' and '.join(only)}; rows have {', '.join(labels)}")
        found = (
            _stored(name, row)
            if row.filter in NOT_SHIPPED and not self.trainer
            else self._measured(table, row)
            for row in rows
        )
        if not (results := [result for result in found if result]):
            raise ParameterError("these rows have neither weights nor stored figures; add --train")
        return Reproduction(table=name, title=table.title, columns=table.columns, results=results)

    def _measured(self, table: Table, row: Row) -> RowResult:
        published = dict(zip(table.figures, row.published, strict=True))
        if row.method == "annotation":
            count = fmean(len(piece.truth) for piece in load_dataset(row.dataset, self.data_dir))
            return RowResult(row.labels, "measured", {"patterns": count}, [], published)
        run = self._run(row)
        if row.piece:
            run = replace(run, pieces=tuple(p for p in run.pieces if p.name == row.piece))
        parts = [run, *(part for fold, part in run.folds.items() if fold is not None)]
        ours, *folds = ({name: _figure(part, name) for name in table.figures} for part in parts)
        return RowResult(
            row.labels,
            "trained" if row.filter in NOT_SHIPPED else "measured",
            ours,
            folds,
            published,
        )

    def _run(self, row: Row) -> Run:
        """Rows that differ only in their piece share a run."""
        key = row.dataset, row.filter, row.method, row.mode
        if key not in self._runs:
            mnid: str | Path = SHIPPED.get(row.filter, row.filter)
            if self.trainer and row.filter in NOT_SHIPPED:
                mnid = self.trainer.weights(row.filter)
            recipe = Recipe(
                row.method,
                preset=row.dataset if row.method == "csa" else None,
                mnid=mnid,
                settings={"mode": row.mode} if row.mode else {},
                device=self.device,
            )
            self._runs[key] = cross_validate(
                row.dataset, recipe, data_dir=self.data_dir, workers=self.workers
            )
        return self._runs[key]


def _figure(run: Run, name: str) -> float:
    if name == "minutes":
        return sum(piece.seconds for piece in run.pieces) / 60
    return attrgetter(name if name.startswith(("notes.", "patterns")) else f"metrics.{name}")(run)


def _stored(table: str, row: Row) -> RowResult | None:
    """A table's figures may lie in several files, so that its models can be trained apart."""
    for path in sorted((shipped("checkpoints") / "scores").glob(f"table{table}*.json")):
        for result in msgspec.json.decode(path.read_bytes(), type=Reproduction).results:
            if result.row == row.labels:
                return msgspec.structs.replace(result, source="stored")
    return None
