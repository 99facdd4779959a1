"""Staves for notes that come without them."""

import numpy as np

from scoreio.arrays import Ints


def estimate_staves(onset: Ints, duration: Ints, pitch: Ints, ticks_per_crotchet: int) -> Ints:
    """0 (upper) or 1 (lower) for each note, given in order of onset and pitch."""
    if (np.diff(onset) > 0).all():
        return np.zeros(len(onset), np.int64)
    local = np.convolve(np.pad(pitch, 8, mode="edge"), np.full(17, 1 / 17), mode="valid")
    return (pitch < local).astype(np.int64)
