"""Finding and reading the scores that the user names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from scoreio.columns import match_headings
from scoreio.errors import InputError, ParameterError
from scoreio.load import SCORE_EXTENSIONS, load_score
from scoreio.score import Score
from scoreio.selection import bar_ranges, select

Repeats = Literal["written", "expand"]

_CATALOGUE_HEADINGS = {"file", "filename", "path", "piece", "score"}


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
    """The scores at any depth under ``folder``, in order. Hidden files are left out."""
    found = sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().endswith(SCORE_EXTENSIONS)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
        and not _is_catalogue(path)
    )
    if not found:
        raise InputError(f"{folder}: holds no scores ({', '.join(SCORE_EXTENSIONS)})")
    return found


def _is_catalogue(path: Path) -> bool:
    """Whether a file is a table that lists scores, like a corpus's index or a batch's summary."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            headings = re.findall(r'[^,;\t"\n]+', file.readline(1000).lower())
    except OSError:
        return False
    names_files = len(headings) > 2 and not _CATALOGUE_HEADINGS.isdisjoint(headings)
    return names_files and "pitch" not in match_headings(headings)


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """``paths`` with each folder replaced by its scores."""
    return [each for path in paths for each in (scores_in(path) if path.is_dir() else [path])]


def stem_of(path: Path) -> str:
    """A file's name without its extension, which may be double, as in ``.csv.gz``."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
