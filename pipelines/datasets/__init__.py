"""Annotated pieces: the published datasets, or a folder of the user's own."""

from pathlib import Path
from pkgutil import resolve_name
from zipfile import BadZipFile

from pipelines.datasets.location import find_data
from pipelines.datasets.piece import Piece
from scoreio.errors import InputError, MotivicError, ParameterError

__all__ = ["DATASETS", "Piece", "find_data", "load_dataset"]

STYLES = ("renaissance", "folk", "orchestra", "pop")
DATASETS = {
    "bps-motif": "pipelines.datasets.bps_motif:load_bps_motif",
    "jku-pdd": "pipelines.datasets.jku_pdd:load_mixed",
    "jku-pdd-poly": "pipelines.datasets.jku_pdd:load_polyphonic",
    "jku-pdd-mono": "pipelines.datasets.jku_pdd:load_monophonic",
    "mozart": "pipelines.datasets.mozart:load_mozart",
    "planted": "pipelines.datasets.planted:load_planted",
    **dict.fromkeys(STYLES, "pipelines.datasets.styles:load_style"),
}


def load_dataset(name_or_folder: str | Path, data_dir: Path | None = None) -> list[Piece]:
    """The pieces of one of `DATASETS`, or of a folder of scores and their annotations."""
    if name_or_folder in DATASETS:
        return _load_published(str(name_or_folder), data_dir)
    if not Path(name_or_folder).is_dir():
        raise ParameterError(
            f"{name_or_folder}: no such dataset; give a folder or one of {', '.join(DATASETS)}"
        )
    from pipelines.datasets.folder import load_folder

    return load_folder(Path(name_or_folder))


def _load_published(name: str, data_dir: Path | None) -> list[Piece]:
    loader = resolve_name(DATASETS[name])
    try:
        return loader(name, data_dir) if name in STYLES else loader(data_dir)
    except MotivicError:
        raise
    except (OSError, EOFError, ValueError, LookupError, BadZipFile) as error:
        raise InputError(
            f"{name}: a file is missing or damaged ({error}); see `motivic data list`"
        ) from error
