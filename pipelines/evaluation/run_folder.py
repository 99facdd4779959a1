"""The folder in which a cross-validation run keeps its figures and predictions."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pipelines.evaluation.runs import RUN_FILE, Run, load_run, saved_seeds
from pipelines.execution.outputs import check_outputs, check_unclaimed, locked
from pipelines.execution.written import check_replaceable, digest_of, written_beside
from scoreio.errors import OutputError
from scoreio.files import write_whole

PATTERNS_FILE, NOTES_FILE = "patterns/{}.json", "notes/{}.csv"

_STAGE = ".motivic-unfinished"


@dataclass
class RunFolder:
    """Predictions wait in a hidden folder, so a run that stops early leaves the last one whole.

    ``names`` are those of the run's pieces. An earlier run's files that someone has edited are
    replaced only with ``overwrite``; ``inputs`` and other people's files never are.
    """

    path: Path
    run: Run
    names: Sequence[str]
    inputs: Sequence[Path]
    overwrite: bool

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """Hold the folder, unless the run would destroy work there."""
        check_outputs([self.path / name for name in _files_of(self.names)], self.inputs)
        with locked(self.path):
            self._earlier_files = {self.path / name for name in self._earlier_names()}
            self._check_nothing_is_lost()
            shutil.rmtree(self.path / _STAGE, ignore_errors=True)
            try:
                yield self
            finally:
                shutil.rmtree(self.path / _STAGE, ignore_errors=True)

    def keep(self, files: Mapping[str, bytes]) -> None:
        """Hold one piece's files until `finish`."""
        for name, data in files.items():
            write_whole(self.path / _STAGE / name, data)

    def finish(self, run: Run) -> None:
        """Put the whole run in the place of any earlier one."""
        self.keep({RUN_FILE: run.to_json()})
        self._check_nothing_is_lost()  # someone may have saved a file while the run went on
        for file in self._earlier_files:
            file.unlink(missing_ok=True)
        for name in _files_of(self.names):
            if (staged := self.path / _STAGE / name).exists():
                (file := self.path / name).parent.mkdir(exist_ok=True)
                staged.replace(file)
                written_beside(file).add(digest_of(file))

    def _check_nothing_is_lost(self) -> None:
        check_replaceable(() if self.overwrite else sorted(self._earlier_files))
        files = (self.path / name for name in _files_of(self.names))
        check_unclaimed((file for file in files if file not in self._earlier_files), "run")

    def _earlier_names(self) -> list[str]:
        if saved_seeds(self.path):
            raise OutputError(f"{self.path}: holds the runs of seeds; choose another --out-dir")
        if not (self.path / RUN_FILE).exists():
            return []
        old, run = load_run(self.path), self.run
        if (old.dataset, old.variants, old.settings) != (run.dataset, run.variants, run.settings):
            raise OutputError(
                f"{self.path}: holds a run with other settings; "
                "remove it or choose another --out-dir"
            )
        return _files_of(Path(piece.name).name for piece in old.pieces)


def _files_of(names: Iterable[str]) -> list[str]:
    patterns = PATTERNS_FILE, NOTES_FILE
    return [RUN_FILE, *(pattern.format(name) for name in names for pattern in patterns)]
