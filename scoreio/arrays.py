"""Array types, and the arithmetic of flat lists with offsets."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreio.errors import InputError

Ints = NDArray[np.int64]
Rows = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
# What a network reads: a column of numbers for each name.
Features = dict[str, np.ndarray]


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


def table_of(features: Features, names: Iterable[str], kind: type = np.float32) -> np.ndarray:
    """A row for each item, with the named features as its columns."""
    try:
        return np.array([features[name] for name in names], kind).T
    except KeyError as name:
        raise InputError(f"these weights read the input {name}, from a newer Motivic") from None


def prefixed(prefix: str, features: Features) -> Features:
    """The same features, with ``prefix`` before each name."""
    return {f"{prefix} {name}": column for name, column in features.items()}
