"""Ties in a note table that has a row for each notehead, as music21's and DCML's have."""

import numpy as np

from scoreio.arrays import Ints
from scoreio.notation.sheet import ZERO, SheetNote
from scoreio.notation.ties import Merged, merge_ties
from scoreio.tables.columns import Columns
from scoreio.tables.times import TableTimes

_STARTS = {"start", "continue", "1", "0"}
_ENDS = {"continue", "stop", "0", "-1"}


def merged_ties(columns: Columns, times: TableTimes, pitch: Ints, staff: Ints) -> Merged:
    """The durations that the tie column gives."""
    labels, which = columns.labels("tie")
    marks = [label.lower().removesuffix(".0") for label in labels]
    starts, ends = (np.array([mark in kind for mark in marks])[which] for kind in (_STARTS, _ENDS))
    if not {"stop", "-1"} & set(marks):  # a column of 0 and 1 does not say which end is which
        return Merged(times.duration, {}, [])
    notes = [
        SheetNote(ZERO, ZERO, key, key, own, 0, "", starts_tie, ends_tie)
        for key, own, starts_tie, ends_tie in zip(pitch, staff, starts, ends, strict=True)
    ]
    return merge_ties(notes, times.onset, times.duration, times.ticks_per_crotchet)
