"""Staves for notes that come without them."""

import numpy as np

from scoreio.arrays import Ints
from scoreio.estimators.network import NOTES_AT_ONCE, predict
from scoreio.estimators.staff_features import staff_features

_MELODY_OVERLAPS = 0.05  # the share of notes that may overlap the next in a single melody


def estimate_staves(onset: Ints, duration: Ints, pitch: Ints, ticks_per_crotchet: int) -> Ints:
    """0 (upper) or 1 (lower) for each note, given in order of onset and pitch.

    Notes are shared between two hands as a keyboard score would share them, whatever the key. A
    single melody stays on staff 0.
    """
    overlaps = 2 * np.diff(onset) < duration[:-1]
    if overlaps.sum() <= _MELODY_OVERLAPS * len(onset):
        return np.zeros(len(onset), np.int64)
    staves = []
    for notes in np.array_split(np.arange(len(onset)), -(-len(onset) // NOTES_AT_ONCE)):
        features = staff_features(onset[notes], duration[notes], pitch[notes], ticks_per_crotchet)
        staves.append(predict("staves", features).argmax(axis=1))
    return np.concatenate(staves)
