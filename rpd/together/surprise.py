"""How unusual a melody is, in bits: scales, broken chords and stock endings have few."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.melody.passages import Passages
from scoreio.arrays import Floats, Ints
from scoreio.lines import Lines, row_hashes

# A note's move to the next is two symbols: its staff steps, and its change of note value. Each is
# predicted from so many before it.
ASPECTS = ("steps", "pace")
ORDER = 3

_WIDEST = 7
_SYMBOLS = 2 * _WIDEST + 1
_MOST_BITS = 7
# A move that goes on repeating what came a few notes before, in the same passage, tells little.
_LONGEST_PERIOD, _ECHO_BITS = 8, 0.4
# In learning, a score's figures of so many moves count once, however often they come.
_FIGURE_MOVES = 7
_PRIOR_COUNT = 20

# For each aspect: the bits of a symbol after no symbols, then after one, and so on, flattened.
Background = Mapping[str, Floats]

_TABLE_STARTS = np.cumsum([0, *(_SYMBOLS ** (order + 1) for order in range(ORDER))])


def symbols_of(lines: Lines) -> dict[str, Ints]:
    pace = np.round(2 * np.log2(lines.gap / np.roll(lines.gap, 1))).astype(np.int64)
    moves = zip(ASPECTS, (lines.step, pace), strict=True)
    return {aspect: move.clip(-_WIDEST, _WIDEST) + _WIDEST for aspect, move in moves}


def _cells(symbol: Ints, place: Ints, order: Ints) -> Ints:
    """Where a background has the symbols at these places, after ``order`` others."""
    digits = (
        symbol.take(place - back, mode="wrap") * _SYMBOLS**back * (back <= order)
        for back in range(ORDER + 1)
    )
    return _TABLE_STARTS[order] + sum(digits)


def learn_background(scores: Iterable[Lines]) -> Background:
    """Each order falls back on the one below, where it has seen little."""
    size = _TABLE_STARTS[-1] + _SYMBOLS ** (ORDER + 1)
    counts = {aspect: np.zeros(size) for aspect in ASPECTS}
    for lines in scores:
        here = np.arange(_FIGURE_MOVES, len(lines) - 1)
        here = here[lines.line[here - _FIGURE_MOVES] == lines.line[here + 1]]
        figure = row_hashes(lines.keys("figure", here + 1 - _FIGURE_MOVES, here + 1))
        here = here[np.unique(figure, return_index=True)[1]]
        for aspect, symbol in symbols_of(lines).items():
            for order in range(ORDER + 1):
                np.add.at(counts[aspect], _cells(symbol, here, np.full(len(here), order)), 1)
    background = {}
    for aspect, count in counts.items():
        chances = [np.full(_SYMBOLS, 1 / _SYMBOLS)]
        for order, table in enumerate(np.split(count, _TABLE_STARTS[1:])):
            seen = table.reshape((_SYMBOLS,) * (order + 1))
            total = seen.sum(axis=-1, keepdims=True)
            chances.append((seen + _PRIOR_COUNT * chances[-1]) / (total + _PRIOR_COUNT))
        bits = -np.log2(np.concatenate([each.ravel() for each in chances[1:]]))
        background[aspect] = bits.clip(max=_MOST_BITS).astype(np.float32)
    return background


@dataclass(frozen=True, eq=False)
class Surprise:
    """Of the moves along some lines."""

    lines: Lines
    background: Background

    @cached_property
    def symbols(self) -> dict[str, Ints]:
        return symbols_of(self.lines)

    def of_moves(self, aspect: str, place: Ints, before: Ints) -> Floats:
        """Of the moves from these places, each with so many ``before`` it in its passage."""
        symbol, known = self.symbols[aspect], before - (aspect == "pace")
        bits = self.background[aspect][_cells(symbol, place, known.clip(0, ORDER))]
        is_echo = self._period[aspect][place] < known
        return np.where(is_echo, np.minimum(bits, _ECHO_BITS), bits) * (known >= 0)

    def of(self, passages: Passages) -> np.ndarray:
        """Of each passage's intervals and rhythm."""
        moves = Passages(passages.lines, passages.first, passages.last - 1)
        place, owner = moves.places(), moves.owners()
        bits = sum(self.of_moves(aspect, place, place - moves.first[owner]) for aspect in ASPECTS)
        return np.bincount(owner, bits, len(passages))

    @cached_property
    def _period(self) -> dict[str, np.ndarray]:
        """How soon before each move it came together with the one before it, if it did."""
        periods = {}
        for aspect, symbol in self.symbols.items():
            periods[aspect] = period = np.full(len(symbol), np.inf)
            for lag in range(_LONGEST_PERIOD, 0, -1):
                is_same = symbol == np.roll(symbol, lag)
                period[is_same & np.roll(is_same, 1)] = lag
        return periods
