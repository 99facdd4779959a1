"""Fit the weights that judge varied matches: ``python -m pipelines.fit_search``.

There is a set for all of BPS-Motif, and one for each fold that has not seen its test pieces.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import minimize

from pipelines.datasets import Piece, load_dataset
from rpd.search import DEFAULT_TOLERANCE, FORMS, Figure, Texture
from rpd.search.candidates import Shortlist, compare
from rpd.search.company import chance_of
from rpd.search.comparison import Comparison
from rpd.search.matches import closeness_of
from rpd.search.weights import ALL_FOLDS, FORMAT_VERSION, WEIGHTS_FILE, weighted
from scoreio.arrays import Ints, Mask

HIT = 0.5  # the least cardinality score
EXTRA_QUERIES = 3  # for each motif, besides its first occurrence
NEGATIVES = 150  # for each query, in the first model
FIRST_PENALTY, SECOND_PENALTY = 2.0, 6.0
SHIFTS = np.linspace(0, 2.5, 11)


@dataclass(frozen=True, eq=False)
class Trial:
    """One occurrence as a query.

    For each path, ``nearest`` is the occurrence that it overlaps most, with the query as 0, and
    ``overlap`` their cardinality score.
    """

    fold: int | None
    comparison: Comparison
    nearest: Ints
    overlap: np.ndarray
    wanted: int

    @classmethod
    def of(cls, fold: int | None, texture: Texture, occurrences: Sequence[np.ndarray]) -> Self:
        comparison = compare(texture, Figure(texture.score, occurrences[0]), FORMS)
        paths, overlaps = comparison.paths, []
        added = paths.added.clip(0)
        for rows in occurrences:
            inside = np.isin(paths.row, rows, kind="table")
            shared = paths.total(inside * (1 + added * np.roll(inside, 1)))
            overlaps.append(shared / np.maximum(paths.total(1 + added), len(rows)))
        return cls(fold, comparison, np.argmax(overlaps, 0), np.max(overlaps, 0), len(overlaps) - 1)

    @property
    def weight(self) -> float:
        """So that motifs count about equally, as they do in a mean of F1 scores."""
        return 1 / (self.wanted + 3)

    @cached_property
    def examples(self) -> tuple[np.ndarray, Mask, np.ndarray]:
        """For the first model: the best path at each occurrence, and a weighted sample of misses."""
        comparison = self.comparison
        best = np.zeros(self.wanted + 1)
        np.maximum.at(best, self.nearest, self.overlap)
        is_hit = (self.overlap >= np.maximum(best[self.nearest], HIT)) & (self.nearest > 0)
        differences = np.array(list(comparison.differences.values()), np.float32).T
        appeal = np.exp(-differences.sum(axis=1) / 3)
        chance = np.where(is_hit, 1, np.minimum(NEGATIVES * appeal / appeal.sum(), 1))
        drawn = np.random.default_rng(0).random(len(chance)) < chance
        kept = is_hit | (drawn & (self.overlap < HIT))
        traits = np.tile(list(comparison.traits.values()), (kept.sum(), 1))
        return np.hstack((differences[kept], traits)), is_hit[kept], self.weight / chance[kept]

    def outcomes(self, shortlist: Shortlist) -> tuple[Mask, Mask]:
        """Which paths are the first at another occurrence, and which are not the query itself."""
        found = np.where(self.overlap >= HIT, self.nearest, -1)[shortlist.chosen]
        is_first = np.isin(np.arange(len(found)), np.unique(found, return_index=True)[1])
        return is_first & (found > 0), found != 0


def trials_of(piece: Piece) -> Iterator[Trial]:
    texture, rng = Texture(piece.score), np.random.default_rng(0)
    for motif in piece.truth:
        motif.sort(key=lambda rows: rows[0])
        for query in (0, *1 + rng.permutation(len(motif) - 1)[:EXTRA_QUERIES]):
            if len(motif[query]) > 1:
                yield Trial.of(piece.fold, texture, motif[query:] + motif[:query])


def logistic(
    names: Sequence[str], examples: Sequence[tuple], penalty: float, negative: int = 0
) -> dict[str, float]:
    """Regression on (measures, labels, weights). The first ``negative`` weights stay below 0."""
    table, label, weight = map(np.concatenate, zip(*examples, strict=True))
    centre, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    table = np.column_stack(((table - centre) / spread, np.full(len(table), 3))).astype(np.float32)
    penalties = np.append(np.full(len(names), penalty), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logit = table @ weights.astype(np.float32)
        slope = (weight * (chance_of(logit) - label)).astype(np.float32) @ table
        value = weight @ (np.logaddexp(0, logit) - label * logit) + penalties @ weights**2
        return value, slope + 2 * penalties * weights

    bounds = [(None, 0 if at < negative else None) for at in range(len(penalties))]
    best = minimize(loss, 0 * penalties, jac=True, bounds=bounds, options={"maxiter": 60}).x
    weights = best[:-1] / spread
    return dict(zip(names, weights, strict=True)) | {"bias": 3 * best[-1] - weights @ centre}


def fit(trials: Sequence[Trial]) -> dict[str, Mapping[str, float]]:
    """Both models, with the second's bias set for the best mean F1 at the default tolerance."""
    sample = trials[0].comparison
    names = [*sample.differences, *sample.traits]
    examples = [trial.examples for trial in trials]
    first = logistic(names, examples, FIRST_PENALTY, len(sample.differences))

    shortlists = [Shortlist.of(trial.comparison, first) for trial in trials]
    outcomes = [trial.outcomes(each) for trial, each in zip(trials, shortlists, strict=True)]
    examples = []
    for trial, shortlist, (is_hit, counts) in zip(trials, shortlists, outcomes, strict=True):
        table = np.array(list(shortlist.measures.values()), np.float32).T[counts]
        examples.append((table, is_hit[counts], np.full(len(table), trial.weight)))
    second = logistic(list(shortlists[0].measures), examples, SECOND_PENALTY)

    f1 = np.zeros(len(SHIFTS))
    for trial, shortlist, (is_hit, counts) in zip(trials, shortlists, outcomes, strict=True):
        logit = weighted(second, shortlist.measures)
        for at, shift in enumerate(SHIFTS):
            kept = closeness_of(shortlist, logit + shift) >= 1 - DEFAULT_TOLERANCE
            f1[at] += 2 * (kept & is_hit).sum() / ((kept & counts).sum() + trial.wanted)
    second["bias"] += SHIFTS[f1.argmax()]
    return {"first": first, "second": second}


def main() -> None:
    trials = [trial for piece in load_dataset("bps-motif") for trial in trials_of(piece)]
    folds = [None, *sorted({trial.fold or 0 for trial in trials})]
    fitted = [fit([trial for trial in trials if trial.fold != fold]) for fold in folds]
    lines = [
        f'"version": {FORMAT_VERSION}',
        f'"folds": {json.dumps([ALL_FOLDS, *map(str, folds[1:])])}',
    ]
    for model, weights in fitted[0].items():
        rows = (
            f'  "{name}": {json.dumps([round(float(each[model][name]), 3) for each in fitted])}'
            for name in weights
        )
        lines.append(f'"{model}": {{\n' + ",\n".join(rows) + "\n}")
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
