"""Stretches of any voice that several pieces have interval for interval.

The line model looks for what recurs within a piece, and so can miss an idea that each states once.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rpd.melody.passages import Passages
from rpd.together.coincidence import shared_bits
from rpd.together.joined import Joined
from rpd.together.surprise import Surprise
from scoreio.arrays import Ints
from scoreio.lines import class_sizes, classes_of, row_hashes

_FEWEST_MOVES, _MOST_MOVES = 4, 19
# The background knows only the last few moves, so it overrates a long stock figure.
_TRUSTED, _OVERRATED = 0.95, 0.8  # a share of the bits, and bits for each move
_NEW_RHYTHM = 1  # the bits lost if the pieces differ in rhythm
_MOST_TRIED = 200  # of each length
# So many passages are tried as variants. One needs these bits more than chance would give.
_MOST_VARIANTS, _VARIANT_BITS = 500, 2
# Runs belong to one return if two of their first occurrences lie as far apart, and nearby.
_PAIRED, _NEARBY_BARS = 8, 2
_NO_COINCIDENCE = 10  # bits


class SharedRun(NamedTuple):
    """Its ``occurrences``, and the ``evidence`` in bits that they are no coincidence."""

    occurrences: Passages
    evidence: float


def shared_runs(joined: Joined, surprise: Surprise, least: float) -> list[SharedRun]:
    """Those with the ``least`` evidence or more, best first. No two have a note in common."""
    lines = surprise.lines
    piece, start = joined.piece[lines.row], np.arange(len(lines))
    goes_on = ~lines.is_last & (lines.gap - lines.duration <= lines.bar_length)
    bits, pace = np.zeros((2, len(start))), np.zeros(len(start), np.uint64)
    tried: list[tuple[float, Ints, int]] = []
    for moves in range(1, _MOST_MOVES + 1):
        kept = goes_on[start + moves - 1]
        start, bits, pace = start[kept], bits[:, kept], pace[kept]
        if not len(start):
            break
        here, before = start + moves - 1, np.full(len(start), moves - 1)
        bits += [surprise.of_moves(aspect, here, before) for aspect in ("steps", "pace")]
        pace = row_hashes(pace, surprise.symbols["pace"][here] * (moves > 1))
        if moves < _FEWEST_MOVES:
            continue
        melody = lines.keys("melody", start, start + moves)
        tune, figure = classes_of(melody), classes_of(row_hashes(melody, pace))
        with_tune, with_figure = (_pieces_with(kind, piece[start]) for kind in (tune, figure))
        # The rhythm adds to the evidence in those pieces that have it too.
        of_rhythm, best_rhythm = (with_figure - 1) * _TRUSTED * bits[1], np.zeros(len(start))
        np.maximum.at(best_rhythm, tune, of_rhythm)
        of_steps = _TRUSTED * bits[0] - _OVERRATED * moves
        for kind, evidence in (
            (figure, _evidence(joined, with_figure, of_steps) + of_rhythm),
            (tune, _evidence(joined, with_tune, of_steps) + best_rhythm[tune] - _NEW_RHYTHM),
        ):
            if moves == _MOST_MOVES:  # a longer run is known by its opening
                longer = row_hashes(kind, lines.keys("melody", start - 1, start + moves))
                evidence[class_sizes(longer) == class_sizes(kind)] = -np.inf
            tried += [(*x, moves) for x in _best_classes(start, kind, evidence, least)]
        kept = with_tune > 1
        start, bits, pace = start[kept], bits[:, kept], pace[kept]
    is_taken, runs = np.zeros(len(joined.score), bool), []
    for evidence, first, moves in sorted(tried, key=lambda each: -each[0]):
        occurrences = Passages(lines, first, first + moves)
        if not is_taken[rows := lines.row[occurrences.places()]].any():
            is_taken[rows] = True
            runs.append(
                SharedRun(occurrences[occurrences.best_apart(np.ones(len(first)))], evidence)
            )
    return _one_for_each_return(runs)


def with_variants(found: Passages, surprise: Surprise) -> tuple[Passages, int]:
    """With the passages that are too like the first to be chance. Also gives that one's index."""
    lines, model = surprise.lines, found[[0]]
    steps = lines.step[model.places()[:-1]]
    count = len(lines) - len(steps)
    same = np.sum([lines.step[at : count + at] == step for at, step in enumerate(steps)], axis=0)
    first = np.flatnonzero((2 * same >= len(steps)) & (lines.line[:count] == lines.line[-count:]))
    first = np.union1d(first[np.argsort(-same[first], kind="stable")[:_MOST_VARIANTS]], found.first)
    tried = Passages(lines, first, first + len(steps))
    surplus = _TRUSTED * shared_bits(surprise, model, tried) - np.log2(len(lines)) - _VARIANT_BITS
    value = np.where(np.isin(first, found.first), 1e3 * (1 + (first == found.first[0])), surplus)
    chosen = np.flatnonzero(value > 0)
    chosen = chosen[tried[chosen].best_apart(value[chosen])]
    return tried[chosen], int(value[chosen].argmax())


def _one_for_each_return(runs: list[SharedRun]) -> list[SharedRun]:
    """A passage that returns whole has runs in every voice. Its first high one stands for them."""
    groups: list[list[SharedRun]] = []
    group_at: dict[tuple[int, int], int] = {}
    for run in sorted(runs, key=lambda run: run.occurrences.lines.onset[run.occurrences.first[0]]):
        some = run.occurrences[np.arange(min(len(run.occurrences), _PAIRED))]
        bars, onset = some.lines.score.bars, some.lines.onset
        first, last = bars.index_at(onset[some.first]), bars.index_at(onset[some.last])
        span = range(-_NEARBY_BARS, last[0] - first[0] + _NEARBY_BARS + 1)
        pairs = [(a + by, b + by) for a, b in combinations(first.tolist(), 2) for by in span]
        group = next((group_at[pair] for pair in pairs if pair in group_at), len(groups))
        groups += [[]] * (group == len(groups))
        groups[group].append(run)
        group_at |= dict.fromkeys(pairs, group)
    return sorted(map(_leader, groups), key=lambda run: -run.evidence)


def _leader(group: list[SharedRun]) -> SharedRun:
    evidence = max(run.evidence for run in group)
    sure = [run for run in group if run.evidence >= min(evidence, _NO_COINCIDENCE)]
    return SharedRun(max(sure, key=_prominence).occurrences, evidence)


def _prominence(run: SharedRun) -> float:
    """In semitones: its height, less two for each bar that it comes later."""
    first = run.occurrences[[0]]
    return float(first.lines.pitch[first.places()].mean() - 2 * first.time[0])


def _pieces_with(kind: Ints, piece: Ints) -> Ints:
    """For each, in how many pieces its kind is found."""
    return np.bincount(kind[np.unique(row_hashes(kind, piece), return_index=True)[1]])[kind]


def _evidence(joined: Joined, pieces: Ints, bits: np.ndarray) -> np.ndarray:
    """Less than 0 if chance would put some figure of so many bits in so many pieces."""
    notes, count = len(joined.score), len(joined)
    ways = np.array([0, *(math.log2(math.comb(count - 1, k)) for k in range(pieces.max()))])
    evidence = (pieces - 1) * (bits - np.log2(notes / count)) - ways[pieces] - np.log2(notes)
    return np.where(pieces > 1, evidence, -np.inf)


def _best_classes(
    start: Ints, kind: Ints, evidence: np.ndarray, least: float
) -> list[tuple[float, Ints]]:
    good = np.flatnonzero(evidence >= least)
    good = good[np.argsort(kind[good], kind="stable")]
    edges = np.flatnonzero(np.diff(kind[good], prepend=-1, append=-1))
    best = np.argsort(-evidence[good[edges[:-1]]], kind="stable")[:_MOST_TRIED]
    return [(float(evidence[good[edges[k]]]), start[good[edges[k] : edges[k + 1]]]) for k in best]
