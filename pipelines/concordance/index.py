"""The index: one SQLite file in the user's cache, with a record of each score that was searched.

A record is named after all that decides it, and never changes. So processes can only add the same
thing twice, and a kill loses only the files that were under way.
"""

import hashlib
import os
import sqlite3
import time
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from platformdirs import user_cache_path

from pipelines.concordance.record import Recorded, make_record, maker, unpacked
from pipelines.execution.progress import track
from pipelines.execution.workers import Workers
from pipelines.execution.written import digest_of
from pipelines.inputs import Reading
from rpd.index.chance import Chance
from rpd.index.sketch import PLACE, Sketch
from scoreio.arrays import Ints, offsets_of
from scoreio.errors import OutputError
from scoreio.score import Score

Result = TypeVar("Result")

MAX_BYTES = 2 * 10**9
MAX_IDLE_DAYS = 90

_TABLES = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (
    path BLOB, reading TEXT, stamp TEXT, key TEXT, error TEXT, bytes INT, day INT,
    PRIMARY KEY (path, reading));
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, error TEXT, bytes INT,
    counts BLOB, notes BLOB, links BLOB, places BLOB, score BLOB);
"""
_WAIT_SECONDS = 60
_BLOCK_BYTES = 2**20
# A file may change again within one tick of its clock, and keep its times.
_SETTLED_NANOSECONDS = 3 * 10**9


def index_path() -> Path:
    """A change to the tables needs a new name."""
    folder = os.environ.get("MOTIVIC_INDEX") or user_cache_path("motivic", appauthor=False)
    return Path(folder, "index-1.sqlite")


class CorpusIndex:
    """The records of some ``paths``. ``failures`` names the files that could not be read."""

    def __init__(
        self,
        database: sqlite3.Connection,
        paths: Sequence[Path],
        reading: Reading,
        workers: Workers,
    ) -> None:
        self._database, self._reading = database, reading
        self._day = int(time.time() // 86_400)
        self._keys: dict[Path, str] = {}
        self._errors: dict[Path, str] = {}
        database.executescript(_TABLES)
        self._update(paths, workers)
        self.paths = [path for path in paths if path not in self._errors]
        self.failures = [f"{path}: {self._errors[path]}" for path in paths if path in self._errors]

    def chance(self) -> Chance:
        return Chance.of(self._read(piece, "counts")[0] for piece in range(len(self.paths)))

    def sketches(self) -> Iterator[Sketch]:
        """Of all the scores in order, a few at a time."""
        return (Sketch.joined(*block) for block in self._blocks("notes, links"))

    def lines(self) -> Iterator[tuple[np.ndarray, Ints]]:
        """The same for their places, with the offset of each score."""
        for (block,) in self._blocks("places"):
            offsets = offsets_of([len(each) // PLACE.itemsize for each in block])
            yield np.frombuffer(b"".join(block), PLACE), offsets

    def load(self, piece: int) -> tuple[Score, Sketch, np.ndarray]:
        notes, links, places, score = self._read(piece, "notes, links, places, score")
        sketch = Sketch.joined([notes], [links])
        return unpacked(score, self.paths[piece]), sketch, np.frombuffer(places, PLACE)

    def _blocks(self, columns: str) -> Iterator[list[Sequence[bytes]]]:
        block, size = [], 0
        for piece in range(len(self.paths)):
            block.append(self._read(piece, columns))
            size += len(block[-1][0])
            if size > _BLOCK_BYTES or piece == len(self.paths) - 1:
                yield [*zip(*block, strict=True)]
                block, size = [], 0

    def _read(self, piece: int, columns: str) -> list[bytes]:
        key = self._keys[self.paths[piece]]
        row = self._database.execute(
            f"SELECT {columns} FROM records WHERE key = ?", [key]
        ).fetchone()
        if row is None:
            raise sqlite3.OperationalError("another process dropped a record")
        return [*map(_unsealed, row)]

    def _update(self, paths: Sequence[Path], workers: Workers) -> None:
        database, reading = self._database, ascii(self._reading)
        stamps, rows = {}, []
        known = {
            path: rest
            for path, *rest in database.execute(
                "SELECT path, stamp, key, files.error, files.bytes, day FROM files "
                "JOIN records USING (key) WHERE reading = ?",
                [reading],
            )
        }
        for path in paths:
            stamp, (old, key, error, size, day) = _stamp(path), known.get(_name(path), [None] * 5)
            if not stamp or stamp != old:
                with suppress(OSError):  # the reader will say what is wrong
                    key = None
                    key = self._key(path, digest_of(path))
                query = "SELECT error, bytes FROM records WHERE key = ?"
                if not (found := database.execute(query, [key]).fetchone()):
                    stamps[path] = stamp
                    continue
                (error, size), day = found, None
            self._accept(path, key, error)
            if day != self._day:
                rows.append((_name(path), reading, stamp, key, error, size, self._day))
        if rows:
            with database:
                database.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        if stamps:
            self._build(stamps, workers)
        if rows or stamps:
            self._prune()

    def _build(self, stamps: dict[Path, str], workers: Workers) -> None:
        from pipelines.batch.task import Task

        job, reading = partial(make_record, self._reading), ascii(self._reading)
        made = workers.map(job, map(Task.read, stamps), Recorded.lost)
        for path, digest, record, lasts in track(made, len(stamps), "Indexing"):
            key, blobs = self._key(path, digest), [_sealed(each) for each in record[1:]]
            self._accept(path, key, record.error)
            if lasts:
                shared = key, record.error, sum(map(len, blobs))
                with self._database as database:
                    database.execute(
                        "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                        (*shared, *blobs),
                    )
                    database.execute(
                        "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
                        (_name(path), reading, stamps[path], *shared, self._day),
                    )

    def _accept(self, path: Path, key: str, error: str) -> None:
        self._keys[path] = key
        if error:
            self._errors[path] = error

    def _key(self, path: Path, digest: str) -> str:
        decisive = ascii((maker(), self._reading, path.name, digest))
        return hashlib.sha256(decisive.encode()).hexdigest()[:32]

    def _prune(self) -> None:
        """Forget files that are gone or long unused, and then the stalest past `MAX_BYTES`."""
        database, dropped, total = self._database, [], 0
        in_use = set(self._keys.values())
        query = "SELECT path, reading, key, bytes, day FROM files ORDER BY day DESC, rowid DESC"
        files = database.execute(query).fetchall()
        for path, reading, key, size, day in sorted(files, key=lambda row: row[2] not in in_use):
            is_stale = total + size > MAX_BYTES or self._day - day > MAX_IDLE_DAYS
            if (is_stale and key not in in_use) or not os.path.exists(path):  # noqa: PTH110
                dropped.append((path, reading))
            else:
                total += size
        with database:
            database.executemany("DELETE FROM files WHERE path = ? AND reading = ?", dropped)
            database.execute("DELETE FROM records WHERE key NOT IN (SELECT key FROM files)")


def with_index(
    paths: Sequence[Path], reading: Reading, workers: Workers, work: Callable[[CorpusIndex], Result]
) -> Result:
    """Bring the index up to date, and do the ``work``.

    A damaged index is made anew. If the cache cannot be used, a temporary file stands in for it.
    """

    def attempt(file: Path | str) -> Result:
        with closing(sqlite3.connect(file, _WAIT_SECONDS, isolation_level="IMMEDIATE")) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            return work(CorpusIndex(database, paths, reading, workers))

    path = index_path()
    for _ in range(2):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            return attempt(path)
        except (sqlite3.DatabaseError, OSError) as error:
            cause = getattr(error, "strerror", error)
            if _is_damage(error):
                with suppress(OSError):
                    path.unlink()
    warnings.warn(f"{path}: {cause}; indexing for this search alone", stacklevel=1)
    try:
        return attempt("")
    except sqlite3.DatabaseError as error:
        raise OutputError(f"a temporary index cannot be written: {error}") from error


def _is_damage(error: Exception) -> bool:
    """Unlike a lock, a full disk or a file that may not be written."""
    wrong_tables = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    return wrong_tables or type(error) is sqlite3.DatabaseError


def _name(path: Path) -> bytes:
    return os.fsencode(path.absolute())


def _stamp(path: Path) -> str:
    """Stays the same only if the file and Motivic do. It is empty if that cannot be told."""
    try:
        status = path.stat()
    except OSError:
        return ""
    times = status.st_mtime_ns, status.st_ctime_ns
    if time.time_ns() - max(times) < _SETTLED_NANOSECONDS:
        return ""
    return f"{maker()} {status.st_ino} {status.st_size} {times}"


def _sealed(data: bytes) -> bytes:
    """SQLite does not notice damage within a value, and kernels trust what they are given."""
    return data + zlib.crc32(data).to_bytes(4)


def _unsealed(data: bytes) -> bytes:
    if not isinstance(data, bytes) or zlib.crc32(body := data[:-4]).to_bytes(4) != data[-4:]:
        raise sqlite3.DatabaseError("a record is damaged")
    return body
