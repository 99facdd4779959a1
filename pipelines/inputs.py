"""Finding and reading the scores that the user names."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scoreio.errors import InputError
from scoreio.load import SCORE_EXTENSIONS, load_score
from scoreio.score import Score
from scoreio.selection import select

Repeats = Literal["written", "expand"]


@dataclass(frozen=True)
class Reading:
    """How a score is read, and how much of it. ``bars`` is like "1-8,17"."""

    repeats: Repeats = "written"
    parts: tuple[str | int, ...] = ()
    bars: str | None = None

    def read(self, path: Path) -> Score:
        """The chosen parts and bars of a file."""
        return self.narrow(load_score(path, repeats=self.repeats))

    def narrow(self, score: Score) -> Score:
        """The chosen parts and bars of a score that is already loaded."""
        return select(score, self.parts, self.bars)


def scores_in(folder: Path) -> list[Path]:
    """The score files at any depth under ``folder``, in order, without hidden ones."""
    found = sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().endswith(SCORE_EXTENSIONS)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
    if not found:
        raise InputError(f"{folder}: holds no scores ({', '.join(SCORE_EXTENSIONS)})")
    return found


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """``paths`` with each folder replaced by its scores."""
    return [each for path in paths for each in (scores_in(path) if path.is_dir() else [path])]


def stem_of(path: Path) -> str:
    """A file's name without its extension, which may be double, as in ``.csv.gz``."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
