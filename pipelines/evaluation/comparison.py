"""Runs side by side: bootstrap intervals over pieces, and paired tests against the first run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from pipelines.evaluation.runs import HEADLINE_F1, Run, load_run
from scoreio.errors import InputError

RESAMPLES = 9_999
SEED = 0


@dataclass(frozen=True)
class Interval:
    """A mean and its 95% percentile-bootstrap interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class F1Estimate:
    """One F1 of one run. ``difference`` is from the first run's; that run itself has none."""

    f1: Interval
    difference: Interval | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class Compared:
    """A run and its figures, by the keys of `HEADLINE_F1`."""

    path: Path
    run: Run
    figures: dict[str, F1Estimate]


def compare_runs(paths: Sequence[Path]) -> list[Compared]:
    """Open saved runs over the same pieces, and compare each with the first."""
    runs = [load_run(path) for path in paths]
    for path, run in zip(paths, runs, strict=True):
        if _pieces_of(run) != _pieces_of(runs[0]):
            raise InputError(f"{path}: its pieces are not those of {paths[0]}, so they do not pair")
    baselines = [None, *[runs[0]] * len(runs[1:])]
    return [
        Compared(path, run, {name: _figure(run, baseline, name) for name in HEADLINE_F1})
        for path, run, baseline in zip(paths, runs, baselines, strict=True)
    ]


def _pieces_of(run: Run) -> list[tuple[str, str]]:
    return sorted((piece.name, piece.fingerprint) for piece in run.pieces)


def _figure(run: Run, baseline: Run | None, name: str) -> F1Estimate:
    values, weights = _per_piece(run, name)
    if baseline is None:
        return F1Estimate(_interval(values, weights))
    differences = values - _per_piece(baseline, name)[0]
    return F1Estimate(
        _interval(values, weights), _interval(differences, weights), _p_value(differences * weights)
    )


def _per_piece(run: Run, name: str) -> NDArray[np.float64]:
    """Each piece's F1, and its weight in the run's average: folds count equally for notes."""
    pieces = sorted(run.pieces, key=lambda piece: piece.name)
    sizes = Counter(piece.fold for piece in pieces)
    return np.array(
        [(piece.f1(name), 1 / sizes[piece.fold] if name == "notes" else 1) for piece in pieces]
    ).T


def _interval(values: NDArray[np.float64], weights: NDArray[np.float64]) -> Interval:
    mean = float(np.average(values, weights=weights))
    if len(values) < 2:
        return Interval(mean, mean, mean)
    low, high = stats.bootstrap(
        (values, weights),
        lambda values, weights, axis: np.average(values, axis, weights),
        n_resamples=RESAMPLES,
        batch=1000,
        paired=True,
        method="percentile",
        rng=SEED,
    ).confidence_interval
    return Interval(mean, float(low), float(high))


def _p_value(differences: NDArray[np.float64]) -> float:
    """Two-sided, by swapping the two runs' figures piece by piece; exact up to 13 pieces."""
    if len(differences) < 2:
        return 1.0
    test = stats.permutation_test(
        (differences,),
        np.mean,
        permutation_type="samples",
        n_resamples=RESAMPLES,
        batch=1000,
        rng=SEED,
    )
    return float(test.pvalue)
