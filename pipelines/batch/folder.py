"""The folder of a batch: no person's work in it is replaced."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pipelines.execution.ledger import Entry, Ledger
from pipelines.execution.written import Written, digest_of, holds_nothing
from scoreio.files import write_whole

SUMMARY_FILE = "summary.csv"
INDEX_FILE = "index.html"
EARLIER_FOLDER = ".motivic-earlier"


class ResultFolder:
    """Writes results, but leaves the edited ones unless ``overwrite`` is set."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path, self.overwrite = path, overwrite
        self.ledger, self.written = Ledger(path), Written(path)
        self.copied = 0

    def is_protected(self, name: str) -> bool:
        """Whether a file holds a person's work, and has to stay."""
        return not (self.overwrite or self.written.may_replace(self.path / name))

    def is_intact(self, entry: Entry, name: str) -> bool:
        """Whether a file is the result that was last made for ``entry``."""
        return entry.digests.get(name) == digest_of(self.path / name)

    def put(self, name: str, data: bytes, unverified: Iterable[str] = ()) -> str:
        """Write a file unless it is protected. Returns the digest of ``data``."""
        path, digest = self.path / name, hashlib.sha256(data).hexdigest()
        if digest_of(path) == digest:
            self.written.add(digest)
        elif not self.is_protected(name):
            if name in unverified:
                self._keep_copy(name)
            self.written.write(path, [data])
        return digest

    def adopt_unrecorded(self) -> None:
        """Take over from a ledger that has no digests.

        A result that is newer than the ledger was edited. An older one probably was not, but is
        copied aside before it is replaced.
        """
        if self.ledger.has_digests:
            return
        last_run = self.ledger.path.stat().st_mtime
        for source, entry in self.ledger.entries.items():
            digests = {
                name: digest_of(path)
                for name in entry.files
                if not holds_nothing(path := self.path / name) and path.stat().st_mtime <= last_run
            }
            for digest in digests.values():
                self.written.add(digest)
            self.ledger.entries[source] = replace(entry, digests=digests, unverified=(*digests,))
        for name in (SUMMARY_FILE, INDEX_FILE):  # written after the ledger, so times say nothing
            if self._keep_copy(name):
                self.written.add(digest_of(self.path / name))

    def _keep_copy(self, name: str) -> bool:
        if holds_nothing(self.path / name):
            return False
        write_whole(self.path / EARLIER_FOLDER / name, (self.path / name).read_bytes())
        self.copied += 1
        return True
