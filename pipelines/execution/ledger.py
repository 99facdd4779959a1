"""The record, kept beside the results, of which files a batch owns and which are finished."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec

from scoreio.errors import InputError, OutputError
from scoreio.files import write_whole

LEDGER_FILE = ".motivic-batch"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Entry:
    """One input, by its absolute path.

    Its results are called ``name`` with an extension, and ``files`` lists all that it has ever been
    given. The two digests say what the present results were made from, and are empty until then.
    ``digests`` are those of the results, by file. Files in ``unverified`` were written without one,
    so may have been edited unnoticed.
    """

    source: str
    name: str
    files: tuple[str, ...]
    input_digest: str = ""
    settings_digest: str = ""
    summary: dict[str, str | int] = field(default_factory=dict)
    error: str = ""
    assumed: tuple[str, ...] = ()
    digests: dict[str, str] = field(default_factory=dict)
    unverified: tuple[str, ...] = ()


class Ledger:
    """A line of JSON for each entry. Updates are appended, so a kill can cost only the last."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LEDGER_FILE
        self.is_new = not self.path.exists()
        self.has_digests = True
        self.entries = {} if self.is_new else self._read()

    def record(self, entry: Entry) -> None:
        """Update one entry, on disk too."""
        self.entries[entry.source] = entry
        try:
            with self.path.open("ab") as file:
                file.write(_line(asdict(entry)))
        except OSError as error:
            raise OutputError(f"{self.path}: cannot be written: {error.strerror}") from error

    def save(self) -> None:
        """Write the whole file afresh, with one line for each entry."""
        lines = [_line(asdict(self.entries[source])) for source in sorted(self.entries)]
        write_whole(self.path, [_line({"version": FORMAT_VERSION, "digests": True}), *lines])

    def _read(self) -> dict[str, Entry]:
        try:
            header, *lines, _unfinished = self.path.read_bytes().split(b"\n")
            if (version := json.loads(header)["version"]) == FORMAT_VERSION:
                self.has_digests = "digests" in json.loads(header)
                entries = (msgspec.convert(json.loads(line), Entry) for line in lines)
                return {entry.source: entry for entry in entries}
        except (ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
            raise InputError(f"{self.path}: damaged; choose another --out-dir") from error
        raise InputError(f"{self.path}: batch format {version} needs a newer Motivic")


def _line(values: dict[str, object]) -> bytes:
    return json.dumps(values).encode() + b"\n"
