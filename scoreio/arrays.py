"""Array types, and the arithmetic of flat lists with offsets."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Rows = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


def offsets_of(sizes: ArrayLike) -> Ints:
    """Where each of a series of lists starts when they are laid end to end, then the total."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Every ``range(start, stop)``, laid end to end."""
    sizes = stops - starts
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def freeze_arrays(table: object) -> None:
    """Make the array attributes of ``table`` read-only."""
    for column in vars(table).values():
        if isinstance(column, np.ndarray):
            column.flags.writeable = False
