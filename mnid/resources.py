"""Finds the configs and checkpoints that ship with Motivic."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["configs", "checkpoints"]) -> Path:
    """The folder, which is inside this package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
