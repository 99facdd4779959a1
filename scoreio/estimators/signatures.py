"""Time signatures and their downbeats, from the notes alone.

A network gives each quaver a probability for every metre and place in the bar. The answer is the
likeliest series of regular bars, in which each change of metre or of phase has a cost.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoreio.arrays import Features, Floats, Ints, offsets_of, ranges
from scoreio.estimators.network import NOTES_AT_ONCE, STEPS_AT_ONCE, predict

METRES = ((4, 4), (3, 4), (2, 4), (3, 8), (6, 8), (9, 8), (12, 8), (3, 2), (6, 4), (4, 2), (5, 4))
QUAVERS = np.array([8 * numerator // denominator for numerator, denominator in METRES])
# A class is a metre and a quaver of its bar.
FIRST_CLASS = offsets_of(QUAVERS)
CLASS_METRE = np.repeat(np.arange(len(METRES)), QUAVERS)
CLASS_QUAVER = np.arange(FIRST_CLASS[-1]) - FIRST_CLASS[CLASS_METRE]

_LONGEST_GAP = 16  # quavers; the rest of a longer gap between onsets gets no frames
_HARMONY_SPANS = (1, 2, 3, 4, 6, 8)
_LAGS = (2, 3, 4, 6, 8, 9, 12, 16)

CHANGE_COST = 150.0  # in nats; this and the floor were chosen on validation pieces
PROBABILITY_FLOOR = 0.01

_BLOCK = 24  # quavers between the places where a change is first considered
_HAIR = 16  # parts of a crotchet

# A state is a metre and the quaver, modulo the bar, of its downbeats; they are listed like classes.
_BAR = QUAVERS[CLASS_METRE]
_CYCLE = np.lcm.reduce(QUAVERS)
_CLASS_OF_STATE = FIRST_CLASS[CLASS_METRE] + (np.arange(_CYCLE)[:, None] - CLASS_QUAVER) % _BAR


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


def estimate_signatures(
    onset: Ints, duration: Ints, pitch: Ints, ticks_per_crotchet: int
) -> list[tuple[int, int, int]]:
    """(downbeat, numerator, denominator) at the start and at each change, for sorted notes."""
    # On the coarsest grid that holds the notes, neither starting time nor time unit can matter.
    first = int(onset[0])
    unit = int(np.gcd.reduce(np.concatenate((onset - first, duration, [ticks_per_crotchet]))))
    onset, duration = (onset - first) // unit, duration // unit
    grid = QuaverGrid.fitting(onset, duration, ticks_per_crotchet // unit)
    block_start, scores = _evidence(_drawn_to(grid, onset), duration, pitch, grid)
    if grid.ticks_per_crotchet % 2:  # there is no tick for a downbeat on a quaver
        scores[:, (_BAR % 2 == 1) | (CLASS_QUAVER % 2 == 1)] = -np.inf

    states = _likeliest_states(scores)
    downbeats = grid.tick(block_start - (block_start - CLASS_QUAVER[states]) % _BAR[states])
    signatures: list[tuple[int, int, int]] = []
    for block in np.flatnonzero(np.diff(states, prepend=-1)):
        downbeat = first + unit * int(downbeats[block])
        if not signatures or downbeat > signatures[-1][0]:
            signatures.append((downbeat, *METRES[CLASS_METRE[states[block]]]))
    return signatures


def _drawn_to(grid: QuaverGrid, onset: Ints) -> Ints:
    """Put notes that are a hair off a quaver on it, as in a MIDI file with strummed chords."""
    nearest = grid.tick(grid.quaver(onset + grid.ticks_per_crotchet // 4)[0])
    return np.where(_HAIR * np.abs(onset - nearest) < grid.ticks_per_crotchet, nearest, onset)


def _evidence(onset: Ints, duration: Ints, pitch: Ints, grid: QuaverGrid) -> tuple[Ints, Floats]:
    """The first quaver of each block, and the log probability of each state in it."""
    order = np.lexsort((pitch, onset))
    starts, scores = [], []
    for notes in np.array_split(order, -(-len(order) // NOTES_AT_ONCE)):
        quavers, features = bar_features(onset[notes], duration[notes], pitch[notes], grid)
        stretches = np.split(quavers, range(STEPS_AT_ONCE, len(quavers), STEPS_AT_ONCE))
        for stretch, logits in zip(stretches, predict("bars", features), strict=True):
            probability = np.exp(logits - logits.max(1, keepdims=True))
            probability /= probability.sum(1, keepdims=True)
            of_state = np.take_along_axis(probability, _CLASS_OF_STATE[stretch % _CYCLE], axis=1)
            blocks = np.arange(0, len(stretch), _BLOCK)
            starts.append(stretch[blocks])
            scores.append(np.add.reduceat(np.log(of_state + PROBABILITY_FLOOR), blocks))
    return np.concatenate(starts), np.concatenate(scores)


def _likeliest_states(scores: Floats) -> Ints:
    """Viterbi, where every change costs the same."""
    total = np.zeros(scores.shape[1])
    changed = np.zeros(scores.shape, bool)
    best_before = np.zeros(len(scores), np.int64)
    for block, score in enumerate(scores):
        best_before[block] = total.argmax()
        after_change = total[best_before[block]] - CHANGE_COST
        changed[block] = total < after_change
        total = np.maximum(total, after_change) + score
    states = np.zeros(len(scores), np.int64)
    state = total.argmax()
    for block in reversed(range(len(scores))):
        states[block] = state
        if changed[block, state]:
            state = best_before[block]
    return states


def bar_features(
    onset: Ints, duration: Ints, pitch: Ints, grid: QuaverGrid
) -> tuple[Ints, Features]:
    """The quavers that get a frame, and their frames. None depends on key or starting time."""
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
    in_tuplet = 16 * offset % grid.ticks_per_crotchet > 0
    between = tally(frame[offset > 0])

    length = np.log1p((2 * duration / grid.ticks_per_crotchet).clip(max=16))
    longest = np.zeros(count)
    np.maximum.at(longest, frame[on_grid], length[on_grid])
    height = (pitch - np.median(pitch)) / 12
    features = {
        "in the piece": np.ones(count),
        "struck": chord > 0,
        "notes struck": np.log1p(chord),
        "notes halfway": np.log1p(tally(frame[2 * offset == grid.ticks_per_crotchet])),
        "notes between": np.log1p(between),
        "tuplet notes": np.log1p(tally(frame[in_tuplet])),
        "notes held": np.log1p(np.cumsum(tally(frame + 1) - tally(end))),
        "notes released": np.log1p(tally(end[end_offset == 0])),
        "longest length": longest,
    }
    contours = []
    for name, line in {"bass": lowest, "top": highest}.items():
        step = np.zeros(count)
        step[frame[line[1:]]] = np.diff(pitch[line])
        contours.append(np.sign(step))
        features[f"{name} length"] = of_note(length, line)
        features[f"{name} height"] = of_note(height, line)
        features[f"{name} interval"] = np.tanh(step / 6)
        features[f"{name} repeats"] = (step == 0) & (chord > 0)
        features[f"{name} semitone"] = np.abs(step) == 1

    features |= _harmonic_change(frame, end, (pitch - pitch[0]) % 12, length.clip(max=0.7), count)
    rhythm = longest + 10 * chord + 1000 * between
    for lag in _LAGS:
        alike = sum(contour == np.roll(contour, lag) for contour in contours)
        features[f"rhythm as {lag} before"] = (rhythm == np.roll(rhythm, lag)) & (rhythm > 0)
        features[f"contour as {lag} before"] = alike * (chord > 0) / 2
    return quavers, features


def _harmonic_change(
    frame: Ints, end: Ints, chroma: Ints, weight: np.ndarray, count: int
) -> Features:
    """For each span, how unlike the pitch classes before each frame are to those from it on."""
    size = 12 * (count + 1)
    changes = np.bincount(12 * frame + chroma, weight, size) - np.bincount(
        12 * end + chroma, weight, size
    )
    margin = max(_HARMONY_SPANS)
    sounding = changes.reshape(-1, 12).cumsum(0)[:count]
    so_far = np.pad(sounding, ((margin + 1, margin), (0, 0))).cumsum(0)
    features = {}
    for span in _HARMONY_SPANS:
        windows = so_far[span:] - so_far[:-span]
        windows /= np.sqrt(np.einsum("ij,ij->i", windows, windows) + 0.01)[:, None]
        before, after = windows[margin - span :][:count], windows[margin:][:count]
        features[f"harmonic change {span}"] = 2 * (1 - np.einsum("ij,ij->i", before, after))
    return features
