"""TECs as a result, whose notes are listed only on request."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from rpd.tec.covers import Tec
from rpd.tec.points import PITCH_MASK, Dataset, Points, decode, number_of, segment
from rpd.tec.tecs import Tecs, mark_covered, pack, pitch_range, tec_in
from scoreio.arrays import Ints, Rows, offsets_of
from scoreio.kernels.jit import inner, kernel
from scoreio.patterns import Encoding, Patterns, PatternSet

Mode = Literal["raw", "bb", "segment"]


@dataclass(frozen=True, eq=False)
class TecPatterns(PatternSet):
    """Each pattern as its points and translators. ``rows`` gives the Score's row for each point."""

    points: Points
    rows: Ints
    tecs: Tecs
    mode: Mode = "raw"
    encoding: Encoding | None = None

    def __len__(self) -> int:
        return len(self.tecs.origins)

    def note_counts(self) -> Ints:
        return self._note_counts

    @cached_property
    def _note_counts(self) -> Ints:
        sizes, counts = np.diff(self.tecs.offsets).reshape(-1, 2).T
        if self.mode == "raw":
            return sizes * counts
        ends = self._list(np.arange(len(self)), counts.sum(), 0)[1]
        return np.diff(ends[offsets_of(counts)])

    def take(self, indices: ArrayLike) -> Patterns:
        chosen = np.array(indices, np.int64)
        note_count = self._note_counts[chosen].sum()
        chosen[chosen < 0] += len(self)
        offsets = offsets_of(self.tecs.offsets[2 * chosen + 2] - self.tecs.offsets[2 * chosen + 1])
        return Patterns(*self._list(chosen, offsets[-1], note_count), offsets)

    def renumbered(self, rows: Ints) -> Self:
        return replace(self, rows=rows[self.rows])

    def _list(self, chosen: Ints, occurrences: int, notes: int) -> tuple[Rows, Ints]:
        listed = np.empty(notes, np.int32), np.zeros(occurrences + 1, np.int64)
        rows, widen, box = self.rows.astype(np.int32), self.mode != "raw", self.mode == "bb"
        _list_notes(self.points, rows, self.tecs, chosen, widen, box, *listed)
        if (rows[1:] < rows[:-1]).any():  # as where B sharp sounds above the C flat beside it
            occurrence = np.repeat(np.arange(occurrences), np.diff(listed[1]))[:notes]
            return listed[0][np.lexsort((listed[0], occurrence))], listed[1]
        return listed


def encoded_patterns(dataset: Dataset, tecs: list[Tec], mode: Mode) -> TecPatterns:
    """The result of a compressing method."""
    points = dataset.points
    covered = np.zeros(len(points.codes), bool)
    for tec in tecs:
        mark_covered(points, tec, covered)
    cost = sum(len(tec.pattern) + len(tec.anchors) - 1 for tec in tecs)
    encoding = Encoding(
        tuple(decode(points.codes[tec.pattern]) + dataset.corner for tec in tecs),
        tuple(decode(points.codes[tec.anchors] - tec.origin) for tec in tecs),
        dataset.pitch,
        int(covered.sum()) / cost if tecs else 1.0,
    )
    return TecPatterns(points, dataset.rows, pack(tecs), mode, encoding)


@kernel
def _list_notes(
    points: Points,
    rows: Rows,
    tecs: Tecs,
    chosen: Ints,
    widen: bool,
    box: bool,
    notes: Rows,
    offsets: Ints,
) -> None:
    """List the occurrences, their segments or their boxes. With no room, only count the latter."""
    codes, occurrence, end = points.codes, 0, 0
    for index in chosen:
        tec = tec_in(tecs, index)
        low, high = pitch_range(points, tec.pattern) if box else (-PITCH_MASK, PITCH_MASK)
        for anchor in tec.anchors:
            shift = codes[anchor] - tec.origin
            if widen:
                first, last = codes[tec.pattern[0]] + shift, codes[tec.pattern[-1]] + shift
                end = _list_box(points, rows, first, last, low, high, notes, end)
            else:
                listed = notes[end:]
                for k in range(len(tec.pattern)):
                    listed[k] = rows[number_of(points, codes[tec.pattern[k]] + shift)]
                end += len(tec.pattern)
            occurrence += 1
            offsets[occurrence] = end


@inner
def _list_box(
    points: Points, rows: Rows, first: int, last: int, low: int, high: int, notes: Rows, end: int
) -> int:
    start, stop = segment(points, first, last)
    for point in range(start, stop):
        if end < len(notes):
            notes[end] = rows[point]
        end += low <= (points.codes[point] & PITCH_MASK) - (first & PITCH_MASK) <= high
    return end
