"""``motivic notes``."""

from pathlib import Path
from typing import Annotated

import typer

from motivic.cli import options


def notes(
    score: Annotated[Path, typer.Argument(help="A MusicXML, kern, MEI, MIDI or CSV file.")],
    mnid: options.Mnid = "none",
    threshold: options.Threshold = None,
    fold: options.Fold = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the filter."),
    ] = None,
    device: options.Device = "cpu",
    repeats: options.Repeats = "written",
    parts: options.Parts = None,
    bars: options.Bars = None,
) -> None:
    """Print a score's notes as CSV; with a note filter, their motif probabilities too."""
    from motivic.tables.terminal import say_assumed
    from pipelines.discovery import Pipeline
    from pipelines.recipe import OF_FILTER, Recipe
    from scoreio.tables.note_csv import write_note_csv

    loaded = options.parse_reading(repeats, parts, bars).read(score)
    given = options.parse_settings(settings)
    changes = {OF_FILTER + key.removeprefix(OF_FILTER): value for key, value in given.items()}
    pipeline = Pipeline.build(
        Recipe("none", mnid=mnid, fold=fold, settings=changes, device=device, threshold=threshold)
    )
    analysis = pipeline(loaded)
    kept = None if analysis.probability is None else pipeline.kept_notes(analysis)
    say_assumed(loaded)
    print(write_note_csv(loaded, analysis.probability, kept), end="")
