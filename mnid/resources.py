"""Finds the configs and checkpoints that ship with Motivic, and the weights of each fold."""

import re
from pathlib import Path
from typing import Literal

FOLD_COUNT = 5
SEED = "{seed}"


def shipped(folder: Literal["configs", "checkpoints"]) -> Path:
    """The folder, which is inside this package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def paths_by_fold(template: str, fold: int | None) -> dict[int, Path]:
    """``template`` with its "{fold}" filled in, for one fold or for each."""
    folds = range(FOLD_COUNT) if fold is None else [fold]
    return {each: Path(template.replace("{fold}", str(each))) for each in folds}


def seed_folder(folder: Path, seed: int) -> Path:
    """Where a training or a cross-validation with several seeds keeps one of them."""
    return folder / f"seed{seed}"


def seeds_in(template: str) -> list[int]:
    """The numbers for which the path exists, as far as the part of it that holds `SEED`."""
    parts = Path(template.replace("{fold}", "0")).parts
    at = next(at for at, part in enumerate(parts) if SEED in part)
    name = re.escape(parts[at]).replace(re.escape(SEED), r"(0|[1-9]\d*)")
    found = (re.fullmatch(name, path.name) for path in Path(*parts[:at]).glob("*"))
    return sorted(int(each[1]) for each in found if each)


def fold_path(folder: Path, fold: int | None) -> Path:
    """Where a folder of checkpoints keeps the given fold, or the model of every piece."""
    return folder / ("all.safetensors" if fold is None else f"fold{fold}.safetensors")
