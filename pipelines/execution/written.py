"""Tells the files that Motivic wrote, and nobody has changed since, from people's work."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scoreio.errors import OutputError
from scoreio.files import write_whole

RECORD_FILE = ".motivic-written"

_HEADER = b"motivic-written-1"
_BLANK_BYTES = 16  # an editor leaves a line end in a file that is emptied


def digest_of(path: Path) -> str:
    """The SHA-256 of a file; nothing if it is missing, or is a pipe or device."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def holds_nothing(path: Path) -> bool:
    """Whether a file is missing or blank, or is a pipe or device."""
    if not path.is_file():
        return True
    return path.stat().st_size <= _BLANK_BYTES and not path.read_bytes().strip()


class Written:
    """The digests of what Motivic has written into a folder, kept in a hidden file there.

    Beside the outputs, the record serves every format without changing a byte of it, moves with
    the folder, and needs no home or cache. If it is lost, files are only protected too well.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / RECORD_FILE
        self._digests = self._read()

    def __contains__(self, path: Path) -> bool:
        return bool(self._digests) and digest_of(path).encode() in self._digests

    def may_replace(self, path: Path) -> bool:
        """Whether no person's work would be lost."""
        return holds_nothing(path) or path in self

    def write(self, path: Path, chunks: Iterable[bytes]) -> str:
        """Write a file whole and record it. Returns its digest."""
        digest = hashlib.sha256()

        def hashed() -> Iterator[bytes]:
            for chunk in chunks:
                digest.update(chunk)
                yield chunk

        write_whole(path, hashed())
        if path.is_file():
            self.add(digest.hexdigest())
        return digest.hexdigest()

    def add(self, digest: str) -> None:
        """Append, so that commands which write into one folder at once need no lock."""
        if digest.encode() in self._digests or self._path.is_symlink():
            return
        with suppress(OSError), self._path.open("ab") as file:
            file.write(_HEADER * (not file.tell()) + b"\n" + digest.encode())
        self._digests.add(digest.encode())

    def sort(self) -> None:
        """Make the record the same in whatever order the files were written."""
        if not self._path.is_symlink():
            write_whole(self._path, b"\n".join([_HEADER, *sorted(self._read())]))

    def _read(self) -> set[bytes]:
        try:
            return set(self._path.read_bytes().split()) - {_HEADER}
        except OSError:
            return set()


def written_beside(path: Path) -> Written:
    """The record of the folder in which a file really lies."""
    return Written(Path(os.path.realpath(path)).parent)


def check_replaceable(paths: Iterable[Path]) -> None:
    """Refuse an output that may hold a person's work."""
    for path in paths:
        if not written_beside(path).may_replace(path):
            raise OutputError(
                f"{path}: would be overwritten, and was edited or is not on record as Motivic's "
                "output; choose another name, or replace it with --force (overwrite=True)"
            )
