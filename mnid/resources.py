"""Finds the configs and checkpoints that ship with Motivic, and the weights of each fold."""

from pathlib import Path
from typing import Literal

FOLD_COUNT = 5


def shipped(folder: Literal["configs", "checkpoints"]) -> Path:
    """The folder, which is inside this package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def paths_by_fold(template: str, fold: int | None) -> dict[int, Path]:
    """``template`` with its "{fold}" filled in, for one fold or for each."""
    folds = range(FOLD_COUNT) if fold is None else [fold]
    return {each: Path(template.replace("{fold}", str(each))) for each in folds}


def fold_path(folder: Path, fold: int | None) -> Path:
    """Where a folder of checkpoints keeps the given fold, or the model of every piece."""
    return folder / ("all.safetensors" if fold is None else f"fold{fold}.safetensors")
