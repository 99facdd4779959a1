"""Time signatures and their downbeats, from the notes alone.

A network gives each quaver a probability for every metre and place in the bar. The answer is the
likeliest series of regular bars, in which each change of metre or of phase has a cost.
"""

import numpy as np

from scoreio.arrays import Floats, Ints
from scoreio.estimators.bar_features import (
    CLASS_METRE,
    CLASS_QUAVER,
    FIRST_CLASS,
    METRES,
    QUAVERS,
    QuaverGrid,
    bar_features,
)
from scoreio.estimators.network import NOTES_AT_ONCE, predict

CHANGE_COST = 150.0  # in nats; this and the floor were chosen on validation pieces
PROBABILITY_FLOOR = 0.01

_BLOCK = 24  # quavers between the places where a change is first considered
_HAIR = 16  # parts of a crotchet

# A state is a metre and the quaver, modulo the bar, of its downbeats; they are listed like classes.
_BAR = QUAVERS[CLASS_METRE]
_CYCLE = np.lcm.reduce(QUAVERS)
_CLASS_OF_STATE = FIRST_CLASS[CLASS_METRE] + (np.arange(_CYCLE)[:, None] - CLASS_QUAVER) % _BAR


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
        logits = predict("bars", features)
        probability = np.exp(logits - logits.max(1, keepdims=True))
        probability /= probability.sum(1, keepdims=True)
        of_state = np.take_along_axis(probability, _CLASS_OF_STATE[quavers % _CYCLE], axis=1)
        blocks = np.arange(0, len(quavers), _BLOCK)
        starts.append(quavers[blocks])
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
