"""``motivic crossval``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from motivic.cli import options


def crossval(
    dataset: Annotated[
        str,
        Option(
            metavar="NAME",
            help="bps-motif, jku-pdd, jku-pdd-poly, jku-pdd-mono, mozart, or a folder of "
            "annotated scores.",
        ),
    ] = "bps-motif",
    method: options.Method = None,
    preset: options.Preset = None,
    mnid: options.Mnid = None,
    threshold: options.Threshold = None,
    fold: Annotated[int | None, Option(metavar="K", help="Test this fold (0-4) alone.")] = None,
    level: options.Level = "motif",
    top: options.Top = None,
    settings: options.Set = None,
    device: options.Device = "cpu",
    bare: Annotated[bool, Option("--bare", help="Give only onset, pitch and duration.")] = False,
    without_repeats: Annotated[
        bool, Option("--without-repeats", help="Cut the repeats that are written out.")
    ] = False,
    top_line: Annotated[
        bool, Option("--top-line", help="Score sections as their top line, for melodic labels.")
    ] = False,
    per_piece: Annotated[bool, Option("--pieces", help="Print each piece's F1 too.")] = False,
    as_json: options.Json = False,
    out_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the figures and predictions, for compare.")
    ] = None,
    force: options.Force = False,
    data_dir: options.DataDir = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Score a note filter and a method on a dataset. With --method none, the filter alone."""
    from motivic import api
    from motivic.tables.metrics import run_tables
    from motivic.tables.terminal import display

    run = api.crossval(
        dataset,
        method,
        preset=preset,
        mnid=mnid,
        threshold=threshold,
        fold=fold,
        level=level,
        top=top,
        settings=options.parse_settings(settings),
        device=device,
        variants=["bare"] * bare + ["without-repeats"] * without_repeats + ["top-line"] * top_line,
        data_dir=data_dir,
        out_dir=out_dir,
        overwrite=force,
        jobs=jobs,
        scheduler=scheduler,
    )
    if as_json:
        print(run.to_json().decode(), end="")
    else:
        display(*run_tables(run, per_piece))
