"""Features of each note of a line: its metre, rhythm and intervals, and what repeats around it.

A signed number in a name counts notes from this one, so "gap -1" leads up to it.
"""

from typing import NamedTuple

import numpy as np

from scoreio.arrays import Features, Ints, prefixed
from scoreio.lines import Aspect, Lines, class_sizes, classes_of, row_hashes

# Inverting a melody negates the features whose names start with this, and no others.
SIGNED = "signed"


class Window(NamedTuple):
    """So many notes before and after a note, compared in one aspect."""

    aspect: Aspect
    before: int
    after: int

    def __str__(self) -> str:
        return f"{self.aspect} -{self.before}..+{self.after}"

    def classes(self, lines: Lines) -> Ints:
        """Equal for notes at the same place in repeats of one figure."""
        here = np.arange(len(lines))
        keys = lines.keys(self.aspect, here - self.before, here + self.after)
        # Rhythm alone says little unless it falls alike in the bar.
        return classes_of(
            row_hashes(keys, lines.since_downbeat) if self.aspect == "rhythm" else keys
        )


_EITHER_SIDE = ((0, 3), (0, 6), (3, 0), (6, 0))
_COUNTED = (
    *(Window("figure", 0, n) for n in (1, 2, 4, 7, 15)),
    *(Window("figure", n, 0) for n in (1, 2, 4, 7, 15)),
    *(Window("gesture", *sides) for sides in _EITHER_SIDE),
    *(Window("rhythm", *sides) for sides in _EITHER_SIDE),
    Window("melody", 2, 2),
    *(Window("melody", *sides) for n in (4, 7) for sides in ((0, n), (n, 0))),
)
_IMITATED = (
    *(Window("figure", *sides) for n in (2, 4) for sides in ((0, n), (n, 0))),
    *(Window("melody", *sides) for n in (4, 7) for sides in ((0, n), (n, 0))),
)
_NEARBY_BARS = 6
_DESCRIBED = (*(Window("figure", *x) for x in ((1, 1), (0, 4), (4, 0))), Window("gesture", 3, 3))
_POOLED = (
    *(Window("figure", *sides) for sides in ((0, 3), (3, 0), (1, 1), (3, 3), (8, 8))),
    *(Window("gesture", *sides) for sides in ((2, 2), (0, 6), (6, 0))),
    Window("rhythm", 3, 3),
    *(Window("melody", *sides) for sides in ((0, 4), (4, 0))),
)


def melody_features(lines: Lines) -> tuple[Features, Features]:
    """The features, and the pools: the repeats that share their state in the network."""
    classes = {x: x.classes(lines) for x in {*_COUNTED, *_DESCRIBED, *_IMITATED, *_POOLED}}
    features = {
        **prefixed(SIGNED, _direction(lines)),
        **_metre(lines),
        **_motion(lines),
        **_sequences(lines),
        **_repetition(lines, classes),
        **_imitation(lines, classes),
    }
    return features, {str(window): classes[window] for window in _POOLED}


def _at(values: np.ndarray, offset: int) -> np.ndarray:
    return np.roll(values, -offset)


def _direction(lines: Lines) -> Features:
    features = {f"interval {at:+}": np.tanh(_at(lines.step, at) / 3) for at in range(2, -4, -1)}
    for name, size in {"step": 1, "third": 2}.items():
        signed = np.sign(lines.step) * (np.abs(lines.step) == size)
        features |= {f"{name} {at:+}": _at(signed, at) for at in (0, -1)}
    return features


def _metre(lines: Lines) -> Features:
    """Where each note falls in its bar and in the piece."""
    score, offset, bar = lines.score, lines.since_downbeat, lines.bar_length
    beat = score.bars.beat_crotchets()[score.bars.index_at(lines.onset)] * score.ticks_per_crotchet
    phase = offset / bar
    bars_in = (lines.onset - score.onset[0]) / bar
    return {
        "on downbeat": offset == 0,
        "at half bar": 2 * offset == bar,
        "on beat": offset % beat == 0,
        "on half beat": 2 * offset % beat == 0,
        "next on downbeat": offset + lines.gap == bar,
        "next past downbeat": offset + lines.gap > bar,
        "next on beat": (offset + lines.gap) % beat == 0,
        "sine of bar phase": np.sin(2 * np.pi * phase),
        "cosine of bar phase": np.cos(2 * np.pi * phase),
        "bar phase": phase,
        "notes in a bar": np.log2(bar / lines.usual_gap) / 2 - 1,
        "in first bars": np.exp(-bars_in / 2),
        "in first section": np.exp(-bars_in / 16),
    }


def _motion(lines: Lines) -> Features:
    """The rhythm, rests and sizes of intervals around each note."""
    gap = np.log2(np.minimum(lines.gap, 4 * lines.bar_length) / lines.usual_gap) / 2
    rest = np.clip(lines.gap - lines.duration, 0, 2 * lines.bar_length) / lines.usual_gap
    step, leap = np.abs(lines.step), np.abs(lines.leap)
    moves = {
        "repeated note": step == 0,
        "step": step == 1,
        "third": step == 2,
        "semitone": leap == 1,
        "octave": leap == 12,
        "interval size": np.log1p(step),
        "end of line": lines.is_last,
        "rest": rest > 0,
        "rest length": np.log1p(rest),
    }
    return {
        **{f"{name} {at:+}": _at(x, at) for at in (0, -1) for name, x in moves.items()},
        **{f"gap {at:+}": _at(gap, at) for at in range(2, -4, -1)},
        **{f"same gap {at:+}": lines.gap == _at(lines.gap, at) for at in (1, -1)},
        **{f"same pitch {x:+}": lines.pitch == _at(lines.pitch, x) for x in (4, 3, 2, -2, -3, -4)},
    }


def _sequences(lines: Lines) -> Features:
    """Whether the line does the same half a bar, or one, two or four bars, earlier and later."""
    here = np.arange(len(lines))
    clock = lines.onset + lines.line * (np.ptp(lines.onset) + 8 * lines.bar_length.max())
    gesture, figure = lines.keys("gesture", here, here + 2), lines.keys("figure", here, here + 2)
    features: Features = {}
    for half_bars in (-8, -4, -2, -1, 1, 2, 4, 8):
        wanted = clock + lines.bar_length * half_bars // 2
        other = np.minimum(np.searchsorted(clock, wanted), len(lines) - 1)
        found = clock[other] == wanted
        same = (lines.gap[other] == lines.gap, gesture[other] == gesture, figure[other] == figure)
        there = {
            "same figure": found * np.mean(same, axis=0),
            "same pitch": found & (lines.pitch[other] == lines.pitch),
        }
        if abs(half_bars) == 2:
            there["notes between"] = np.log1p(np.abs(other - here)) / 2
        features |= prefixed(f"{half_bars:+} half bars:", there)
    return features


def _repetition(lines: Lines, classes: dict[Window, Ints]) -> Features:
    """How often, how widely and in how many keys the figures around each note occur."""
    features: Features = {}
    for window in _COUNTED:
        figure = classes[window]
        features[f"{window}: count"] = (
            np.log1p(np.bincount(figure, lines.repeat_weight)[figure]) / 2
        )
    start, span = lines.onset.min(), np.ptp(lines.onset) + 1
    bars_in = (lines.onset - start) / lines.bar_length
    for window in _DESCRIBED:
        figure = classes[window]
        first = np.full(figure.max() + 1, np.inf)
        np.minimum.at(first, figure, bars_in)
        described = {
            "keys": np.log(_distinct(figure, lines.pitch % 12)) / 2,
            "in several staves": _distinct(figure, lines.line // 2) > 1,
            "spread": _distinct(figure, (lines.onset - start) * 16 // span) / 8,
            "first heard early": np.exp(-first[figure] / 8),
            "on its usual beat": np.log(_mode_share(figure, lines.since_downbeat)) / 2,
        }
        features |= prefixed(f"{window}:", described)
    return features


def _imitation(lines: Lines, classes: dict[Window, Ints]) -> Features:
    """How often the figures around each note come again within a few bars, and in which lines."""
    reach = _NEARBY_BARS * int(np.median(lines.bar_length))
    span = np.ptp(lines.onset) + 2 * reach + 1

    def nearby(kind: Ints, weight: np.ndarray) -> np.ndarray:
        clock = kind * span + lines.onset
        order = np.argsort(clock)
        sums, clock = np.concatenate(([0], np.cumsum(weight[order]))), clock[order]
        upto = [sums[np.searchsorted(clock, clock + ticks)] for ticks in (-reach, 0, 1, reach + 1)]
        counts = np.empty(len(order))
        counts[order] = upto[1] - upto[0] + upto[3] - upto[2]
        return counts

    features: Features = {}
    for window in _IMITATED:
        kind, weight = classes[window], 1 / lines.doublers
        anywhere, own = (
            nearby(x, weight) for x in (kind, kind * (lines.line[-1] + 1) + lines.line)
        )
        features[f"{window}: nearby in this line"] = np.log1p(own)
        features[f"{window}: nearby in others"] = np.log1p(anywhere - own)
    return features


def _distinct(figure: Ints, value: Ints) -> Ints:
    """For each note, the number of different values among the notes of its class."""
    firsts = np.unique(row_hashes(figure, value), return_index=True)[1]
    return np.bincount(figure[firsts])[figure]


def _mode_share(figure: Ints, value: Ints) -> np.ndarray:
    """For each note, the share of its class that has its value."""
    return class_sizes(row_hashes(figure, value)) / np.bincount(figure)[figure]
