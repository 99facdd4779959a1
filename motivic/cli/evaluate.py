"""``motivic evaluate``."""

from pathlib import Path
from typing import Annotated

import typer

from motivic.cli import options


def evaluate(
    truth: Annotated[Path, typer.Argument(help="An annotation, as result JSON or MIREX text.")],
    estimate: Annotated[Path, typer.Argument(help="The result to score, in either format.")],
    as_json: options.Json = False,
) -> None:
    """Score a result against an annotation, with the MIREX metrics."""
    import msgspec

    from motivic import api
    from motivic.tables.metrics import metrics_table
    from motivic.tables.terminal import display

    metrics = api.evaluate(truth, estimate)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(metrics)).decode())
    else:
        display(metrics_table(metrics))
