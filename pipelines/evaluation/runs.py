"""The figures of a cross-validation run, their averages, and the file that keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Self, TypeVar

import msgspec

from mnid.metrics import NoteMetrics
from rpd.metrics import Metrics
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_bytes

FORMAT = "motivic-run"
FORMAT_VERSION = 2
RUN_FILE = "run.json"

# Among a run's variants: its sections were scored as their top line.
TOP_LINE = "top-line"

HEADLINE_F1 = {
    "notes": "Motif notes",
    "establishment": "Establishment",
    "occurrence": "Occurrence",
    "three_layer": "Three-layer",
}

Figures = TypeVar("Figures", NoteMetrics, Metrics)


@dataclass(frozen=True)
class PieceResult:
    """One piece's figures. ``patterns`` counts those found; ``seconds`` is the time to find them.

    ``fingerprint`` identifies the music as the dataset has it, before any variant is made.
    """

    name: str
    fingerprint: str
    fold: int | None
    notes: NoteMetrics
    metrics: Metrics
    patterns: int
    seconds: float

    def f1(self, name: str) -> float:
        """The figure behind a key of `HEADLINE_F1`."""
        return (self.notes if name == "notes" else getattr(self.metrics, name)).f1


@dataclass(frozen=True)
class Run:
    """Per-piece results, with what is needed to repeat them, and the averages of Wang et al.

    ``weights`` maps each weights file to its SHA-256, and ``versions`` each library to its version.
    """

    dataset: str
    variants: tuple[str, ...]
    settings: dict[str, Any]
    weights: dict[str, str]
    versions: dict[str, str]
    pieces: tuple[PieceResult, ...]

    @property
    def folds(self) -> dict[int | None, Self]:
        """The part of the run that tested each fold."""
        return {
            fold: replace(self, pieces=tuple(piece for piece in self.pieces if piece.fold == fold))
            for fold in dict.fromkeys(piece.fold for piece in self.pieces)
        }

    @property
    def notes(self) -> NoteMetrics:
        """The mean within each fold, then over the folds."""
        return _mean([_mean([p.notes for p in fold.pieces]) for fold in self.folds.values()])

    @property
    def metrics(self) -> Metrics:
        """The mean over pieces of each figure on its own, F1 included."""
        return _mean([piece.metrics for piece in self.pieces])

    @property
    def patterns(self) -> float:
        """The mean number found in a piece."""
        return fmean(piece.patterns for piece in self.pieces)

    @property
    def recipe_name(self) -> str:
        """Such as "skyline + csa"."""
        return f"{self.settings.get('mnid')} + {self.settings.get('method')}"

    def f1(self, name: str) -> float:
        """The average behind a key of `HEADLINE_F1`."""
        return (self.notes if name == "notes" else getattr(self.metrics, name)).f1

    def to_json(self) -> bytes:
        """The averages, then everything that `load_run` needs."""
        run = msgspec.to_builtins(self)
        for piece in run["pieces"]:
            piece |= piece.pop("metrics")
        averages = {"notes": self.notes, **vars(self.metrics), "patterns": self.patterns}
        header = {"format": FORMAT, "version": FORMAT_VERSION}
        return msgspec.json.format(msgspec.json.encode(header | averages | run)) + b"\n"


def load_run(path: Path) -> Run:
    """Open a run's folder, or a file holding the output of ``crossval --json``."""
    path = path / RUN_FILE if path.is_dir() else path
    data = read_bytes(path, 100 * MEGABYTE, "give a run saved by crossval")
    try:
        run = msgspec.json.decode(data, type=dict)
        if run.get("format") != FORMAT:
            raise InputError(f"{path}: not a run saved by crossval")
        if run.get("version") not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{path}: run format {run.get('version')} needs a newer Motivic")
        pieces = msgspec.convert(run.get("pieces"), list[dict[str, Any]])
        loaded = msgspec.convert(run | {"pieces": [p | {"metrics": p} for p in pieces]}, Run)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not a run saved by crossval ({error})") from error
    if not loaded.pieces:
        raise InputError(f"{path}: the run has no pieces")
    return _from_version_1(loaded) if run["version"] == 1 else loaded


def _from_version_1(run: Run) -> Run:
    """Version 1 always cut the sections found on ``jku-pdd``, and did not record it."""
    was_cut = run.dataset == "jku-pdd" and "section" in str(run.settings.get("levels"))
    return replace(run, variants=(*run.variants, TOP_LINE)) if was_cut else run


def _mean(figures: Sequence[Figures]) -> Figures:
    def mean(values: list[Any]) -> Any:
        if isinstance(values[0], dict):
            return {key: mean([value[key] for value in values]) for key in values[0]}
        return fmean(values)

    return msgspec.convert(mean(msgspec.to_builtins(list(figures))), type(figures[0]))
