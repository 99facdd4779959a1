"""Reading files within a size limit, and writing them whole or not at all."""

import gzip
import os
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scoreio.errors import InputError, LimitError, OutputError

MEGABYTE = 10**6

_PARTIAL = ".{}.partial"
_TAG_DIGITS = 12


def read_bytes(path: Path, max_bytes: int, way_out: str = "split the piece") -> bytes:
    """The contents of a file, unpacked if its name ends in ``.gz``."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: it is cut short or is not a gzip file ({error})") from error
    except OSError as error:
        raise InputError(f"{path}: {_cause(error)}") from error
    if len(data) > max_bytes:
        raise LimitError(f"{path}: it is past the limit of {max_bytes // MEGABYTE} MB; {way_out}")
    return data


def read_text(path: Path, max_bytes: int, way_out: str = "split the piece") -> str:
    """As `read_bytes`, for UTF-8 text with or without a byte-order mark."""
    text = read_bytes(path, max_bytes, way_out).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: it is not UTF-8 text; save it with the UTF-8 encoding")
    return text


def write_whole(path: str | os.PathLike[str], data: bytes | str | Iterable[bytes]) -> None:
    """Write a file, given whole or in chunks, so that a failure leaves what was there before.

    Missing folders are made.
    """
    if isinstance(data, str):
        data = data.encode(errors="replace")
    chunks = [data] if isinstance(data, bytes) else data
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or device must not be replaced
            with target.open("wb") as file:
                file.writelines(chunks)
        else:
            _replace(Path(os.path.realpath(target)), chunks)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {_cause(error)}") from error


def remove_partial_files(folder: Path) -> None:
    """Delete what a killed `write_whole` has left in a folder that nothing else is writing to."""
    for partial in folder.glob(_PARTIAL.format("[0-9a-f]" * _TAG_DIGITS)):
        partial.unlink(missing_ok=True)


def _replace(target: Path, chunks: Iterable[bytes]) -> None:
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.parent / _PARTIAL.format(uuid.uuid4().hex[:_TAG_DIGITS])
    try:
        with partial.open("xb") as file:
            if target.exists():
                with suppress(OSError):  # some file systems have no permissions to copy
                    partial.chmod(target.stat().st_mode)
            file.writelines(chunks)
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def spreadsheet_text(text: str) -> str:
    """``text`` for a CSV cell, marked so that a spreadsheet will not run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def plain_text(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return cell[1:] if cell[:1] == "'" and spreadsheet_text(cell[1:]) == cell else cell


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
