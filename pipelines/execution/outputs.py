"""Checks on outputs: their paths before any long work, one run to a folder, and their size."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scoreio.errors import LimitError, OutputError
from scoreio.files import MEGABYTE

LOCK_FILE = ".motivic-lock"
MAX_SENT_BYTES = 500 * MEGABYTE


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
            if path.exists() and not path.is_file():  # a pipe or device is written in place
                continue
            folder = next(each for each in Path(os.path.realpath(path)).parents if each.exists())
            if folder not in tested:
                tested.add(folder)
                tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OutputError(f"{path}: cannot be written: {error.strerror}") from error


def check_unclaimed(outputs: Iterable[Path], writer: str) -> None:
    """Refuse an output that exists, given those that no earlier ``writer`` has a record of."""
    for path in outputs:
        if path.exists():
            raise OutputError(
                f"{path}: is in the way, and no {writer} wrote it; "
                "move it or choose another --out-dir"
            )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Refuse a folder that is in use. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OutputError(
            f"{folder}: another run is writing here; wait for it or choose another --out-dir"
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK_FILE).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):  # it stays if anything was written
                folder.rmdir()


def joined(chunks: Iterable[bytes]) -> bytes:
    """A result file in memory, for a worker to send back."""
    whole = io.BytesIO()
    for chunk in chunks:
        whole.write(chunk)
        if whole.tell() > MAX_SENT_BYTES:
            raise LimitError(
                f"its result is past the limit of {MAX_SENT_BYTES // MEGABYTE} MB for --out-dir; "
                "keep fewer patterns with --top, or use discover -o"
            )
    return whole.getvalue()


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
