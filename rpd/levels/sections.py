"""Sections: each repeated stretch with all its returns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.levels.repeats import Repeat, usual_bar
from rpd.melody.found import Found
from scoreio.arrays import Ints
from scoreio.score import Score

MOST_SECTIONS = 12

_MOST_REPEATS = 200
_LEAST_LIKENESS = 0.7

# A repeat carries a section to another place if it covers this share of it.
_CARRIED = 0.8

# A return has at least this share of the notes of the stretch that it repeats.
_LEAST_FILLED = 0.4

# Two sections are one if they overlap so much; written-out repeats only if they overlap more.
_SAME, _SAME_WRITTEN_OUT = 0.6, 0.85

# A section inside another is listed if it is so long, or its returns fill this share of the piece.
_LONG_BARS, _PERVASIVE = 12, 0.25


class Section(NamedTuple):
    """Stretches of ``length`` ticks from each of the rising ``starts``."""

    starts: Ints
    length: int
    likeness: float
    is_written_out: bool

    @property
    def coverage(self) -> float:
        return len(self.starts) * self.length * self.likeness

    def found_in(self, score: Score) -> Found:
        bounds = np.searchsorted(score.onset, [self.starts, self.starts + self.length]).T
        return Found([np.arange(*rows) for rows in bounds], 0, self.likeness)


def find_sections(repeats: Sequence[Repeat], score: Score) -> list[Section]:
    """Those that cover most first."""
    onset, long = score.onset, _LONG_BARS * usual_bar(score)
    piece = int(np.ptp(onset))
    faithful = [repeat for repeat in repeats if repeat.likeness >= _LEAST_LIKENESS]
    faithful.sort(key=lambda repeat: (repeat.start - repeat.stop) * repeat.likeness**4)
    faithful = faithful[:_MOST_REPEATS]
    onward = np.array([(each.start, each.stop, each.lag) for each in faithful]).reshape(-1, 3)
    start, stop, lag = onward.T
    moves = np.vstack((onward, np.column_stack((start + lag, stop + lag, -lag))))
    candidates: list[Section] = []
    for repeat in sorted(faithful, key=lambda repeat: not repeat.is_written_out):
        starts, length = np.array([0, repeat.lag]) + repeat.start, repeat.stop - repeat.start
        pair = Section(starts, length, repeat.likeness, repeat.is_written_out)
        if all(_overlap(pair, other) <= _SAME_WRITTEN_OUT for other in candidates):
            starts = _returns(starts.tolist(), length, moves)
            # A repeat may span a long rest, and so carry a section to where nothing is played.
            notes = np.searchsorted(onset, starts + length) - np.searchsorted(onset, starts)
            starts = starts[notes >= _LEAST_FILLED * notes[starts == repeat.start]]
            if len(starts) > 1:
                candidates.append(pair._replace(starts=starts))

    sections: list[Section] = []
    for each in sorted(candidates, key=lambda each: (not each.is_written_out, -each.coverage)):
        is_slight = not each.is_written_out and each.length < long
        if is_slight and each.coverage < _PERVASIVE * piece and _is_inside(each, candidates):
            continue
        if each.is_written_out or not any(_repeats(each, other) for other in sections):
            sections.append(each)
    return sorted(sections, key=lambda section: -section.coverage)[:MOST_SECTIONS]


def _returns(starts: list[int], length: int, moves: Ints) -> Ints:
    """``starts``, with every place that the repeats carry one of them to, unless it overlaps."""
    begin, end, lag = moves.T
    for start in starts:
        covered = np.minimum(end, start + length) - np.maximum(begin, start)
        for place in (start + lag[covered >= _CARRIED * length]).tolist():
            if np.abs(np.subtract(starts, place)).min() >= 0.9 * length:
                starts.append(place)
    return np.sort(starts)


def _common(section: Section, other: Section) -> int:
    """The most ticks that a return of one shares with a return of the other."""
    starts = section.starts[:, None]
    stops = np.minimum(starts + section.length, other.starts + other.length)
    return int(np.max(stops - np.maximum(starts, other.starts)))


def _overlap(section: Section, other: Section) -> float:
    common = _common(section, other)
    return common / (section.length + other.length - common)


def _repeats(section: Section, other: Section) -> bool:
    """Whether it is ``other`` again, and not a da capo that joins written-out repeats."""
    is_da_capo = other.is_written_out and section.length > other.length and section.likeness > 0.97
    return not is_da_capo and _overlap(section, other) > _SAME


def _is_inside(section: Section, others: Sequence[Section]) -> bool:
    longer = (other for other in others if other.length > 1.5 * section.length)
    return any(_common(section, other) >= _CARRIED * section.length for other in longer)
