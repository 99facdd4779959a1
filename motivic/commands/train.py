"""``motivic train``."""

from pathlib import Path
from typing import Annotated

import typer


def train(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped config such as cnn.")],
    fold: Annotated[int | None, typer.Option(min=0, help="Train this fold alone.")] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in fit.epochs=5."),
    ] = None,
    data_dir: Annotated[Path | None, typer.Option(help="Where the datasets are.")] = None,
) -> None:
    """Train the models of a config. Run it again to resume; finished steps are skipped."""
    import json

    from pipelines.training.config import load_procedure

    location = [f"data_dir={json.dumps(str(data_dir), ensure_ascii=False)}"] if data_dir else []
    load_procedure(config, [*(overrides or ()), *location]).run(fold)
