"""``motivic data fetch`` and ``motivic data list``."""

from typing import Annotated

import typer

from motivic.cli import options
from motivic.tables.terminal import counted, display, plain_table, printable, say

data = typer.Typer(help="Download the published datasets, or check your copy.")


@data.command("fetch")
def fetch_datasets(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME", help="bps-motif, jku-pdd, mozart or pseudo-labels; by default all."
        ),
    ] = None,
    data_dir: options.DataDir = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A server laid out like GitHub's raw files.")
    ] = None,
) -> None:
    """Download what is missing, from pinned commits, checking each file's hash."""
    from pipelines.datasets.downloads import downloads, fetch
    from pipelines.datasets.location import data_root

    root = data_root(data_dir)
    for download in downloads(names or ()):
        fetched = fetch(download, root, mirror)
        say(f"{download.name}: {counted(len(download.files), 'file')} in {root}, {fetched} new")


@data.command("list")
def list_datasets(data_dir: options.DataDir = None) -> None:
    """Say which datasets are present and intact."""
    from pipelines.datasets.downloads import downloads
    from pipelines.datasets.location import data_root

    root = data_root(data_dir)
    rows = []
    for download in downloads():
        faults = {"missing": download.missing(root), "changed": download.changed(root)}
        state = ", ".join(f"{len(files)} {fault}" for fault, files in faults.items() if files)
        rows.append([download.name, str(len(download.files)), state or "complete", download.credit])
    table = plain_table(["Dataset", "Files", "State", "Credit"], rows, numeric=["Files"])
    display(printable(f"In {root}:"), "", table)
