"""``motivic train``."""

import signal
import sys
from typing import Annotated

from typer import Argument, Option

from motivic.cli import options
from motivic.tables.terminal import say


def train(
    config: Annotated[str, Argument(help="A YAML file, or a shipped config's name, such as cnn.")],
    fold: Annotated[int | None, Option(metavar="K", help="Train this fold (0-4) alone.")] = None,
    seeds: Annotated[
        int | None, Option(metavar="N", help="Train N times, into the folders seed0, seed1...")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a key, as in fit.epochs=5."),
    ] = None,
    data_dir: options.DataDir = None,
) -> None:
    """Train the models of a config. Run it again to resume; finished steps are skipped."""
    from pipelines.training.config import load_procedure, run_training

    location = {"data_dir": data_dir} if data_dir else {}
    # Unlike sudden death, an exception leaves no half-written file.
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        procedure = load_procedure(config, options.parse_settings(settings) | location)
        run_training(procedure, fold, seeds)
    except (KeyboardInterrupt, SystemExit):
        say("training was stopped; run the same command again to resume")
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)
