"""``motivic discover``."""

from typing import Annotated

import typer

from motivic.cli import options


def discover(
    scores: options.Scores,
    together: Annotated[
        bool,
        typer.Option(
            "--together",
            help="Find the motifs that the scores share; -o takes .html, .json or .csv.",
            rich_help_panel="Search",
        ),
    ] = False,
    method: options.Method = None,
    preset: options.Preset = None,
    mnid: options.Mnid = None,
    threshold: options.Threshold = None,
    fold: options.Fold = None,
    level: options.Level = "motif",
    top: options.Top = None,
    tolerance: options.Tolerance = None,
    settings: options.Set = None,
    device: options.Device = "cpu",
    repeats: options.Repeats = "written",
    parts: options.Parts = None,
    bars: options.Bars = None,
    outputs: options.Outputs = None,
    out_dir: options.OutDir = None,
    formats: options.Formats = None,
    force: options.Force = False,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the motifs in a score, in each of many, or that several share."""
    from motivic.cli.delivery import Delivery
    from pipelines.discovery import Pipeline
    from pipelines.execution.workers import Workers
    from pipelines.recipe import Recipe, parse_levels
    from pipelines.registry import stored_probability_files

    changes = options.parse_settings(settings)
    recipe = Recipe(
        method, preset, mnid, fold, parse_levels(level), top, changes, device, tolerance, threshold
    )
    delivery = Delivery(
        scores,
        options.parse_reading(repeats, parts, bars),
        outputs or (),
        out_dir,
        options.listed(formats),
        Workers(jobs, scheduler),
        other_inputs=stored_probability_files(mnid, fold),
        overwrite=force,
    )
    delivery.workers.check_device(device)
    if together:
        from motivic.cli.together import run_together

        succeeded = run_together(delivery, recipe)
    else:
        succeeded = delivery.run(lambda: Pipeline.build(recipe))
    if not succeeded:
        raise typer.Exit(1)
