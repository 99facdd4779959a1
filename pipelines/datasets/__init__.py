"""Annotated pieces: the published datasets, or a folder of the user's own."""

from pathlib import Path

from pipelines.datasets.location import find_data
from pipelines.datasets.piece import Piece

__all__ = ["Piece", "find_data", "load_dataset"]


def load_dataset(name_or_folder: str | Path, data_dir: Path | None = None) -> list[Piece]:
    """The pieces of a named dataset."""
    from pipelines.datasets.bps_motif import load_bps_motif

    return load_bps_motif(data_dir)
