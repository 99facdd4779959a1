"""From each pattern's best match to the figures that MIREX reports."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rpd.metrics.matching import Best, Matches, Truth, index_truth, match_block
from scoreio.errors import LimitError
from scoreio.kernels.threads import map_in_threads
from scoreio.patterns import PatternSet
from scoreio.score import Score

MAX_TRUE_NOTES = 2_000_000


@dataclass(frozen=True)
class Scores:
    """Precision, recall and their harmonic mean."""

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0

    @classmethod
    def of(cls, precision: float, recall: float) -> Self:
        total = precision + recall
        f1 = 2 * precision * recall / total if total else 0.0
        return cls(float(precision), float(recall), float(f1))


@dataclass(frozen=True)
class Metrics:
    """How well estimated patterns match the true ones.

    Attributes
    ----------
    establishment
        Was each pattern found at least once?
    occurrence, occurrence_50
        Of the patterns established to 0.75, or to 0.5, were all the occurrences found?
    three_layer
        Both questions at once, as an F1 of notes within an F1 of occurrences.
    standard
        Was each pattern's first occurrence found exactly, at any time and pitch?
    first_five_precision
        The three-layer precision of the first five estimated patterns.
    first_five_target_proportion
        Their establishment recall.
    """

    establishment: Scores = Scores()
    occurrence: Scores = Scores()
    occurrence_50: Scores = Scores()
    three_layer: Scores = Scores()
    standard: Scores = Scores()
    first_five_precision: float = 0.0
    first_five_target_proportion: float = 0.0


def evaluate(truth: PatternSet, estimate: PatternSet, score: Score) -> Metrics:
    """Score ``estimate`` against ``truth``, both over the rows of ``score``.

    Every figure is 0 if either is empty. The estimate may be of any size.
    """
    if not len(truth) or not len(estimate):
        return Metrics()
    if (true_notes := truth.note_counts().sum()) > MAX_TRUE_NOTES:
        raise LimitError(
            f"{score.name}: the true patterns list {true_notes:,} notes, over the limit of "
            f"{MAX_TRUE_NOTES:,}; give the annotation first and the estimate second"
        )
    index = index_truth(truth.take(np.arange(len(truth))), score)
    true, estimated, found_exactly = _match(index, estimate)
    first_five = match_block(index, estimate.take(np.arange(min(5, len(estimate)))))

    def means(best: Best) -> Scores:
        return Scores.of(estimated.best[:, best].mean(), true.best[:, best].mean())

    def means_over_pairs(best: Best) -> Scores:
        if not true.pairs[:, best].any():
            return Scores()
        precision, recall = (
            side.best[:, best] @ side.pairs[:, best] / side.pairs[:, best].sum()
            for side in (estimated, true)
        )
        return Scores.of(precision, recall)

    return Metrics(
        establishment=means(Best.ESTABLISHMENT),
        occurrence=means_over_pairs(Best.OCCURRENCE),
        occurrence_50=means_over_pairs(Best.OCCURRENCE_50),
        three_layer=means(Best.THREE_LAYER),
        standard=Scores.of(found_exactly / len(estimate), found_exactly / len(truth)),
        first_five_precision=float(first_five.estimated.best[:, Best.THREE_LAYER].mean()),
        first_five_target_proportion=float(first_five.true.best[:, Best.ESTABLISHMENT].mean()),
    )


def _match(index: Truth, estimate: PatternSet) -> tuple[Matches, Matches, int]:
    """The matches of the true and of the estimated patterns, and how many were found exactly."""
    blocks = list(map_in_threads(lambda block: match_block(index, block), estimate.blocks()))
    true = Matches(
        np.max([block.true.best for block in blocks], axis=0),
        np.sum([block.true.pairs for block in blocks], axis=0),
    )
    estimated = Matches(
        np.concatenate([block.estimated.best for block in blocks]),
        np.concatenate([block.estimated.pairs for block in blocks]),
    )
    return true, estimated, int(np.any([block.found_exactly for block in blocks], axis=0).sum())
