"""The folder in which a cross-validation run keeps its figures and predictions."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pipelines.evaluation.runs import RUN_FILE, Run, load_run
from pipelines.execution.outputs import check_outputs, check_unclaimed
from scoreio.errors import OutputError
from scoreio.files import write_whole

PATTERNS_FILE, NOTES_FILE = "patterns/{}.json", "notes/{}.csv"

_STAGE = ".motivic-unfinished"


class RunFolder:
    """Predictions wait in a hidden folder, so a run that stops early leaves the last one whole."""

    def __init__(self, path: Path, run: Run, names: Sequence[str], inputs: Iterable[Path]) -> None:
        """Refuse a folder in which ``run``, on the pieces called ``names``, would destroy work."""
        self._path, self._stage = path, path / _STAGE
        files = [path / file for file in _files_of(names)]
        check_outputs([path / RUN_FILE, *files], inputs)
        self._earlier_files = {path / file for file in _files_of(self._earlier_pieces(run))}
        check_unclaimed((file for file in files if file not in self._earlier_files), "run")

    def __enter__(self) -> Self:
        self._clear_stage()
        return self

    def __exit__(self, *_: object) -> None:
        self._clear_stage()

    def keep(self, files: Mapping[str, bytes]) -> None:
        """Hold one piece's files until `finish`."""
        for name, data in files.items():
            write_whole(self._stage / name, data)

    def finish(self, run: Run) -> None:
        """Put the whole run in the place of any earlier one."""
        self.keep({RUN_FILE: run.to_json()})
        for file in self._earlier_files:
            file.unlink(missing_ok=True)
        for name in [RUN_FILE, *_files_of(piece.name for piece in run.pieces)]:
            if (self._stage / name).exists():
                (self._path / name).parent.mkdir(exist_ok=True)
                (self._stage / name).replace(self._path / name)

    def _earlier_pieces(self, run: Run) -> list[str]:
        if not (self._path / RUN_FILE).exists():
            return []
        old = load_run(self._path)
        if (old.dataset, old.variants, old.settings) != (run.dataset, run.variants, run.settings):
            raise OutputError(
                f"{self._path}: holds a run with other settings; "
                "remove it or choose another --out-dir"
            )
        return [Path(piece.name).name for piece in old.pieces]

    def _clear_stage(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._stage)


def _files_of(names: Iterable[str]) -> list[str]:
    return [pattern.format(name) for name in names for pattern in (PATTERNS_FILE, NOTES_FILE)]
