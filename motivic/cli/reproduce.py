"""``motivic reproduce``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motivic.cli import options


def reproduce(
    table: Annotated[
        str, Argument(help="2, 3, 4, 5 or 6, from Wang, Kuo and Su (2025); or meredith.")
    ],
    only: Annotated[
        list[str] | None,
        Option(metavar="LABELS", help="Only the rows with all of these labels: cnn-mi,csa."),
    ] = None,
    train: Annotated[
        bool, Option("--train", help="Train the filters that are not shipped, and measure them.")
    ] = False,
    runs: Annotated[Path, Option(metavar="DIR", help="Where --train keeps them.")] = Path("runs"),
    as_json: options.Json = False,
    device: options.Device = "cpu",
    data_dir: options.DataDir = None,
    jobs: options.Jobs = 1,
) -> None:
    """Measure a published table, and print our figures beside the paper's."""
    import msgspec

    from motivic.tables.reproduction import reproduction_tables
    from motivic.tables.terminal import display
    from pipelines.evaluation.reproduce.results import Reproducer
    from pipelines.evaluation.reproduce.weights import Trainer
    from pipelines.execution.workers import Workers

    reproducer = Reproducer(
        Trainer(runs, data_dir, device) if train else None, data_dir, device, Workers(jobs)
    )
    reproduction = reproducer.reproduce(table, options.listed(only))
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(reproduction)).decode())
    else:
        display(*reproduction_tables(reproduction))
