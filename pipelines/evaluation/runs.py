"""The figures of a cross-validation run, their averages, and the file that keeps them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Self, TypeVar

import msgspec

from mnid.metrics import NoteMetrics
from mnid.resources import SEED, seed_folder, seeds_in
from rpd.metrics import Metrics
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_bytes

FORMAT = "motivic-run"
FORMAT_VERSION = 3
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
    patterns: int | float
    seconds: float

    def f1(self, name: str) -> float:
        """The figure behind a key of `HEADLINE_F1`."""
        return (self.notes if name == "notes" else getattr(self.metrics, name)).f1


@dataclass(frozen=True)
class Run:
    """Per-piece results, with what is needed to repeat them, and the averages of Wang et al.

    ``weights`` maps each weights file to its SHA-256, and ``versions`` each library to its version.
    A run over several ``seeds`` has each piece's mean over them.
    """

    dataset: str
    variants: tuple[str, ...]
    settings: dict[str, Any]
    weights: dict[str, str]
    versions: dict[str, str]
    pieces: tuple[PieceResult, ...]
    seeds: dict[int, "Run"] = field(default_factory=dict)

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
        return msgspec.json.format(msgspec.json.encode(self._stored())) + b"\n"

    def _stored(self) -> dict[str, Any]:
        run = msgspec.to_builtins(replace(self, seeds={}))
        run["seeds"] = {seed: each._stored() for seed, each in self.seeds.items()}
        for piece in run["pieces"]:
            piece |= piece.pop("metrics")
        averages = {"notes": self.notes, **vars(self.metrics), "patterns": self.patterns}
        header = {"format": FORMAT, "version": FORMAT_VERSION}
        return header | averages | run

    def pairs_with(self, other: "Run") -> bool:
        """Whether both tested the same music under the same names."""
        own, others = (sorted((p.name, p.fingerprint) for p in x.pieces) for x in (self, other))
        return own == others


def pooled(seeds: Mapping[int, Run], mnid: str) -> Run:
    """One run from those of several seeds over the same pieces. ``mnid`` names their filter."""
    first = next(iter(seeds.values()))
    by_name = [{piece.name: piece for piece in run.pieces} for run in seeds.values()]

    def mean_of(piece: PieceResult) -> PieceResult:
        results = [each[piece.name] for each in by_name]
        return replace(
            piece,
            notes=_mean([each.notes for each in results]),
            metrics=_mean([each.metrics for each in results]),
            patterns=fmean(each.patterns for each in results),
            seconds=fmean(each.seconds for each in results),
        )

    return replace(
        first,
        settings=first.settings | {"mnid": mnid},
        weights={
            f"seed{k}/{name}": x for k, run in seeds.items() for name, x in run.weights.items()
        },
        pieces=tuple(map(mean_of, first.pieces)),
        seeds=dict(seeds),
    )


def saved_seeds(folder: Path) -> list[int]:
    """The seeds whose runs are kept in ``folder``."""
    seeds = seeds_in(str(folder / f"seed{SEED}"))
    return [seed for seed in seeds if (seed_folder(folder, seed) / RUN_FILE).is_file()]


def load_run(path: Path) -> Run:
    """Open a run's folder, a folder of seeds' runs, or the output of ``crossval --json``."""
    if not (path / RUN_FILE).exists() and (seeds := saved_seeds(path)):
        return _load_seeds(path, seeds)
    path = path / RUN_FILE if path.is_dir() else path
    data = read_bytes(path, 100 * MEGABYTE, "give a run saved by crossval")
    try:
        run = msgspec.json.decode(data, type=dict)
        if run.get("format") != FORMAT:
            raise InputError(f"{path}: not a run saved by crossval")
        if run.get("version") not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{path}: run format {run.get('version')} needs a newer Motivic")
        loaded = msgspec.convert(_with_metrics_nested(run), Run)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not a run saved by crossval ({error})") from error
    if not all(each.pieces for each in (loaded, *loaded.seeds.values())):
        raise InputError(f"{path}: the run has no pieces")
    return _from_version_1(loaded) if run["version"] == 1 else loaded


def _with_metrics_nested(run: dict[str, Any]) -> dict[str, Any]:
    pieces = msgspec.convert(run.get("pieces"), list[dict[str, Any]])
    seeds = msgspec.convert(run.get("seeds", {}), dict[int, dict[str, Any]], str_keys=True)
    return run | {
        "pieces": [piece | {"metrics": piece} for piece in pieces],
        "seeds": {seed: _with_metrics_nested(each) for seed, each in seeds.items()},
    }


def _load_seeds(folder: Path, seeds: list[int]) -> Run:
    runs = {seed: load_run(seed_folder(folder, seed)) for seed in seeds}
    first = runs[seeds[0]]

    def recipe(run: Run) -> object:
        mnid = re.sub(r"\d+", "", str(run.settings.get("mnid")))
        return run.dataset, run.variants, run.settings | {"mnid": mnid}

    for seed, run in runs.items():
        if recipe(run) != recipe(first) or not run.pairs_with(first):
            raise InputError(
                f"{seed_folder(folder, seed)}: has other settings or pieces than seed{seeds[0]}, "
                "so they cannot be pooled"
            )
    return pooled(runs, str(first.settings.get("mnid")).replace(f"seed{seeds[0]}", f"seed{SEED}"))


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
