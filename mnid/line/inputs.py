"""A score as the line network reads it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mnid.line import melody
from mnid.line.texture import texture_features
from scoreio.arrays import Ints, offsets_of
from scoreio.lines import Lines, blend, classes_of, held_above, split_lines, staff_lines
from scoreio.score import Score

NOTE_FEATURES = 37
EVENT_FEATURES = 113
# The first event features, which an inversion negates.
DIRECTED_FEATURES = 10
POOLS = len(melody.POOLED) + 4


class LineInput(NamedTuple):
    """Written notes, grouped into events: the notes of one staff at one onset, staff by staff.

    ``repeats`` has a column for each kind of repetition or company. Events that share a number
    there share their state.
    """

    note_features: Tensor
    event_features: Tensor
    event_of_note: Tensor
    top_note: Tensor
    repeats: Tensor


def line_input(score: Score) -> LineInput:
    """The features of ``score``, which do not depend on its key, spelling or starting time."""
    tops, place = staff_lines(score, score.pitch[score.written.row])
    # Figuration under a held melody note would break up the melody's figures.
    covered = held_above(tops, tops.pitch) > tops.pitch
    strands, old_place = split_lines(tops, covered)
    back = np.argsort(old_place)
    along_strands = [
        *melody.direction_features(strands),
        *melody.metre_features(strands),
        *melody.motion_features(strands),
        *melody.sequence_features(strands),
        *melody.repetition_features(strands),
    ]
    classes = [melody.neighbourhood_classes(strands, *kind)[back] for kind in melody.POOLED]
    classes += _company(tops)
    repeats = np.stack(classes, axis=1) + offsets_of([c.max() + 1 for c in classes])[:-1]
    return LineInput(
        _table(texture_features(tops, place)),
        torch.cat((_table(along_strands)[back], _table([covered])), dim=1),
        torch.from_numpy(place),
        torch.from_numpy(tops.note),
        torch.from_numpy(repeats),
    )


def _company(tops: Lines) -> list[Ints]:
    """Classes of events: at one onset, in one half bar, on one staff, and in bars of one rhythm."""
    bar = tops.score.bars.index_at(tops.onset)
    half_bar = 2 * bar + (2 * tops.since_downbeat >= tops.bar_length)
    staff_bar = classes_of(blend(bar, tops.line))
    rhythm = np.zeros(staff_bar.max() + 1, np.uint64)
    np.add.at(rhythm, staff_bar, blend(tops.since_downbeat))
    return [classes_of(key) for key in (tops.onset, half_bar, tops.line, rhythm[staff_bar])]


def _table(columns: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.array(columns, np.float32).clip(-5, 5).T.copy())
