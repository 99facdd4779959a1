"""``motivic compare``."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN",
            help="Folders from crossval --out-dir. Seeds are pooled. The first is the baseline.",
        ),
    ],
    style: Annotated[
        Literal["table", "csv", "latex"], typer.Option("--format", help="How to print.")
    ] = "table",
) -> None:
    """Set cross-validation runs side by side, with intervals and paired tests."""
    from motivic.tables.comparison import comparison_csv, comparison_latex, comparison_tables
    from motivic.tables.terminal import display
    from pipelines.evaluation.comparison import compare_runs

    compared = compare_runs(runs)
    if style == "table":
        display(*comparison_tables(compared))
    else:
        print((comparison_csv if style == "csv" else comparison_latex)(compared), end="")
