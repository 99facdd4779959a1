"""Features of each note of a line: its metre, rhythm and intervals, and what repeats around it."""

import numpy as np

from scoreio.arrays import Ints
from scoreio.lines import Aspect, Lines, blend, classes_of

_EITHER_SIDE = ((0, 3), (0, 6), (3, 0), (6, 0))
# (aspect, notes before, notes after): the neighbourhoods whose repeats are counted.
_COUNTED: tuple[tuple[Aspect, int, int], ...] = (
    *(("figure", 0, n) for n in (1, 2, 4, 7, 15)),
    *(("figure", n, 0) for n in (1, 2, 4, 7, 15)),
    *(("gesture", *sides) for sides in _EITHER_SIDE),
    *(("rhythm", *sides) for sides in _EITHER_SIDE),
    ("melody", 2, 2),
)
_DESCRIBED: tuple[tuple[Aspect, int, int], ...] = (
    ("figure", 1, 1),
    ("figure", 0, 4),
    ("figure", 4, 0),
    ("gesture", 3, 3),
)
# The neighbourhoods whose repeats share their state in the network.
POOLED: tuple[tuple[Aspect, int, int], ...] = (
    ("figure", 0, 3),
    ("figure", 3, 0),
    ("figure", 1, 1),
    ("figure", 3, 3),
    ("figure", 8, 8),
    ("gesture", 2, 2),
    ("gesture", 0, 6),
    ("gesture", 6, 0),
    ("rhythm", 3, 3),
)


def neighbourhood_classes(lines: Lines, aspect: Aspect, before: int, after: int) -> Ints:
    """Equal for notes at the same place in repeats of one figure."""
    here = np.arange(len(lines))
    keys = lines.keys(aspect, here - before, here + after)
    # Rhythm alone says little unless it falls alike in the bar.
    return classes_of(blend(keys, lines.since_downbeat) if aspect == "rhythm" else keys)


def metre_features(lines: Lines) -> list[np.ndarray]:
    """Where each note falls in its bar and in the piece."""
    score, offset, bar = lines.score, lines.since_downbeat, lines.bar_length
    beat = score.bars.beat_crotchets()[score.bars.index_at(lines.onset)] * score.ticks_per_crotchet
    phase = offset / bar
    bars_in = (lines.onset - score.onset[0]) / bar
    return [
        offset == 0,
        2 * offset == bar,
        *(offset * parts % beat == 0 for parts in (1, 2)),
        offset + lines.gap == bar,
        offset + lines.gap > bar,
        (offset + lines.gap) % beat == 0,
        np.sin(2 * np.pi * phase),
        np.cos(2 * np.pi * phase),
        phase,
        np.log2(bar / lines.usual_gap) / 2 - 1,
        np.exp(-bars_in / 2),
        np.exp(-bars_in / 16),
    ]


def direction_features(lines: Lines) -> list[np.ndarray]:
    """The intervals around each note. Inverting the melody negates these, and no others."""
    columns = [np.tanh(np.roll(lines.step, back) / 3) for back in (-2, -1, 0, 1, 2, 3)]
    for size in (1, 2):
        signed = np.sign(lines.step) * (np.abs(lines.step) == size)
        columns += [signed, np.roll(signed, 1)]
    return columns


def motion_features(lines: Lines) -> list[np.ndarray]:
    """The rhythm, rests and sizes of intervals around each note."""
    gap = np.log2(np.minimum(lines.gap, 4 * lines.bar_length) / lines.usual_gap) / 2
    rest = np.clip(lines.gap - lines.duration, 0, 2 * lines.bar_length) / lines.usual_gap
    columns = []
    for back in (0, 1):
        step, leap = np.roll(lines.step, back), np.roll(lines.leap, back)
        columns += [np.abs(step) == size for size in (0, 1, 2)]
        columns += [np.abs(leap) == 1, np.abs(leap) == 12, np.log1p(np.abs(step))]
        columns += [np.roll(x, back) for x in (lines.is_last, rest > 0, np.log1p(rest))]
    columns += [np.roll(gap, back) for back in (-2, -1, 0, 1, 2, 3)]
    columns += [lines.gap == np.roll(lines.gap, back) for back in (-1, 1)]
    columns += [lines.pitch == np.roll(lines.pitch, back) for back in (-4, -3, -2, 2, 3, 4)]
    return columns


def sequence_features(lines: Lines) -> list[np.ndarray]:
    """Whether the line does the same half a bar, or one, two or four bars, earlier and later."""
    here = np.arange(len(lines))
    clock = lines.onset + lines.line * (np.ptp(lines.onset) + 8 * lines.bar_length.max())
    gesture, figure = lines.keys("gesture", here, here + 2), lines.keys("figure", here, here + 2)
    columns = []
    for half_bars in (-8, -4, -2, -1, 1, 2, 4, 8):
        wanted = clock + lines.bar_length * half_bars // 2
        other = np.minimum(np.searchsorted(clock, wanted), len(lines) - 1)
        found = clock[other] == wanted
        same = (lines.gap[other] == lines.gap, gesture[other] == gesture, figure[other] == figure)
        columns += [found * np.mean(same, axis=0), found & (lines.pitch[other] == lines.pitch)]
        if abs(half_bars) == 2:
            columns.append(np.log1p(np.abs(other - here)) / 2)
    return columns


def repetition_features(lines: Lines) -> list[np.ndarray]:
    """How often, how widely and in how many keys the figures around each note occur."""
    columns = []
    for neighbourhood in _COUNTED:
        figure = neighbourhood_classes(lines, *neighbourhood)
        columns.append(np.log1p(np.bincount(figure, lines.novelty)[figure]) / 2)
    start, span = lines.onset.min(), np.ptp(lines.onset) + 1
    bars_in = (lines.onset - start) / lines.bar_length
    for neighbourhood in _DESCRIBED:
        figure = neighbourhood_classes(lines, *neighbourhood)
        first = np.full(figure.max() + 1, np.inf)
        np.minimum.at(first, figure, bars_in)
        columns += [
            np.log(_distinct(figure, lines.pitch % 12)) / 2,
            _distinct(figure, lines.line // 2) > 1,
            _distinct(figure, (lines.onset - start) * 16 // span) / 8,
            np.exp(-first[figure] / 8),
            np.log(_mode_share(figure, lines.since_downbeat)) / 2,
        ]
    return columns


def _distinct(figure: Ints, value: Ints) -> Ints:
    """For each note, the number of different values among the notes of its class."""
    firsts = np.unique(blend(figure, value), return_index=True)[1]
    return np.bincount(figure[firsts])[figure]


def _mode_share(figure: Ints, value: Ints) -> np.ndarray:
    """For each note, the share of its class that has its value."""
    both = classes_of(blend(figure, value))
    return np.bincount(both)[both] / np.bincount(figure)[figure]
