"""Which statements of a pattern are listed: every strict copy, each once, and none too far."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from rpd.melody.closeness import BEST_VARIED, closeness
from scoreio.arrays import Ints, offsets_of
from scoreio.lines import Lines
from scoreio.patterns import Patterns, PatternSet
from scoreio.score import Score

# A statement doubles another if it moves with it at this share of the shorter one's onsets.
TOGETHER = 0.75

_Move = tuple[int, int, int]


class Holders:
    """The numbers of the statements that have each note, or that make each move."""

    def __init__(self) -> None:
        self._holders: dict[Hashable, list[int]] = {}

    def add(self, statement: int, items: Iterable[Hashable]) -> None:
        for item in items:
            self._holders.setdefault(item, []).append(statement)

    def most_of(self, items: Iterable[Hashable]) -> tuple[int, int]:
        """The statement that has most of these, and how many; -1 and 0 if none has any."""
        met = Counter(statement for item in items for statement in self._holders.get(item, ()))
        return met.most_common(1)[0] if met else (-1, 0)


def is_distinctive(pitch: Ints) -> bool:
    """Whether a melody has six notes, four pitches and two turns, unlike a scale or a trill."""
    directions = np.sign(np.diff(pitch))
    turns = int(np.count_nonzero(np.diff(directions[directions != 0])))
    return len(pitch) >= 6 and len(set(pitch.tolist())) >= 4 and turns >= 2


def strict_copies(voices: Lines, melody: Ints, *, plain: bool) -> Ints:
    """The rows of each stretch of a voice with the intervals and rhythm of the rows ``melody``.

    Unless they must be ``plain``, they may be inverted, or at another speed.
    """
    score, size = voices.score, len(melody)
    gaps, leaps = np.diff(score.onset[melody]), np.diff(score.pitch[melody])
    starts = []
    for direction in (1,) if plain else (1, -1):
        start = np.flatnonzero(
            voices.line[size - 1 :] == voices.line[: max(len(voices) - size + 1, 0)]
        )
        for link, (gap, leap) in enumerate(zip(gaps, leaps, strict=True)):
            start = start[np.abs(voices.leap[start + link] - direction * leap) <= 2]
            first_gap = gaps[0] if plain else voices.gap[start]
            start = start[voices.gap[start + link] * gaps[0] == gap * first_gap]
        starts.append(start)
    rows = voices.row[np.unique(np.concatenate(starts))[:, None] + np.arange(size)]
    near = closeness(score, melody, rows.ravel(), size * np.arange(len(rows) + 1))
    return rows[near > BEST_VARIED]


def without_doublings(score: Score, patterns: Patterns) -> Patterns:
    """With each statement that several parts share listed once, if a pattern then still recurs."""
    kept, details = [], []
    for occurrences, each in zip(patterns, patterns.details, strict=True):
        leaders, prototype = leading(score, occurrences, each.prototype)
        if len(leaders) > 1:
            kept.append(leaders)
            details.append(replace(each, prototype=prototype))
    return Patterns.from_lists(kept, details)


def leading(
    score: Score, occurrences: Sequence[np.ndarray], prototype: int
) -> tuple[list[np.ndarray], int]:
    """The occurrences that double no other, in order of time, and the prototype's new index.

    Of parts that move together, the one with most of the statement leads, or else the highest.
    """
    moves = [moves_of(score, rows) for rows in occurrences]
    heights = [score.pitch[rows].mean() for rows in occurrences]
    moving, leaders = Holders(), []
    for at in sorted(range(len(moves)), key=lambda at: (-len(moves[at]), -heights[at])):
        leader, count = moving.most_of(moves[at])
        if not count or count < TOGETHER * len(moves[at]):
            leaders.append(leader := at)
            moving.add(at, moves[at])
        if at == prototype:
            model = leader
    leaders.sort(key=lambda at: occurrences[at][0])
    return [occurrences[at] for at in leaders], leaders.index(model)


def within_tolerance(score: Score, patterns: PatternSet, tolerance: float) -> Patterns:
    """Only the occurrences with a closeness of 1 - ``tolerance``, and the patterns that recur."""
    kept, details = [], []
    for block in patterns.blocks():
        for index, occurrences in enumerate(block):
            prototype = block.details[index].prototype if block.details else 0
            rows, offsets = np.concatenate(occurrences), offsets_of([*map(len, occurrences)])
            near = closeness(score, occurrences[prototype], rows, offsets)
            chosen = np.flatnonzero(near >= round(1 - tolerance, 9)).tolist()
            if len(chosen) >= min(2, len(occurrences)):
                kept.append([occurrences[at] for at in chosen])
                if block.details:
                    details.append(replace(block.details[index], prototype=chosen.index(prototype)))
    return Patterns.from_lists(kept, details)


def moves_of(score: Score, rows: np.ndarray) -> list[_Move]:
    """From each onset's highest note to the next: the two onsets, and the direction."""
    top = rows[np.diff(score.onset[rows], append=score.onset[rows[-1]] + 1) != 0]
    onsets, directions = score.onset[top].tolist(), np.sign(np.diff(score.pitch[top])).tolist()
    return list(zip(onsets, onsets[1:], directions, strict=False))
