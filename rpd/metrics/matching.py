"""Finds each true pattern's best estimate, and each estimate's best true pattern.

Occurrences with no note in common score 0, so only those that an index of the true notes brings
together are compared.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreio.arrays import Ints, Mask, Rows, offsets_of
from scoreio.kernels.jit import inner, kernel
from scoreio.patterns import Patterns
from scoreio.score import Score

Doubles = NDArray[np.float64]


class Best(IntEnum):
    """The columns of `Matches`."""

    OCCURRENCE = 0
    OCCURRENCE_50 = 1
    ESTABLISHMENT = 2
    THREE_LAYER = 3


OCCURRENCE_THRESHOLDS = (0.75, 0.5)


class Matches(NamedTuple):
    """For each pattern of one side, its best value of each figure over the other side.

    ``pairs`` counts the patterns of the other side that reach each occurrence threshold.
    """

    best: Doubles
    pairs: Ints


class BlockMatches(NamedTuple):
    true: Matches
    estimated: Matches
    found_exactly: Mask


class Listed(NamedTuple):
    """The arrays of a `Patterns`."""

    notes: Rows
    occurrence_offsets: Ints
    pattern_offsets: Ints


class Truth(NamedTuple):
    """The true patterns; row i is in occurrences ``holders[holder_offsets[i]:...[i + 1]]``."""

    patterns: Listed
    pattern_of: Ints
    holders: Ints
    holder_offsets: Ints
    onset: Ints
    pitch: Ints


class Tally(NamedTuple):
    """One estimated pattern against every true one; all zeros between estimates.

    The two columns are the measures of overlap: over the larger size, and over the mean size.
    """

    shared: Ints  # by true occurrence: notes in common with the current estimated one
    touched: Ints  # the true occurrences for which that is not 0
    row_best: Doubles  # by true occurrence: the best over estimated occurrences
    column_sum: Doubles  # by true pattern: the sum over estimated occurrences of their best
    column_best: Doubles  # by true pattern: the best for the current estimated occurrence


def index_truth(truth: Patterns, score: Score) -> Truth:
    sizes, counts = np.diff(truth.occurrence_offsets), np.diff(truth.pattern_offsets)
    return Truth(
        _listed(truth),
        np.repeat(np.arange(len(counts)), counts),
        np.repeat(np.arange(len(sizes)), sizes)[np.argsort(truth.notes, kind="stable")],
        offsets_of(np.bincount(truth.notes, minlength=len(score))),
        score.onset.copy(),
        score.pitch.copy(),
    )


def match_block(truth: Truth, block: Patterns) -> BlockMatches:
    """Compare every pattern of ``block`` with every true one."""
    patterns, occurrences = len(truth.patterns.pattern_offsets) - 1, len(truth.pattern_of)
    true, estimated = (
        Matches(np.zeros((count, len(Best))), np.zeros((count, 2), np.int64))
        for count in (patterns, len(block))
    )
    matches = BlockMatches(true, estimated, np.zeros(patterns, bool))
    tally = Tally(
        np.zeros(occurrences, np.int64),
        np.zeros(occurrences + 1, np.int64),
        np.zeros((occurrences, 2)),
        np.zeros((patterns, 2)),
        np.zeros((patterns, 2)),
    )
    _match_patterns(truth, _listed(block), tally, matches)
    return matches


def _listed(patterns: Patterns) -> Listed:
    return Listed(patterns.notes, patterns.occurrence_offsets, patterns.pattern_offsets)


@kernel
def _match_patterns(truth: Truth, block: Listed, tally: Tally, matches: BlockMatches) -> None:
    for estimate in range(len(block.pattern_offsets) - 1):
        first, last = block.pattern_offsets[estimate], block.pattern_offsets[estimate + 1]
        for occurrence in range(first, last):
            _tally_occurrence(truth, block, occurrence, tally)
        for pattern in range(len(matches.found_exactly)):
            if tally.column_sum[pattern, 0] > 0:
                _score_pair(truth, pattern, estimate, last - first, tally, matches)
            if first < last and _has_shape_of(truth, pattern, block, first):
                matches.found_exactly[pattern] = True


@inner
def _tally_occurrence(truth: Truth, block: Listed, occurrence: int, tally: Tally) -> None:
    start, stop = block.occurrence_offsets[occurrence], block.occurrence_offsets[occurrence + 1]
    touched = 0
    for note in block.notes[start:stop]:
        for slot in range(truth.holder_offsets[note], truth.holder_offsets[note + 1]):
            holder = truth.holders[slot]
            tally.touched[touched] = holder
            touched += tally.shared[holder] == 0
            tally.shared[holder] += 1
    size, true_offsets = stop - start, truth.patterns.occurrence_offsets
    for holder in tally.touched[:touched]:
        shared, tally.shared[holder] = tally.shared[holder], 0
        true_size = true_offsets[holder + 1] - true_offsets[holder]
        overlaps = shared / max(size, true_size), 2 * shared / (size + true_size)
        pattern = truth.pattern_of[holder]
        for measure in range(2):
            overlap = overlaps[measure]
            tally.row_best[holder, measure] = max(tally.row_best[holder, measure], overlap)
            tally.column_best[pattern, measure] = max(tally.column_best[pattern, measure], overlap)
    for holder in tally.touched[:touched]:
        pattern = truth.pattern_of[holder]
        for measure in range(2):
            tally.column_sum[pattern, measure] += tally.column_best[pattern, measure]
            tally.column_best[pattern, measure] = 0


@inner
def _score_pair(
    truth: Truth, pattern: int, estimate: int, occurrences: int, tally: Tally, matches: BlockMatches
) -> None:
    """Turn the tally for one true pattern into its figures, and clear it."""
    offsets = truth.patterns.pattern_offsets
    first, last = offsets[pattern], offsets[pattern + 1]
    establishment = recall = layer_recall = 0.0
    for holder in range(first, last):
        establishment = max(establishment, tally.row_best[holder, 0])
        recall += tally.row_best[holder, 0]
        layer_recall += tally.row_best[holder, 1]
        tally.row_best[holder, 0] = tally.row_best[holder, 1] = 0
    recall /= last - first
    layer_recall /= last - first
    precision = tally.column_sum[pattern, 0] / occurrences
    layer_precision = tally.column_sum[pattern, 1] / occurrences
    tally.column_sum[pattern, 0] = tally.column_sum[pattern, 1] = 0

    three_layer = 2 * layer_precision * layer_recall / (layer_precision + layer_recall)
    _record(matches.true, pattern, establishment, three_layer, recall)
    _record(matches.estimated, estimate, establishment, three_layer, precision)


@inner
def _record(
    side: Matches, pattern: int, establishment: float, three_layer: float, occurrence: float
) -> None:
    best = side.best[pattern]
    best[Best.ESTABLISHMENT.value] = max(best[Best.ESTABLISHMENT.value], establishment)
    best[Best.THREE_LAYER.value] = max(best[Best.THREE_LAYER.value], three_layer)
    for column in range(len(OCCURRENCE_THRESHOLDS)):
        if establishment >= OCCURRENCE_THRESHOLDS[column]:
            best[column] = max(best[column], occurrence)
            side.pairs[pattern, column] += 1


@inner
def _has_shape_of(truth: Truth, pattern: int, block: Listed, occurrence: int) -> bool:
    """Whether an estimated occurrence is a translation of a true pattern's first occurrence."""
    true = truth.patterns
    first = true.pattern_offsets[pattern]
    if first == true.pattern_offsets[pattern + 1]:
        return False
    a = true.notes[true.occurrence_offsets[first] : true.occurrence_offsets[first + 1]]
    b = block.notes[block.occurrence_offsets[occurrence] : block.occurrence_offsets[occurrence + 1]]
    if len(a) != len(b):
        return False
    onset, pitch = truth.onset, truth.pitch
    for k in range(1, len(a)):
        if (
            onset[a[k]] - onset[a[0]] != onset[b[k]] - onset[b[0]]
            or pitch[a[k]] - pitch[a[0]] != pitch[b[k]] - pitch[b[0]]
        ):
            return False
    return True
