"""Fit the weights that judge varied matches: ``python -m pipelines.fit_search``.

There is a set for all of BPS-Motif, and one for each fold that has not seen its test pieces.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor, nn

from pipelines.datasets import Piece, load_dataset
from rpd.search import DEFAULT_TOLERANCE, FORMS, Query, Texture
from rpd.search.candidates import Shortlist, compare
from rpd.search.company import chance_of
from rpd.search.differences import MeasuredComparison
from rpd.search.matches import BEST_VARIED
from rpd.search.weights import WEIGHTS_FILE, Network, Weights, save_weights
from scoreio.arrays import Ints, Mask

HIT = 0.5  # the least cardinality score
EXTRA_QUERIES = 7  # for each motif, besides its first occurrence
NEGATIVES = 120  # for each query, in the first model
PENALTY = 1.0

MEMBERS, UNITS = 4, 32
STEPS, BATCH, LEARNING_RATE, DECAY, NOISE = 400, 512, 0.01, 1.0, 0.4
SHIFTS, AS_GOOD = np.linspace(0, 2.5, 51), 0.995


class Examples(NamedTuple):
    """A row of ``table`` for each path, with a column for each of ``names``."""

    names: list[str]
    table: np.ndarray
    is_hit: Mask
    weight: np.ndarray
    is_sure: Mask
    wanted: int


@dataclass(frozen=True, eq=False)
class Trial:
    """One occurrence as a query.

    For each path, ``nearest`` is the occurrence that it overlaps most, with the query as 0, and
    ``overlap`` their cardinality score.
    """

    comparison: MeasuredComparison
    nearest: Ints
    overlap: np.ndarray
    wanted: int

    @classmethod
    def of(cls, texture: Texture, occurrences: Sequence[np.ndarray]) -> Self:
        comparison = compare(texture, Query(texture.score, occurrences[0]), FORMS)
        paths, overlaps = comparison.paths, []
        added = paths.added.clip(0)
        for rows in occurrences:
            inside = np.isin(paths.row, rows, kind="table")
            shared = paths.total(inside * (1 + added * np.roll(inside, 1)))
            overlaps.append(shared / np.maximum(paths.total(1 + added), len(rows)))
        return cls(comparison, np.argmax(overlaps, 0), np.max(overlaps, 0), len(overlaps) - 1)

    @property
    def weight(self) -> float:
        """So that motifs count about equally, as they do in a mean of F1 scores."""
        return ((1 + EXTRA_QUERIES) / _queries(self.wanted)) ** 0.7 / (self.wanted + 3)

    def first_examples(self) -> Examples:
        """The best path at each occurrence, and a weighted sample of the misses."""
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
        names = [*comparison.differences, *comparison.traits]
        table, weight = np.hstack((differences[kept], traits)), self.weight / chance[kept]
        return Examples(names, table, is_hit[kept], weight, comparison.is_sure[kept], self.wanted)

    def second_examples(self, first: Mapping[str, float]) -> Examples:
        """The shortlist without the query itself. Only the first path at an occurrence is a hit."""
        shortlist = Shortlist.of(self.comparison, first)
        found = np.where(self.overlap >= HIT, self.nearest, -1)[shortlist.chosen]
        is_first = np.isin(np.arange(len(found)), np.unique(found, return_index=True)[1])
        kept = found != 0
        table = np.array(list(shortlist.measures.values()), np.float32).T[kept]
        is_hit, is_sure = is_first & (found > 0), self.comparison.is_sure[shortlist.chosen]
        weight = np.full(len(table), self.weight)
        names = list(shortlist.measures)
        return Examples(names, table, is_hit[kept], weight, is_sure[kept], self.wanted)


def trials_of(piece: Piece) -> Iterator[Trial]:
    texture, rng = Texture(piece.score), np.random.default_rng(0)
    for motif in piece.truth:
        motif.sort(key=lambda rows: rows[0])
        for query in (0, *1 + rng.permutation(len(motif) - 1)[:EXTRA_QUERIES]):
            if len(motif[query]) > 1:
                yield Trial.of(texture, motif[query:] + motif[:query])


def _queries(wanted: int) -> int:
    """How many trials a motif has."""
    return 1 + min(wanted, EXTRA_QUERIES)


def logistic(examples: Sequence[Examples], negative: int) -> dict[str, float]:
    """Regression with a penalty on the squared weights. The first ``negative`` stay below 0."""
    names = examples[0].names
    table, label, weight = _joined(examples)
    centre, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    table = np.column_stack(((table - centre) / spread, np.full(len(table), 3))).astype(np.float32)
    penalties = np.append(np.full(len(names), PENALTY), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logit = table @ weights.astype(np.float32)
        slope = (weight * (chance_of(logit) - label)).astype(np.float32) @ table
        value = weight @ (np.logaddexp(0, logit) - label * logit) + penalties @ weights**2
        return value, slope + 2 * penalties * weights

    bounds = [(None, 0 if at < negative else None) for at in range(len(penalties))]
    best = minimize(loss, 0 * penalties, jac=True, bounds=bounds, options={"maxiter": 100}).x
    weights = best[:-1] / spread
    return dict(zip(names, weights, strict=True)) | {"bias": 3 * best[-1] - weights @ centre}


def network(examples: Sequence[Examples]) -> Network:
    """The mean of several small networks, which is one wider network."""
    table, label, weight = _joined(examples)
    bounds = np.percentile(table, [0.1, 99.9], axis=0).astype(np.float32)
    table = table.clip(*bounds)
    centre, spread = table.mean(axis=0), table.std(axis=0) + 1e-3
    # Rows that may be hits are drawn more often, and weigh that much less.
    doubt = 1 + 4 * label + 4 * chance_of(table[:, examples[0].names.index("first")])
    rows = [
        torch.tensor(each, dtype=torch.float32)
        for each in ((table - centre) / spread, label, weight * doubt, 1 / doubt)
    ]
    weights, bias, output = zip(*(_member(seed, *rows) for seed in range(MEMBERS)), strict=True)

    def side_by_side(parts: Sequence[np.ndarray]) -> np.ndarray:
        linear = np.mean([part[..., :1] for part in parts], axis=0)
        return np.concatenate([linear, *(part[..., 1:] for part in parts)], axis=-1)

    unscaled = side_by_side(weights) / spread[:, None]
    offset = side_by_side(bias) - centre @ unscaled
    return Network(examples[0].names, bounds.T, unscaled, offset, np.concatenate(output) / MEMBERS)


def _member(
    seed: int, table: Tensor, label: Tensor, chance: Tensor, weight: Tensor
) -> tuple[np.ndarray, ...]:
    """With few motifs to learn from, it takes noisy inputs, strong decay and a short run."""
    torch.manual_seed(seed)
    layer, output = nn.Linear(table.shape[1], 1 + UNITS), nn.Linear(UNITS, 1, bias=False)
    layer.weight.data[0], layer.bias.data[0] = 0, -2
    groups: list[dict[str, Any]] = [
        {"params": [layer.weight, output.weight]},
        {"params": layer.bias, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for rows in torch.multinomial(chance, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
        units = layer(table[rows] + NOISE * torch.randn(BATCH, table.shape[1]))
        logit = units[:, 0] + output(units[:, 1:].relu())[:, 0]
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logit, label[rows], weight[rows]).backward()
        optimiser.step()
        schedule.step()
    return tuple(each.detach().numpy() for each in (layer.weight.T, layer.bias, output.weight[0]))


def calibrated(model: Network, examples: Sequence[Examples]) -> Network:
    """With the lowest bias that gives about the best mean F1 at the default tolerance.

    The peak is flat, so its very top is chance, and users prefer the side with fewer false matches.
    """
    f1 = np.zeros(len(SHIFTS))
    for each in examples:
        logit = model.logit(dict(zip(each.names, each.table.T, strict=True)))
        closeness = BEST_VARIED * chance_of(logit + SHIFTS[:, None])
        kept = each.is_sure | (closeness >= 1 - DEFAULT_TOLERANCE)
        hits, found = (kept & each.is_hit).sum(axis=1), kept.sum(axis=1)
        f1 += 2 * hits / (found + each.wanted) / _queries(each.wanted)
    shift = SHIFTS[np.argmax(f1 >= AS_GOOD * f1.max())]
    return model._replace(bias=np.append(model.bias[0] + shift, model.bias[1:]))


def _joined(examples: Sequence[Examples]) -> tuple[np.ndarray, Mask, np.ndarray]:
    return (
        np.concatenate([each.table for each in examples]),
        np.concatenate([each.is_hit for each in examples]),
        np.concatenate([each.weight for each in examples]),
    )


def fit(pieces: Sequence[Piece], folds: Sequence[int | None]) -> dict[int | None, Weights]:
    """Both models for each fold that is left out. Trials are made twice, to save gigabytes."""
    first_examples = []
    for piece in pieces:
        for trial in trials_of(piece):
            first_examples.append((piece.fold, trial.first_examples()))
    negative = len(trial.comparison.differences)
    firsts = {
        fold: logistic([each for of, each in first_examples if of != fold], negative)
        for fold in folds
    }
    examples: dict[int | None, list[Examples]] = {fold: [] for fold in folds}
    for piece in pieces:
        for trial in trials_of(piece):
            for fold in set(folds) - {piece.fold}:
                examples[fold].append(trial.second_examples(firsts[fold]))
    return {
        fold: Weights(firsts[fold], calibrated(network(each), each))
        for fold, each in examples.items()
    }


def main() -> None:
    pieces = load_dataset("bps-motif")
    save_weights(WEIGHTS_FILE, fit(pieces, [None, *sorted({piece.fold or 0 for piece in pieces})]))


if __name__ == "__main__":
    main()
