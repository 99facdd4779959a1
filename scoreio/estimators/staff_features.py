"""What the staves network sees of each note. No feature depends on key or starting time."""

import numpy as np

from scoreio.arrays import Floats, Ints

_BAND_EDGES = np.array([-16, -12, -7, -3, 0, 1, 4, 8, 13, 17])  # semitones from the note
_WIDEST_LEAP = 24


def staff_features(onset: Ints, duration: Ints, pitch: Ints, ticks_per_crotchet: int) -> Floats:
    """A row for each note, given in order of onset and pitch."""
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
    blocks = [(so_far - earlier).clip(max=3) / 2, bands(held, moment).clip(max=2)]
    for crotchets in (1, 4):
        window = crotchets * ticks_per_crotchet
        past = earlier - bands(struck_so_far, np.searchsorted(times, onset - window))
        coming = bands(struck_so_far, np.searchsorted(times, onset + window, "right")) - so_far
        for counts in (past, coming) if crotchets == 1 else (past + coming,):
            blocks.append(3 * counts / (counts.sum(1, keepdims=True) + 1))

    centre = np.mean(np.sort(key)[[len(key) // 10, len(key) // 2, -1 - len(key) // 10]])
    columns = [np.ones(len(key)), (key - centre) / 12, np.tanh((key - centre) / 4)]
    length = np.log2(duration / ticks_per_crotchet).clip(-4, 4)
    columns.append(length / 2)
    for shift in (1, -1):
        wait = np.abs(onset - np.roll(onset, shift))
        leap = np.abs(key - np.roll(key, shift)).clip(max=_WIDEST_LEAP)
        together = wait == 0
        columns += [
            together,
            np.sqrt((wait / ticks_per_crotchet).clip(max=4)),
            together * leap / 8,
            together & (duration == np.roll(duration, shift)),
            together & (leap == 12),
        ]
    for back in (1, 2, 3, 4):
        leap = (key - np.roll(key, back)).clip(-_WIDEST_LEAP, _WIDEST_LEAP)
        follows = np.roll(onset + duration, back) == onset
        columns += [leap / 12, follows * np.exp(-np.abs(leap) / 5)]
    return np.column_stack((*blocks, *columns)).astype(np.float32)
