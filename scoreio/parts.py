"""The parts that a listener follows: each voice of each staff, and a doubled part only once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoreio.arrays import Floats, Ints, Mask, ranges
from scoreio.lines import classes_of
from scoreio.score import Score

# A part is a mere doubling if an earlier staff has this share of its notes at one of the intervals.
_DOUBLED, _INTERVALS = 0.97, (0, 12, -12, 24, -24)


class FollowedParts(NamedTuple):
    """A ``score`` with a staff for each part. ``is_kept`` marks its rows among the original's."""

    score: Score
    is_kept: Mask

    def restored(self, values: Floats) -> Floats:
        """Values for the original's rows, with 0 for those that only double others."""
        restored = np.zeros(len(self.is_kept), np.float32)
        restored[self.is_kept] = values
        return restored


def split_into_parts(score: Score) -> FollowedParts:
    """Give every voice a staff of its own, and leave out the parts that only double another."""
    written = score.written
    part = classes_of(written.staff * (written.voice.max() + 2) + written.voice)
    keep = ~_only_doubles(score, part)[part]
    # A unison within one voice is one note.
    keep &= (
        np.bincount(np.unique(part * len(score) + written.row, True)[1], minlength=len(part)) > 0
    )
    kept = score.select_written(keep)
    staff = classes_of(part[keep])
    names = np.array(score.staff_names, object)[kept.written.staff[np.unique(staff, True)[1]]]
    parts = replace(kept, written=replace(kept.written, staff=staff), staff_names=tuple(names))
    return FollowedParts(parts, np.bincount(written.row[keep], minlength=len(score)) > 0)


def _only_doubles(score: Score, part: Ints) -> Mask:
    row, staff, size = score.written.row, score.written.staff, np.bincount(part)
    earliest = np.full(len(score) + 1, len(size))
    np.minimum.at(earliest, row, part)
    by_row = np.searchsorted(row, np.arange(len(score) + 1))
    doubles = np.zeros(len(size), bool)
    for interval in _INTERVALS:
        other = score.rows_at(score.onset, score.pitch + interval)[row]
        is_suspect = np.bincount(part, earliest[other] < part) >= _DOUBLED * size
        for suspect in np.flatnonzero(is_suspect & ~doubles):
            own = part == suspect
            rows = other[own & (other >= 0)]
            notes = ranges(by_row[rows], by_row[rows + 1])
            notes = notes[(part[notes] < suspect) & ~doubles[part[notes]]]
            shared = np.bincount(np.unique(staff[notes] * len(score) + row[notes]) // len(score))
            doubles[suspect] = shared.max(initial=0) >= _DOUBLED * len(np.unique(row[own]))
    return doubles
