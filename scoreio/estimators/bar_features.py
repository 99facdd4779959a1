"""What the bars network sees of each quaver. No feature depends on key or starting time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoreio.arrays import Floats, Ints, offsets_of, ranges

METRES = ((4, 4), (3, 4), (2, 4), (3, 8), (6, 8), (9, 8), (12, 8), (3, 2), (6, 4), (4, 2), (5, 4))
QUAVERS = np.array([8 * numerator // denominator for numerator, denominator in METRES])
# A class is a metre and a quaver of its bar.
FIRST_CLASS = offsets_of(QUAVERS)
CLASS_METRE = np.repeat(np.arange(len(METRES)), QUAVERS)
CLASS_QUAVER = np.arange(FIRST_CLASS[-1]) - FIRST_CLASS[CLASS_METRE]

_LONGEST_GAP = 16  # quavers; the rest of a longer gap between onsets gets no frames
_HARMONY_SPANS = (1, 2, 3, 4, 6, 8)
_LAGS = (2, 3, 4, 6, 8, 9, 12, 16)


@dataclass(frozen=True)
class QuaverGrid:
    """The grid of quavers on which most of the sound starts.

    Quaver q is at tick ``origin + q * ticks_per_crotchet / 2``; ``origin`` is a note's onset.
    """

    origin: int
    ticks_per_crotchet: int

    @classmethod
    def fitting(cls, onset: Ints, duration: Ints, ticks_per_crotchet: int) -> Self:
        offset = 2 * (onset - onset[0]) % ticks_per_crotchet
        _, first, which = np.unique(offset, return_index=True, return_inverse=True)
        weight = np.bincount(which, np.minimum(duration, 2 * ticks_per_crotchet))
        return cls(int(onset[first[weight.argmax()]]), ticks_per_crotchet)

    def quaver(self, ticks: Ints) -> tuple[Ints, Ints]:
        """The quaver in which each tick lies, and how far into it, in half ticks."""
        return np.divmod(2 * (ticks - self.origin), self.ticks_per_crotchet)

    def tick(self, quaver: Ints) -> Ints:
        return self.origin + quaver * self.ticks_per_crotchet // 2


def bar_features(onset: Ints, duration: Ints, pitch: Ints, grid: QuaverGrid) -> tuple[Ints, Floats]:
    """The quavers that get a frame, and their frames, from notes in order of onset and pitch."""
    quaver, offset = grid.quaver(onset)
    struck = np.unique(quaver)
    quavers = ranges(struck, struck + np.diff(struck, append=struck[-1] + 4).clip(max=_LONGEST_GAP))
    frame = np.searchsorted(quavers, quaver)
    end_quaver, end_offset = grid.quaver(onset + duration)
    end = np.searchsorted(quavers, end_quaver + (end_offset > 0))
    count = len(quavers)

    def tally(frames: Ints) -> Ints:
        return np.bincount(frames, minlength=count + 1)[:count]

    def of_note(values: np.ndarray, notes: Ints) -> np.ndarray:
        column = np.zeros(count)
        column[frame[notes]] = values[notes]
        return column

    on_grid = np.flatnonzero(offset == 0)
    lowest = on_grid[np.diff(frame[on_grid], prepend=-1) > 0]
    highest = on_grid[np.diff(frame[on_grid], append=count) > 0]
    chord = tally(frame[on_grid])
    halfway = tally(frame[2 * offset == grid.ticks_per_crotchet])
    in_tuplet = 16 * offset % grid.ticks_per_crotchet > 0
    between = tally(frame[offset > 0])
    held = np.cumsum(tally(frame + 1) - tally(end))

    length = np.log1p((2 * duration / grid.ticks_per_crotchet).clip(max=16))
    longest = np.zeros(count)
    np.maximum.at(longest, frame[on_grid], length[on_grid])
    height = (pitch - np.median(pitch)) / 12
    bass, top = of_note(height, lowest), of_note(height, highest)
    columns = [
        np.ones(count),
        chord > 0,
        *map(np.log1p, (chord, halfway, between, tally(frame[in_tuplet]), held)),
        np.log1p(tally(end[end_offset == 0])),
        longest,
        of_note(length, lowest),
        of_note(length, highest),
        bass,
        top,
    ]
    steps = []
    for line in (lowest, highest):
        step = np.zeros(count)
        step[frame[line[1:]]] = np.diff(pitch[line])
        columns += [np.tanh(step / 6), (step == 0) & (chord > 0), np.abs(step) == 1]
        steps.append(step)

    columns += _harmonic_change(frame, end, (pitch - pitch[0]) % 12, np.minimum(length, 0.7), count)
    rhythm = longest + 10 * chord + 1000 * between
    for lag in _LAGS:
        alike = sum(np.sign(step) == np.sign(np.roll(step, lag)) for step in steps)
        columns += [(rhythm == np.roll(rhythm, lag)) * (rhythm > 0), alike * (chord > 0) / 2]
    return quavers, np.column_stack(columns).astype(np.float32)


def _harmonic_change(
    frame: Ints, end: Ints, chroma: Ints, weight: np.ndarray, count: int
) -> list[np.ndarray]:
    """For each span, how unlike the pitch classes before each frame are to those from it on."""
    size = 12 * (count + 1)
    changes = np.bincount(12 * frame + chroma, weight, size) - np.bincount(
        12 * end + chroma, weight, size
    )
    margin = max(_HARMONY_SPANS)
    sounding = changes.reshape(-1, 12).cumsum(0)[:count]
    so_far = np.pad(sounding, ((margin + 1, margin), (0, 0))).cumsum(0)
    columns = []
    for span in _HARMONY_SPANS:
        windows = so_far[span:] - so_far[:-span]
        windows /= np.sqrt(np.einsum("ij,ij->i", windows, windows) + 0.01)[:, None]
        before, after = windows[margin - span :][:count], windows[margin:][:count]
        columns.append(2 * (1 - np.einsum("ij,ij->i", before, after)))
    return columns
