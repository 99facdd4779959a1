"""Checks on output paths, made before any long work."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from scoreio.errors import OutputError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is one of ``inputs``, under any name, or that cannot be written."""
    protected = {_identity(path) for path in inputs if os.path.exists(path)}  # noqa: PTH110
    tested = set()
    for path in outputs:
        try:
            if path.is_dir():
                raise OutputError(f"{path}: is a folder; give a file's name")
            if path.exists() and _identity(path) in protected:
                raise OutputError(f"{path}: is an input, and would be overwritten")
            folder = next(each for each in Path(os.path.realpath(path)).parents if each.exists())
            if folder not in tested:
                tested.add(folder)
                tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OutputError(f"{path}: cannot be written: {error.strerror}") from error


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
