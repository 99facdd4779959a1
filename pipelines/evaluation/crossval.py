"""Scores a recipe on a dataset, each piece with models that never saw it."""

import platform
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mnid.metrics import note_metrics
from mnid.resources import SEED, seed_folder
from pipelines import version_of
from pipelines.datasets import DATASETS, Piece, load_dataset
from pipelines.datasets.variants import VARIANTS
from pipelines.description import is_plain, plain
from pipelines.discovery import Pipeline
from pipelines.evaluation.object_state import state_digest
from pipelines.evaluation.run_folder import NOTES_FILE, PATTERNS_FILE, RunFolder
from pipelines.evaluation.runs import RUN_FILE, TOP_LINE, PieceResult, Run, pooled, saved_seeds
from pipelines.evaluation.top_line import cut_to_top_line
from pipelines.execution.outputs import joined
from pipelines.execution.progress import track
from pipelines.execution.workers import Workers
from pipelines.recipe import Recipe
from pipelines.registry import seeds_of, stored_probability_files
from rpd.metrics import evaluate
from rpd.settings import check_choice
from scoreio.errors import LimitError, OutputError, ParameterError
from scoreio.results.save import WRITERS
from scoreio.tables.note_csv import write_note_csv

_LIBRARIES = ("motivic", "numpy", "numba", "torch")
_CHOICES = (*VARIANTS, TOP_LINE)


def cross_validate(
    dataset: str | Path,
    recipe: Recipe,
    *,
    data_dir: Path | None = None,
    variants: Sequence[str] = (),
    workers: Workers | None = None,
    out_dir: Path | None = None,
    overwrite: bool = False,
) -> Run:
    """Run ``recipe`` on every piece, or on the test pieces of ``recipe.fold``.

    ``variants`` are keys of `VARIANTS`, which change the input, or `TOP_LINE`, which changes what
    is scored. ``out_dir`` gets the run's figures, and each piece's patterns and note probabilities.
    With `SEED` in the filter's path, each seed is run into its own folder, and all are pooled.
    """
    for name in variants:
        check_choice("variants", name, _CHOICES)
    variants = tuple(name for name in _CHOICES if name in variants)
    pieces = _test_pieces(dataset, recipe, data_dir)
    score = partial(_run_on, pieces, dataset, variants, workers, overwrite)
    if not isinstance(recipe.mnid, str | Path) or SEED not in (template := str(recipe.mnid)):
        return score(recipe, out_dir)
    seeds = seeds_of(template)
    if SEED in str(out_dir):
        raise OutputError(f"{out_dir}: leave {SEED} out; each seed gets a folder in --out-dir")
    if out_dir and ((out_dir / RUN_FILE).exists() or set(saved_seeds(out_dir)) - set(seeds)):
        raise OutputError(f"{out_dir}: holds a run of other seeds; choose another --out-dir")
    runs = {
        seed: score(
            replace(recipe, mnid=template.replace(SEED, str(seed))),
            seed_folder(out_dir, seed) if out_dir else None,
        )
        for seed in seeds
    }
    return pooled(runs, template)


def _run_on(
    pieces: list[Piece],
    dataset: str | Path,
    variants: tuple[str, ...],
    workers: Workers | None,
    overwrite: bool,
    recipe: Recipe,
    out_dir: Path | None,
) -> Run:
    folds = dict.fromkeys(piece.fold for piece in pieces)
    pipelines = {
        fold: Pipeline.build(recipe if fold is None else replace(recipe, fold=fold))
        for fold in folds
    }
    for piece in pieces:
        _refuse_if_seen(piece, pipelines[piece.fold])
    settings = pipelines[pieces[0].fold].description | plain({"fold": recipe.fold})
    del settings["weights"]
    if state := _state_of_objects(recipe):
        settings["state"] = state
    run = Run(
        dataset=str(Path(dataset)),
        variants=variants,
        settings=settings,
        weights={k: v for each in pipelines.values() for k, v in each.provenance.weights.items()},
        versions={"python": platform.python_version()} | {x: version_of(x) for x in _LIBRARIES},
        pieces=(),
    )
    trial = _Trial(pipelines, variants, keep_predictions=out_dir is not None)
    results = {}
    folder = _run_folder(out_dir, dataset, run, recipe, pieces, overwrite) if out_dir else None
    with folder.opened() if folder else nullcontext():
        outcomes = (workers or Workers()).map(trial, pieces)
        for result, files in track(outcomes, len(pieces), "Cross-validating"):
            results[result.name] = result
            if folder:
                folder.keep(files)
        run = replace(run, pieces=tuple(results[piece.name] for piece in pieces))
        if folder:
            folder.finish(run)
    return run


@dataclass(frozen=True)
class _Trial:
    """Tests one piece, and returns its figures and the files to keep."""

    pipelines: Mapping[int | None, Pipeline]
    variants: tuple[str, ...]
    keep_predictions: bool

    def __call__(self, piece: Piece) -> tuple[PieceResult, dict[str, bytes]]:
        fingerprint = piece.score.fingerprint()
        for name, variant in VARIANTS.items():
            if name in self.variants:
                piece = variant(piece)
        pipeline = self.pipelines[piece.fold]
        started = time.perf_counter()
        analysis = pipeline(piece.score, piece.labels)
        seconds = time.perf_counter() - started
        kept = pipeline.kept_notes(analysis)
        scored = analysis.patterns
        if TOP_LINE in self.variants:
            scored = cut_to_top_line(scored, piece.score)
        result = PieceResult(
            name=piece.name,
            fingerprint=fingerprint,
            fold=piece.fold,
            notes=note_metrics(piece.labels, kept),
            metrics=evaluate(piece.truth, scored, piece.score),
            patterns=len(analysis.patterns),
            seconds=seconds,
        )
        files = {}
        if self.keep_predictions:
            try:
                files[PATTERNS_FILE.format(piece.name)] = joined(WRITERS[".json"](analysis))
            except LimitError as error:
                warnings.warn(f"{piece.name}: scored, but not kept: {error}", stacklevel=1)
            if analysis.probability is not None:
                table = write_note_csv(piece.score, analysis.probability, kept)
                files[NOTES_FILE.format(piece.name)] = table.encode()
        return result, files


def _state_of_objects(recipe: Recipe) -> dict[str, str]:
    """A name says all about a model, but a class does not say all about an object."""
    given = {"mnid": recipe.mnid, "method": recipe.method, **recipe.settings}
    return {key: state_digest(each) for key, each in given.items() if not is_plain(each)}


def _test_pieces(dataset: str | Path, recipe: Recipe, data_dir: Path | None) -> list[Piece]:
    pieces = load_dataset(dataset, data_dir)
    # A user's folds mean something only to models trained on them, which `{fold}` signals.
    if dataset not in DATASETS and "{fold}" not in str([recipe.mnid, recipe.settings]):
        pieces = [replace(piece, fold=None) for piece in pieces]
    if recipe.fold is not None:
        pieces = [piece for piece in pieces if piece.fold in (None, recipe.fold)]
    if not pieces:
        raise ParameterError(f"{dataset}: fold {recipe.fold} has no pieces")
    return pieces


def _refuse_if_seen(piece: Piece, pipeline: Pipeline) -> None:
    if (name := pipeline.provenance.seen.get(piece.score.fingerprint())) is not None:
        raise ParameterError(
            f"{piece.score.name}: the model or its teacher learnt from this piece (as {name}), so "
            "it cannot be scored on it; give each fold its own weights with {fold} in the path"
        )


def _run_folder(
    out_dir: Path,
    dataset: str | Path,
    run: Run,
    recipe: Recipe,
    pieces: list[Piece],
    overwrite: bool,
) -> RunFolder:
    if dataset not in DATASETS and out_dir.resolve().is_relative_to(Path(dataset).resolve()):
        raise OutputError(f"{out_dir}: lies inside the dataset; choose another --out-dir")
    inputs = [piece.score.source for piece in pieces if piece.score.source]
    inputs += stored_probability_files(recipe.mnid, recipe.fold)
    return RunFolder(out_dir, run, [piece.name for piece in pieces], inputs, overwrite)
