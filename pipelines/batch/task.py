"""What a worker does with one score. It is sent the file's bytes, and sends back the results'."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self

from pipelines import version_of
from pipelines.execution.outputs import joined
from pipelines.inputs import Reading
from scoreio.analysis import Analysis
from scoreio.errors import MotivicError
from scoreio.files import MEGABYTE
from scoreio.score import Score

MAX_FILE_BYTES = 200 * MEGABYTE


@dataclass(frozen=True)
class Task:
    """An input file's contents, or why they could not be read."""

    path: Path
    data: bytes = b""
    error: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Never raises, so that one bad file does not stop the others."""
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                limit = f"{MAX_FILE_BYTES // MEGABYTE} MB"
                return cls(path, error=f"{path}: it is past the limit of {limit}; split the piece")
            return cls(path, path.read_bytes())
        except OSError as error:
            return cls(path, error=f"{path}: {str(error.strerror).lower()}")

    @property
    def digest(self) -> str:
        """The SHA-256 of the contents."""
        return hashlib.sha256(self.data).hexdigest()

    def load(self, reading: Reading) -> Score:
        """Readers need a file, so they get a copy; their messages are made to name the original."""
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, self.path.name)
            copy.write_bytes(self.data)
            try:
                return replace(reading.read(copy), source=self.path)
            except MotivicError as error:
                raise MotivicError(str(error).replace(str(copy), str(self.path))) from error


@dataclass(frozen=True)
class Outcome:
    """A task's result files by extension, summary and reader's assumptions; and what failed."""

    path: Path
    digest: str
    files: dict[str, bytes] = field(default_factory=dict)
    summary: dict[str, str | int] = field(default_factory=dict)
    assumed: tuple[str, ...] = ()
    error: str = ""

    @classmethod
    def failed(cls, task: Task, cause: str) -> Self:
        """Nothing but the cause."""
        return cls(task.path, task.digest, error=f"{task.path}: {cause}")


class Search(Protocol):
    """A picklable job for one score."""

    @property
    def description(self) -> Mapping[str, Any]:
        """All that decides its results, in JSON values."""
        ...

    def __call__(self, score: Score) -> Analysis: ...


@dataclass(frozen=True)
class Batch:
    """What to do with each score. It must be picklable.

    ``prepare`` is called once, where the search is first needed. ``check`` raises if a format
    cannot hold a score's result. It and ``write`` are given one of ``extensions``.
    """

    prepare: Callable[[], Search]
    check: Callable[[Score, str], None]
    write: Callable[[Analysis, str], Iterable[bytes]]
    extensions: tuple[str, ...]
    summarise: Callable[[Analysis], dict[str, str | int]]
    reading: Reading = field(default_factory=Reading)

    @cached_property
    def search(self) -> Search:
        """Once it is made, it is pickled with the batch."""
        return self.prepare()

    def settings_digest(self) -> str:
        """Changes when the same file would give other results."""
        settings = self.search.description
        decisive = [settings, asdict(self.reading), self.extensions, version_of("motivic")]
        return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:16]

    def __call__(self, task: Task) -> Outcome:
        if task.error:
            return Outcome(task.path, task.digest, error=task.error)
        causes: list[str] = []

        @contextmanager
        def attempt() -> Iterator[None]:
            try:
                yield
            except MotivicError as error:
                causes.append(str(error).removeprefix(f"{task.path}: "))
            except Exception as error:  # A fault met in one score must not cost the night's work.
                causes.append(f"{type(error).__name__}: {error}")

        outcome = Outcome(task.path, task.digest)
        with attempt():
            score = task.load(self.reading)
            possible = []
            for extension in self.extensions:
                with attempt():
                    self.check(score, extension)
                    possible.append(extension)
            if possible:
                analysis = self.search(score)
                outcome = replace(outcome, summary=self.summarise(analysis), assumed=score.assumed)
            for extension in possible:
                with attempt():
                    outcome.files[extension] = joined(self.write(analysis, extension))
        return replace(outcome, error=f"{task.path}: {'; '.join(causes)}" if causes else "")
