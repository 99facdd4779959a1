"""Fit the scorers that tell variants from chance: ``python -m pipelines.fit_search``.

There is a checkpoint for all the data, and one for each fold that has not seen its test pieces.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from mnid.resources import FOLD_COUNT, fold_path
from mnid.training.scorers import ROWS_PER_BLOCK, fit_scorer
from mnid.training.settings import FitSettings
from pipelines.datasets import Piece, load_dataset
from pipelines.find import KIND, WEIGHTS
from rpd.search import Query, Scorers, Texture
from rpd.search.candidates import FORMS, Shortlist, candidates_of
from scoreio.arrays import Features, Mask, table_of
from scoreio.networks.checkpoint import Header, write_checkpoint
from scoreio.networks.scorer import Scorer


class Use(NamedTuple):
    """What a dataset's hits and misses weigh, and the most ``queries`` from each of its motifs."""

    hit: float
    miss: float
    queries: int


class Fitting(NamedTuple):
    """A mean of ``members``. Hits are drawn ``boost`` times too often, which a bias undoes."""

    members: int
    boost: float
    decay: float
    noise: float


# Where analysts marked only some of the statements, a miss says less.
DATASETS = {
    "bps-motif": Use(1, 1, 8),
    "renaissance": Use(0.18, 0.06, 2),
    "folk": Use(0.3, 0.15, 3),
}

HIT = 0.5  # the least cardinality score
NEGATIVES = 120  # for each query, in the first scorer
UNLIKELY, UNLIKELY_KEPT = -4, 0.3  # in the second, the share kept of misses below this logit

# With few motifs to learn from, it takes noisy inputs, strong decay and a short run.
STEPS, BLOCKS, LEARNING_RATE = 600, 2, 0.01
FIRST, SECOND = Fitting(1, 30, 0.2, 0.5), Fitting(8, 3, 1, 0.4)


class Examples(NamedTuple):
    """Candidates for one query."""

    features: Features
    is_hit: Mask
    weight: np.ndarray


class Trial:
    """One occurrence as a query, and the number of others that are ``wanted``.

    For each candidate, ``nearest`` is the occurrence that it overlaps most, with the query as 0,
    and ``overlap`` their cardinality score.
    """

    def __init__(self, texture: Texture, occurrences: Sequence[np.ndarray], dataset: str) -> None:
        self.candidates = candidates_of(texture, Query(texture.score, occurrences[0]), FORMS)
        self.wanted, self.use = len(occurrences) - 1, DATASETS[dataset]
        owner, row = self.candidates.paths.filled(texture)
        sizes = np.bincount(owner)
        overlaps = [
            np.bincount(owner, np.isin(row, rows, kind="table")) / np.maximum(sizes, len(rows))
            for rows in occurrences
        ]
        self.nearest, self.overlap = np.argmax(overlaps, 0), np.max(overlaps, 0)

    def _examples(self, features: Features, is_hit: Mask, chance: np.ndarray) -> Examples:
        """Each drawn by its ``chance``. Motifs weigh about equally, as in a mean of F1 scores."""
        kept = np.random.default_rng(0).random(len(chance)) < chance
        share = min(self.wanted + 1, self.use.queries) ** -0.7 / (self.wanted + 1)
        weight = np.where(is_hit, self.use.hit, self.use.miss)[kept] * share / chance[kept]
        taken = {name: column[kept].astype(np.float32) for name, column in features.items()}
        return Examples(taken, is_hit[kept], weight)

    def first_examples(self) -> Examples:
        """The best candidate at each occurrence, and a weighted sample of the misses."""
        best = np.zeros(self.wanted + 1)
        np.maximum.at(best, self.nearest, self.overlap)
        is_hit = (self.overlap >= np.maximum(best[self.nearest], HIT)) & (self.nearest > 0)
        appeal = np.exp(-np.sum(list(self.candidates.differences.values()), axis=0) / 3)
        chance = np.minimum(NEGATIVES * appeal / appeal.sum(), 1) * (self.overlap < HIT)
        return self._examples(self.candidates.features, is_hit, np.maximum(chance, is_hit))

    def second_examples(self, first: Scorer) -> Examples:
        """The shortlist without the query itself. An occurrence's first match is its hit."""
        shortlist = Shortlist(self.candidates, first, FORMS)
        found = np.where(self.overlap >= HIT, self.nearest, -1)[shortlist.chosen]
        is_first = np.isin(np.arange(len(found)), np.unique(found, return_index=True)[1])
        is_hit = is_first & (found > 0)
        chance = np.where(is_hit | (shortlist.logit > UNLIKELY), 1, UNLIKELY_KEPT) * (found != 0)
        return self._examples(shortlist.features, is_hit, chance)


def trials_of(datasets: Mapping[str, Sequence[Piece]]) -> Iterator[tuple[int | None, Trial]]:
    """Each with the fold of its piece."""
    for name, pieces in datasets.items():
        for piece in pieces:
            texture, rng = Texture(piece.score), np.random.default_rng(0)
            for motif in piece.truth:
                motif.sort(key=lambda rows: rows[0])
                for query in (0, *1 + rng.permutation(len(motif) - 1))[: DATASETS[name].queries]:
                    if len(motif[query]) > 1:
                        yield piece.fold, Trial(texture, motif[query:] + motif[:query], name)


def fitted(examples: Sequence[Examples], fitting: Fitting) -> Scorer:
    members, boost, decay, noise = fitting
    inputs = list(examples[0].features)
    table = np.concatenate([table_of(each.features, inputs) for each in examples])
    is_hit = np.concatenate([each.is_hit for each in examples])
    weight = np.concatenate([each.weight for each in examples]) * np.where(is_hit, boost, 1)
    scorers = []
    for seed in range(members):
        draws = STEPS * BLOCKS * ROWS_PER_BLOCK
        rows = np.random.default_rng(seed).choice(len(table), draws, p=weight / weight.sum())
        settings = FitSettings(
            epochs=1, batch_size=BLOCKS, learning_rate=LEARNING_RATE, weight_decay=decay, seed=seed
        )
        hits = is_hit[rows, None].astype(np.float32)
        with TemporaryDirectory() as run:
            scorers.append(fit_scorer(inputs, table[rows], hits, settings, Path(run), noise=noise))
    mean = Scorer.mean_of(scorers)
    bias = mean.weights["output_bias"] - np.float32(np.log(boost))
    return replace(mean, weights={**mean.weights, "output_bias": bias})


def fit(datasets: Mapping[str, Sequence[Piece]], folds: Sequence[int | None], folder: Path) -> None:
    """Write a checkpoint for each fold that is left out. Trials are made twice, to save memory."""
    alone = [(of, trial.first_examples()) for of, trial in trials_of(datasets)]
    firsts = {fold: fitted([x for of, x in alone if of != fold], FIRST) for fold in folds}
    examples: dict[int | None, list[Examples]] = {fold: [] for fold in folds}
    for of, trial in trials_of(datasets):
        for fold in set(folds) - {of}:
            examples[fold].append(trial.second_examples(firsts[fold]))
    pieces = [piece for pieces in datasets.values() for piece in pieces]
    for fold in folds:
        scorers = Scorers(firsts[fold], fitted(examples[fold], SECOND))._asdict()
        seen = {piece.score.fingerprint(): piece.name for piece in pieces if piece.fold != fold}
        inputs = {name: list(scorer.inputs) for name, scorer in scorers.items()}
        arrays = {f"{name}.{k}": x for name in scorers for k, x in scorers[name].weights.items()}
        write_checkpoint(fold_path(folder, fold), Header(KIND, seen=seen, inputs=inputs), arrays)


if __name__ == "__main__":
    fit({name: load_dataset(name) for name in DATASETS}, [None, *range(FOLD_COUNT)], WEIGHTS)
