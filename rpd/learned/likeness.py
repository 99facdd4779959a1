"""How much two passages have in common: rhythm, intervals, contour and their inversions."""

from typing import NamedTuple

import numpy as np

from rpd.jit import inner, kernel
from rpd.learned.passages import Passages
from scoreio.arrays import Floats, Ints
from scoreio.lines import Lines, blend, classes_of

ALPHABETS = 13
_MELODIC, _RHYTHMIC = [1, 5, 11, 12], 3


class _Words(NamedTuple):
    """Passages as strings, with a row of ``symbols`` for each alphabet."""

    symbols: Ints
    start: Ints
    length: Ints


class Likeness:
    """Compares passages of one set of lines, by each note's move to the next."""

    def __init__(self, lines: Lines) -> None:
        gap, step, leap, contour = lines.gap, lines.step, lines.leap, np.sign(lines.leap)
        coarse = contour * np.minimum(np.abs(step), 2)
        proportion = np.round(12 * np.log2(np.roll(gap, -1) / gap)).astype(np.int64)
        direct = [
            blend(gap, step),
            blend(gap, coarse),
            blend(gap, contour),
            blend(gap),
            blend(gap, lines.since_downbeat),
            blend(step),
            blend(leap),
            blend(coarse),
            blend(coarse, np.sign(proportion)),
            blend(proportion),
            blend(lines.pitch % 12),
        ]
        upright, inverted = (
            [*direct, blend(gap, sign * coarse), blend(sign * step)] for sign in (1, -1)
        )
        symbols = classes_of(np.ravel([upright, inverted])).reshape(2, ALPHABETS, -1)
        self._upright, self._inverted, self._symbol_count = *symbols, int(symbols.max()) + 1

    def between(self, some: Passages, others: Passages) -> Floats:
        """Measures for each pair, along the last axis. They are the same either way round.

        The first `ALPHABETS` are the longest common subsequences, as shares of the longer passage.
        Then come the same as shares of the shorter, the common openings, the common endings, and
        the differences between the passages' traits.
        """
        ours, theirs = some.traits().T.copy(), others.traits().T.copy()
        measures = self._compared(some, others, spare_columns=ours.shape[1])
        measures[..., 4 * ALPHABETS :] = np.abs(ours[:, None] - theirs)
        return measures

    def plain(self, some: Passages, others: Passages) -> Floats:
        """One figure from 0 to 1 for each pair: two parts melody or its inversion, one rhythm."""
        measures = self._compared(some, others, spare_columns=0)
        common = (measures[..., :ALPHABETS] + measures[..., ALPHABETS : 2 * ALPHABETS]) / 2
        return (2 * common[..., _MELODIC].max(axis=2) + common[..., _RHYTHMIC]) / 3

    def _compared(self, some: Passages, others: Passages, spare_columns: int) -> Floats:
        measures = np.empty((len(some), len(others), 4 * ALPHABETS + spare_columns), np.float32)
        _compare(
            _Words(self._upright, some.first, some.size - 1),
            _Words(self._inverted, others.first, others.size - 1),
            np.zeros(self._symbol_count, np.int64),
            measures,
        )
        return measures


@kernel
def _compare(some: _Words, others: _Words, places: Ints, out: Floats) -> None:
    for a in range(len(some.start)):
        for alphabet in range(ALPHABETS):
            ours, start, length = some.symbols[alphabet], some.start[a], some.length[a]
            theirs = others.symbols[alphabet]
            for index in range(length):
                places[ours[start + index]] |= 1 << index
            for b in range(len(others.start)):
                other, size = others.start[b], others.length[b]
                shorter = min(length, size)
                common = _subsequence(places, length, theirs, other, size)
                opening = _run(ours, start, theirs, other, 1, shorter)
                ending = _run(ours, start + length - 1, theirs, other + size - 1, -1, shorter)
                out[a, b, alphabet] = common / max(length, size)
                out[a, b, ALPHABETS + alphabet] = common / shorter
                out[a, b, 2 * ALPHABETS + alphabet] = opening / (opening + 2)
                out[a, b, 3 * ALPHABETS + alphabet] = ending / (ending + 2)
            for index in range(length):
                places[ours[start + index]] = 0


@inner
def _run(ours: Ints, start: int, theirs: Ints, other: int, way: int, most: int) -> int:
    count = 0
    while count < most and ours[start + way * count] == theirs[other + way * count]:
        count += 1
    return count


@inner
def _subsequence(places: Ints, length: int, theirs: Ints, other: int, size: int) -> int:
    """The bit-parallel method. ``places`` has a bit for each place of a symbol in our word."""
    every = (1 << length) - 1
    unmatched = every
    for index in range(other, other + size):
        found = unmatched & places[theirs[index]]
        unmatched = ((unmatched + found) | (unmatched - found)) & every
    matched, common = every & ~unmatched, 0
    while matched:
        matched &= matched - 1
        common += 1
    return common
