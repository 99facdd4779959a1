"""Places where a melody fits a score, note by note."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.search.texture import LINE_SPACING, SAME_TIME, Texture
from scoreio.arrays import Ints, Mask, offsets_of, ranges
from scoreio.kernels.jit import kernel

OTHER_VOICE = -1

_STARTS, _ENDS = 1, 2


@dataclass(frozen=True, eq=False)
class Paths:
    """Path k is notes ``offsets[k]`` up to ``offsets[k + 1]``.

    Each note has its ``row``, its ``index`` in the melody, and the number of notes ``added`` in its
    voice since the last, or `OTHER_VOICE`. Each path has its ``cost``, the factor by which its
    times are longer than the melody's, and a ``direction`` of -1 if it is inverted.
    """

    row: Ints
    index: Ints
    added: Ints
    offsets: Ints
    cost: np.ndarray
    speed: np.ndarray
    direction: Ints

    def __len__(self) -> int:
        return len(self.cost)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def owner(self) -> Ints:
        """The path of each note."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def first(self) -> Ints:
        return self.offsets[:-1]

    @property
    def last(self) -> Ints:
        return self.offsets[1:] - 1

    @property
    def is_rescaled(self) -> Mask:
        return np.abs(self.speed - 1) > SAME_TIME

    @property
    def is_altered(self) -> Mask:
        """Whether each path is inverted or at another speed."""
        return (self.direction < 0) | self.is_rescaled

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum, for each path, of a value for each note."""
        return np.bincount(self.owner, values, len(self))

    def table(self, values: np.ndarray, size: int, missing: float) -> np.ndarray:
        """A value for each note, laid out by path and by index in a melody of this size."""
        table = np.full((len(self), size), missing)
        table[self.owner, self.index] = values
        return table

    def rows_of(self, path: int) -> Ints:
        return self.row[self.offsets[path] : self.offsets[path + 1]]

    def filled(self, texture: Texture) -> tuple[Ints, Ints]:
        """The path and the row of every note, and of those added between them in their line."""
        graph, at = texture.graph, np.flatnonzero(self.added > 0)
        row, new = self.row[at - 1], self.row[at]
        apart = graph.place[new] - graph.place[row]
        layer = np.where(apart > 0, apart, LINE_SPACING).argmin(axis=1)
        owners, rows = [self.owner], [self.row]
        while len(at):
            row = graph.successor[row, layer]
            goes_on = (row >= 0) & (graph.chord[row] < graph.chord[new])
            at, row, new, layer = at[goes_on], row[goes_on], new[goes_on], layer[goes_on]
            owners.append(self.owner[at])
            rows.append(row)
        return np.concatenate(owners), np.concatenate(rows)

    def filled_rows(self, path: int, texture: Texture) -> Ints:
        return np.unique(self.take(np.array([path])).filled(texture)[1])

    def take(self, chosen: Ints) -> "Paths":
        notes = ranges(self.offsets[chosen], self.offsets[chosen + 1])
        row, index, added = self.row[notes], self.index[notes], self.added[notes]
        cost, speed, direction = self.cost[chosen], self.speed[chosen], self.direction[chosen]
        return Paths(row, index, added, offsets_of(self.sizes[chosen]), cost, speed, direction)

    @staticmethod
    def along(rows: Ints) -> "Paths":
        """A faultless path for each line of a table of rows."""
        (count, size), ones = rows.shape, np.ones(len(rows), np.int64)
        index, offsets = np.tile(np.arange(size), count), size * np.arange(count + 1)
        return Paths(rows.ravel(), index, 0 * index, offsets, 0.0 * ones, 1.0 * ones, ones)

    @staticmethod
    def join(parts: list["Paths"]) -> "Paths":
        def joined(*names: str) -> list[np.ndarray]:
            return [np.concatenate([getattr(part, name) for part in parts]) for name in names]

        row, index, added, sizes = joined("row", "index", "added", "sizes")
        return Paths(row, index, added, offsets_of(sizes), *joined("cost", "speed", "direction"))


def without_overlaps(texture: Texture, paths: Paths, distance: np.ndarray) -> Ints:
    """The paths, nearest first, that neither overlap a nearer one nor double it.

    The last note of one may be the first of the next, if they have four or more.
    """
    first = paths.row[paths.first]
    order = np.lexsort((-first, texture.graph.chord[first], distance))
    role = (paths.index + 1) * paths.direction[paths.owner]
    return order[_keep_apart(order, paths.row, role, paths.offsets, texture.graph.chord)]


@kernel
def _keep_apart(order: Ints, row: Ints, role: Ints, offsets: Ints, chord: Ints) -> Mask:
    kept = np.zeros(len(order), np.bool_)
    used, role_at = np.zeros(len(chord), np.int64), np.zeros(len(chord), np.int64)
    claim = np.empty(len(row), np.int64)
    for rank, path in enumerate(order):
        start, stop = offsets[path], offsets[path + 1]
        shared = doubled = 0
        for note in range(start, stop):
            is_short = stop - start < 4
            claim[note] = _STARTS * (is_short or note < stop - 1) + _ENDS * (
                is_short or note > start
            )
            shared += used[row[note]] & claim[note]
            doubled += role_at[chord[row[note]]] == role[note]
        if shared or 2 * doubled > stop - start:
            continue
        kept[rank] = True
        for note in range(start, stop):
            used[row[note]] |= claim[note]
            role_at[chord[row[note]]] = role[note]
    return kept
