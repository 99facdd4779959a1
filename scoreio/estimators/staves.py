"""Staves for notes that come without them."""

import numpy as np

from scoreio.arrays import Features, Ints
from scoreio.estimators.network import NOTES_AT_ONCE, predict

_MELODY_OVERLAPS = 0.05  # the share of notes that may overlap the next in a single melody
_BAND_EDGES = np.array([-16, -12, -7, -3, 0, 1, 4, 8, 13, 17])  # semitones from the note
_WIDEST_LEAP = 24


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
        staves += [logits.argmax(axis=1) for logits in predict("staves", features)]
    return np.concatenate(staves)


def staff_features(onset: Ints, duration: Ints, pitch: Ints, ticks_per_crotchet: int) -> Features:
    """What the network sees of each note. No feature depends on key or starting time."""
    times, moment = np.unique(onset, return_inverse=True)
    key = pitch - pitch.min()
    struck = np.zeros((len(times) + 1, key.max() + 2), np.int32)
    struck[moment + 1, key + 1] = 1
    struck_so_far = struck.cumsum(1, dtype=np.int32).cumsum(0, dtype=np.int32)
    released = np.zeros_like(struck)
    np.add.at(released, (np.searchsorted(times, onset + duration), key + 1), 1)
    held = struck_so_far - released.cumsum(1, dtype=np.int32).cumsum(0, dtype=np.int32)

    edges = np.column_stack((0 * key, key[:, None] + _BAND_EDGES, 0 * key + key.max() + 1))
    edges = edges.clip(0, key.max() + 1)

    def bands(counts_below: np.ndarray, row: Ints) -> np.ndarray:
        return np.diff(counts_below.take(row[:, None] * counts_below.shape[1] + edges))

    earlier, so_far = bands(struck_so_far, moment), bands(struck_so_far, moment + 1)
    by_band = {"struck": (so_far - earlier).clip(max=3) / 2}
    by_band["held"] = bands(held, moment).clip(max=2)

    def around(crotchets: int) -> tuple[np.ndarray, np.ndarray]:
        window = crotchets * ticks_per_crotchet
        past = earlier - bands(struck_so_far, np.searchsorted(times, onset - window))
        return past, bands(struck_so_far, np.searchsorted(times, onset + window, "right")) - so_far

    past, coming = around(1)
    for name, counts in {"past": past, "coming": coming, "nearby": np.add(*around(4))}.items():
        by_band[name] = 3 * counts / (counts.sum(1, keepdims=True) + 1)
    features = {
        f"{name} in band {band}": column
        for name, table in by_band.items()
        for band, column in enumerate(table.T)
    }

    centre = np.mean(np.sort(key)[[len(key) // 10, len(key) // 2, -1 - len(key) // 10]])
    features["in the piece"] = np.ones(len(key))
    features["height"] = (key - centre) / 12
    features["side of the centre"] = np.tanh((key - centre) / 4)
    features["length"] = np.log2(duration / ticks_per_crotchet).clip(-4, 4) / 2
    for name, shift in {"previous": 1, "next": -1}.items():
        wait = np.abs(onset - np.roll(onset, shift))
        leap = np.abs(key - np.roll(key, shift)).clip(max=_WIDEST_LEAP)
        together = wait == 0
        features[f"chord with {name}"] = together
        features[f"wait for {name}"] = np.sqrt((wait / ticks_per_crotchet).clip(max=4))
        features[f"spacing from {name}"] = together * leap / 8
        features[f"as long as {name}"] = together & (duration == np.roll(duration, shift))
        features[f"octave with {name}"] = together & (leap == 12)
    for back in (1, 2, 3, 4):
        leap = (key - np.roll(key, back)).clip(-_WIDEST_LEAP, _WIDEST_LEAP)
        follows = np.roll(onset + duration, back) == onset
        features[f"leap from {back} before"] = leap / 12
        features[f"continues {back} before"] = follows * np.exp(-np.abs(leap) / 5)
    return features
