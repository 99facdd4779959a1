"""Runs side by side: bootstrap intervals over pieces, and tests against the first run."""

import warnings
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
class TTest:
    """A two-sided t-test."""

    t: float
    degrees: float
    p_value: float


@dataclass(frozen=True)
class F1Estimate:
    """One F1 of one run, and its standard ``deviation`` between seeds, if it has several.

    The ``difference`` and the tests are against the first run, which itself has none.
    """

    f1: Interval
    deviation: float | None = None
    difference: Interval | None = None
    p_value: float | None = None
    over_pieces: TTest | None = None
    over_seeds: TTest | None = None


@dataclass(frozen=True)
class Compared:
    """A run and its figures, by the keys of `HEADLINE_F1`."""

    name: str
    run: Run
    figures: dict[str, F1Estimate]


def compare_runs(paths: Sequence[Path]) -> list[Compared]:
    """Open saved runs over the same pieces, and compare each with the first."""
    return compare_named([(str(path), load_run(path)) for path in paths])


def compare_named(runs: Sequence[tuple[str, Run]]) -> list[Compared]:
    """Compare each run with the first."""
    first_name, first = runs[0]
    for name, run in runs:
        if not run.pairs_with(first):
            raise InputError(
                f"{name}: its pieces are not those of {first_name}, so they do not pair"
            )
    return [
        Compared(name, run, {f1: _figure(run, first if at else None, f1) for f1 in HEADLINE_F1})
        for at, (name, run) in enumerate(runs)
    ]


def _figure(run: Run, baseline: Run | None, name: str) -> F1Estimate:
    values, weights = _per_piece(run, name)
    by_seed = _per_seed(run, name)
    deviation = float(by_seed.std(ddof=1)) if len(by_seed) > 1 else None
    if baseline is None:
        return F1Estimate(_interval(values, weights), deviation)
    differences = values - _per_piece(baseline, name)[0]
    return F1Estimate(
        _interval(values, weights),
        deviation,
        _interval(differences, weights),
        _p_value(differences * weights),
        _t_test(differences),
        _test_over_seeds(run, baseline, name),
    )


def _per_seed(run: Run, name: str) -> NDArray[np.float64]:
    return np.array([run.seeds[seed].f1(name) for seed in sorted(run.seeds)] or [run.f1(name)])


def _test_over_seeds(run: Run, baseline: Run, name: str) -> TTest | None:
    """Paired if the seeds are the same, since the students of a seed share their teacher.

    A run without weights has no seed to vary, but one trained model says nothing of its spread.
    """
    own, others = _per_seed(run, name), _per_seed(baseline, name)
    is_one_exact = any(not (each.seeds or each.weights) for each in (run, baseline))
    if is_one_exact or run.seeds.keys() == baseline.seeds.keys():
        return _t_test(own - others)
    return _t_test(own, others)


def _t_test(values: NDArray[np.float64], others: NDArray[np.float64] | None = None) -> TTest | None:
    """Of ``values`` against 0, or by Welch's test against ``others``."""
    if len(values) < 2 or (others is not None and len(others) < 2):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of values that are all alike
        if others is None:
            test = stats.ttest_1samp(values, 0)
        else:
            test = stats.ttest_ind(values, others, equal_var=False)
    if np.isnan(test.statistic):  # no difference at all
        return TTest(0, float(test.df), 1)
    return TTest(float(test.statistic), float(test.df), float(test.pvalue))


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
