"""Finding and reading the scores that the user names."""

import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pipelines.execution.ledger import Ledger
from pipelines.execution.written import Written
from scoreio.errors import InputError, ParameterError
from scoreio.load import SCORE_EXTENSIONS, export_advice, load_score
from scoreio.results.result_csv import HEADER
from scoreio.score import Score
from scoreio.selection import bar_ranges, select
from scoreio.tables.columns import match_headings

Repeats = Literal["written", "expand"]

_CATALOGUE_HEADINGS = {"file", "filename", "path", "piece", "score"}
_RESULT_HEADINGS = HEADER.split(",")[:3]


@dataclass(frozen=True)
class Reading:
    """How a score is read, and how much of it. ``bars`` is like "1-8,17"."""

    repeats: Repeats = "written"
    parts: tuple[str | int, ...] = ()
    bars: str | None = None

    def __post_init__(self) -> None:
        if self.repeats not in get_args(Repeats):
            raise ParameterError(f"repeats must be written or expand, not {self.repeats!r}")
        if self.bars:
            bar_ranges(self.bars)  # A batch should say what is wrong once, not for every score.

    def read(self, path: Path) -> Score:
        """The chosen parts and bars of a file."""
        return self.narrow(load_score(path, repeats=self.repeats))

    def narrow(self, score: Score) -> Score:
        """The chosen parts and bars of a score that is already loaded."""
        return select(score, self.parts, self.bars)


def scores_in(folder: Path) -> list[Path]:
    """The scores at any depth under ``folder``, in order, without hidden files and results."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if (path.name.lower().endswith(SCORE_EXTENSIONS) or export_advice(path))
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
        and not _is_catalogue(path)
    )
    found = [path for path in files if not export_advice(path)]
    result_test = cache(_result_test)
    scores = [path for path in found if not result_test(path.parent)(path)]
    exported = {path.with_suffix("") for path in scores}
    unread = [p for p in files if export_advice(p) and p.with_suffix("") not in exported]
    if unread and not scores:
        raise InputError(f"{unread[0]}: {export_advice(unread[0])}")
    if unread:
        passed_over = f"passed over ({len(unread)} in all)"
        warnings.warn(f"{unread[0]}: {passed_over}: {export_advice(unread[0])}", stacklevel=1)
    if found and not scores:
        raise InputError(f"{folder}: holds Motivic's results, but no scores")
    if not found:
        raise InputError(f"{folder}: holds no scores ({', '.join(SCORE_EXTENSIONS)})")
    return scores


def _result_test(folder: Path) -> Callable[[Path], bool]:
    """Tells whether a file in ``folder`` is a result: a batch's, an untouched one, or a table."""
    written, of_batch = Written(folder), set()
    with suppress(InputError, OSError):
        of_batch = {name for entry in Ledger(folder).entries.values() for name in entry.files}

    def is_result(path: Path) -> bool:
        try:
            return (
                path.name in of_batch or path in written or _headings(path)[:3] == _RESULT_HEADINGS
            )
        except OSError:  # the reader will say what is wrong
            return False

    return is_result


def _headings(path: Path) -> list[str]:
    """The first row of a table; nothing for any other file."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return []
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return re.findall(r'[^,;\t"\n]+', file.readline(1000).lower())
    except OSError:
        return []


def _is_catalogue(path: Path) -> bool:
    """Whether a file is a table that lists scores, like a corpus's index or a batch's summary."""
    headings = _headings(path)
    names_files = len(headings) > 2 and not _CATALOGUE_HEADINGS.isdisjoint(headings)
    return names_files and "pitch" not in match_headings(headings)


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """``paths`` with each folder replaced by its scores."""
    return [each for path in paths for each in (scores_in(path) if path.is_dir() else [path])]


def stem_of(path: Path) -> str:
    """A file's name without its extension, which may be double, as in ``.csv.gz``."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
