"""Keeps a cross-validation run from replacing predictions that someone has edited."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipelines.evaluation.run_folder import NOTES_FILE, PATTERNS_FILE
from pipelines.evaluation.runs import RUN_FILE, load_run
from pipelines.execution.batch.folder import locked
from pipelines.execution.written import check_replaceable, digest_of, written_beside


@contextmanager
def guarding_run(folder: Path, overwrite: bool) -> Iterator[None]:
    """Check the files of the run that is in ``folder``, and record those of the next."""
    with locked(folder):
        check_replaceable(() if overwrite else _files_of_run(folder))
        yield
        for path in _files_of_run(folder):
            written_beside(path).add(digest_of(path))


def _files_of_run(folder: Path) -> list[Path]:
    if not (folder / RUN_FILE).exists():
        return []
    pieces = [Path(piece.name).name for piece in load_run(folder).pieces]
    names = [pattern.format(piece) for piece in pieces for pattern in (PATTERNS_FILE, NOTES_FILE)]
    return [path for name in (RUN_FILE, *names) if (path := folder / name).is_file()]
