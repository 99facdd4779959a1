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
        data = data.encode()
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{uuid.uuid4().hex[:12]}.partial"
    try:
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        partial.replace(target)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {_cause(error)}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def spreadsheet_text(text: str) -> str:
    """``text`` for a CSV cell, marked so that a spreadsheet will not run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
