"""Metrics as tables for the terminal."""

from collections.abc import Mapping
from dataclasses import replace

from rich.console import RenderableType

from mnid.metrics import NoteMetrics
from motivic.tables.terminal import counted, plain_table, printable
from pipelines.evaluation.runs import HEADLINE_F1, Run
from rpd.metrics import Metrics, Scores

_SCORES = ("Precision", "Recall", "F1")


def metrics_table(metrics: Metrics | None, notes: NoteMetrics | None = None) -> RenderableType:
    """Precision, recall and F1 of the note filter, the patterns, or both."""
    rows = []
    if notes:
        rows.append(_row(f"Motif notes (accuracy {notes.accuracy:.3f})", notes))
    if metrics:
        rows += [
            _row("Establishment", metrics.establishment),
            _row("Occurrence (0.75)", metrics.occurrence),
            _row("Occurrence (0.5)", metrics.occurrence_50),
            _row("Three-layer", metrics.three_layer),
            _row("Standard", metrics.standard),
            ["First five: three-layer", f"{metrics.first_five_precision:.3f}"],
            ["First five: establishment", "", f"{metrics.first_five_target_proportion:.3f}"],
        ]
    return plain_table(["", *_SCORES], rows, numeric=_SCORES)


def run_tables(run: Run, per_piece: bool) -> list[RenderableType]:
    """A run's averages, then F1 for each piece if that is wanted, or else for each fold."""
    discovered = run.settings["method"] != "none"
    title = f"{', '.join([run.dataset, *run.variants])}: {run.recipe_name}"
    title += f", {counted(len(run.pieces), 'piece')}"
    title += f", mean of {counted(len(run.seeds), 'seed')}" if run.seeds else ""
    title += f", {run.patterns:,.1f} patterns a piece" if discovered else ""
    tables = [printable(title), "", metrics_table(run.metrics if discovered else None, run.notes)]
    parts = {f"Fold {fold}": part for fold, part in run.folds.items()}
    if per_piece:
        parts = {piece.name: replace(run, pieces=(piece,)) for piece in run.pieces}
    if per_piece or len(parts) > 1:
        tables += ["", _f1_table(parts, discovered, decimals=0 if per_piece else 1)]
    if seeds := {f"Seed {seed}": each for seed, each in run.seeds.items()}:
        tables += ["", _f1_table(seeds, discovered, decimals=1)]
    return tables


def _f1_table(parts: Mapping[str, Run], discovered: bool, decimals: int) -> RenderableType:
    names = list(HEADLINE_F1)[: None if discovered else 1]
    headings = [HEADLINE_F1[name] for name in names] + ["Patterns"] * discovered
    rows = (
        [label, *(f"{part.f1(name):.3f}" for name in names)]
        + [f"{part.patterns:,.{decimals}f}"] * discovered
        for label, part in parts.items()
    )
    return plain_table(["F1", *headings], rows, numeric=headings)


def _row(name: str, scores: Scores | NoteMetrics) -> list[str]:
    return [name, *(f"{value:.3f}" for value in (scores.precision, scores.recall, scores.f1))]
