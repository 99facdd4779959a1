"""A score as the line network reads it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mnid.line import melody
from mnid.line.texture import doubling_features, texture_features
from scoreio.arrays import Features, Ints, offsets_of, table_of
from scoreio.lines import Lines, classes_of, row_hashes, split_lines, staff_lines
from scoreio.score import Score
from scoreio.voices import on_top

InputNames = Mapping[str, Sequence[str]]


class LineInput(NamedTuple):
    """`LineFeatures` as tensors. No two columns of ``pools`` share a number."""

    notes: Tensor
    events: Tensor
    pools: Tensor
    event_of_note: Tensor
    top_note: Tensor

    @staticmethod
    def join(pieces: Sequence["LineInput"]) -> "LineInput":
        """Several pieces end to end, sharing no pool."""
        counts = [(int(x.pools.max()) + 1, len(x.events), len(x.notes)) for x in pieces]
        shifted = [
            (x.notes, x.events, x.pools + pools, x.event_of_note + events, x.top_note + notes)
            for x, (pools, events, notes) in zip(pieces, np.cumsum(counts, 0) - counts, strict=True)
        ]
        return LineInput(*map(torch.cat, zip(*shifted, strict=True)))


class LineFeatures(NamedTuple):
    """Of written notes, and of events: the notes of one staff at one onset, staff by staff.

    Each of the ``pools`` numbers the events, and those that share a number share their state.
    """

    notes: Features
    events: Features
    pools: Features
    event_of_note: Ints
    top_note: Ints

    @property
    def names(self) -> dict[str, list[str]]:
        """All that a new network can read."""
        return {"notes": [*self.notes], "events": [*self.events], "pools": [*self.pools]}

    def tensors(self, names: InputNames) -> LineInput:
        """With the columns that a network asks for, in its order."""
        notes, events = (
            table_of(getattr(self, part), names[part]).clip(-5, 5) for part in ("notes", "events")
        )
        pools = table_of(self.pools, names["pools"], np.int64)
        pools += offsets_of(pools.max(axis=0) + 1)[:-1]
        arrays = notes, events, pools, self.event_of_note, self.top_note
        return LineInput(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))


def line_features(score: Score) -> LineFeatures:
    """The features of ``score``, which do not depend on its key, spelling or starting time."""
    tops, place = staff_lines(score, score.pitch[score.written.row])
    # Figuration under a held melody note would break up the melody's figures.
    covered = ~on_top(tops.line, tops.onset, tops.duration, tops.pitch, legato=0)
    strands, old_place = split_lines(tops, covered)
    back = np.argsort(old_place)
    events, pools = (
        {name: column[back] for name, column in along_strands.items()}
        for along_strands in melody.melody_features(strands)
    )
    events["under a held note"] = covered
    events |= doubling_features(tops)
    notes = texture_features(tops, place)
    return LineFeatures(notes, events, pools | _context_pools(tops), place, tops.note)


def _context_pools(tops: Lines) -> Features:
    bar = tops.score.bars.index_at(tops.onset)
    staff_bar = classes_of(row_hashes(bar, tops.line))
    rhythm = np.zeros(staff_bar.max() + 1, np.uint64)
    np.add.at(rhythm, staff_bar, row_hashes(tops.since_downbeat))
    keys = {
        "onset": tops.onset,
        "half bar": 2 * bar + (2 * tops.since_downbeat >= tops.bar_length),
        "staff": tops.line,
        "doubling": tops.doubling,
        "bars of one rhythm": rhythm[staff_bar],
    }
    return {name: classes_of(key) for name, key in keys.items()}
