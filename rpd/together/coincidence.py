"""Whether what two passages have in common is more than pieces have by chance."""

import numpy as np

from rpd.melody.closeness import alignments
from rpd.melody.passages import Passages
from rpd.together.returns import with_context
from rpd.together.surprise import Surprise
from scoreio.arrays import offsets_of

# The bits that a true return loses for keeping an interval or a change of note value, and for not.
_KEPT = 0.5
_CHANGED = {"steps": 2.5, "pace": 1.5}
_INVERTING = 4


def shared_bits(surprise: Surprise, model: Passages, passages: Passages) -> np.ndarray:
    """For each passage, how much likelier it is as a return of the ``model`` than by chance.

    The notes on either side count for as long as they add to the likeness.
    """
    lines, wide, origin = passages.lines, with_context(passages), with_context(model)
    place, owner, offsets = wide.places(), wide.owners(), offsets_of(wide.size)
    found = alignments(lines.score, origin.rows()[0], lines.row[place], offsets, lines.score, True)
    partner, before = found.partner, place - wide.first[owner]
    is_next = (partner >= 0) & (np.roll(partner, -1) == partner + 1)
    pace = surprise.symbols["pace"]
    is_kept = {
        "steps": is_next & (found.level == np.roll(found.level, -1)),
        "pace": is_next & np.roll(is_next, 1) & (pace[place] == pace[origin.first + partner]),
    }
    gain = sum(
        np.where(kept, surprise.of_moves(aspect, place, before) - _KEPT, -_CHANGED[aspect])
        for aspect, kept in is_kept.items()
    )
    total = np.cumsum(gain) - gain
    start = np.minimum.reduceat(
        np.where(place <= passages.first[owner], total, np.inf), offsets[:-1]
    )
    end = np.maximum.reduceat(np.where(place >= passages.last[owner], total, -np.inf), offsets[:-1])
    return end - start - _INVERTING * (found.transform[:, 0] < 0)
