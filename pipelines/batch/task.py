"""What a worker does with one score. It is sent the file's bytes, and sends back the results'."""

import hashlib
import json
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pipelines.inputs import Reading
from pipelines.outputs import joined
from pipelines.versions import version_of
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


@dataclass(frozen=True)
class Outcome:
    """A task's result files by extension, summary and reader's warnings; or why it failed."""

    path: Path
    digest: str
    files: dict[str, bytes] = field(default_factory=dict)
    summary: dict[str, str | int] = field(default_factory=dict)
    cautions: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class Batch:
    """What to do with each score. It must be picklable.

    ``settings`` says, in JSON values, all that decides the result of ``job``; a score is done again
    when they change. ``write`` is given a result and one of ``extensions``.
    """

    job: Callable[[Score], Analysis]
    settings: Mapping[str, Any]
    write: Callable[[Analysis, str], Iterable[bytes]]
    extensions: tuple[str, ...]
    summarise: Callable[[Analysis], dict[str, str | int]]
    reading: Reading = field(default_factory=Reading)

    def settings_digest(self) -> str:
        """Changes when the same file would give other results."""
        decisive = [self.settings, asdict(self.reading), self.extensions, version_of("motivic")]
        return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:16]

    def __call__(self, task: Task) -> Outcome:
        failed = Outcome(task.path, task.digest, error=task.error)
        if task.error:
            return failed
        try:
            score, cautions = self._load(task)
            analysis = self.job(score)
            files = {each: joined(self.write(analysis, each)) for each in self.extensions}
            return Outcome(task.path, task.digest, files, self.summarise(analysis), cautions)
        except MotivicError as error:
            cause = str(error).removeprefix(f"{task.path}: ")
        except Exception as error:  # A fault met in one score must not cost the night's work.
            cause = f"{type(error).__name__}: {error}"
        return replace(failed, error=f"{task.path}: {cause}")

    def _load(self, task: Task) -> tuple[Score, tuple[str, ...]]:
        """Readers need a file, so they get a copy; their messages are made to name the original."""
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, task.path.name)
            copy.write_bytes(task.data)

            def renamed(message: object) -> str:
                return str(message).replace(str(copy), str(task.path))

            try:
                with warnings.catch_warnings(record=True) as caught:
                    score = replace(self.reading.read(copy), source=task.path)
            except MotivicError as error:
                raise MotivicError(renamed(error)) from error
        return score, tuple(renamed(each.message) for each in caught)
