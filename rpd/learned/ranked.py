"""The ranked list of motifs, and how much of it a user is shown."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from rpd.melody.found import Found
from rpd.melody.passages import Passages
from scoreio.arrays import Mask

# No two motifs share more of the smaller one's notes.
MOST_SHARED = 0.5

# Against the prototype's notes.
_LONGEST_JOINED = 1.4

_MOST_MOTIFS = 14
# A short or unusual piece gets its best few, though none would stand out in a sonata.
_FEWEST_MOTIFS = 3
# The surer the leading motifs, the more a doubtful one spoils the list, so the bar rises with them.
_LEADERS, _USUAL_LEADER = 4, 0.6


class RankedMotif(NamedTuple):
    """Occurrences in order of time, and the index of the one that stands for them."""

    occurrences: Passages
    prototype: int
    confidence: float

    def as_rows(self) -> Found:
        return Found(self.occurrences.rows(), self.prototype, self.confidence)

    def with_halves_joined(self) -> Self:
        """Two neighbours are one statement if together they are closer to the prototype.

        An added note can make the whole score less than its head and tail.
        """
        own, model = self.occurrences, self.occurrences[[self.prototype]]
        head, tail = own[np.arange(len(own) - 1)], own[np.arange(1, len(own))]
        whole = Passages(own.lines, head.first, tail.last)
        is_pair = (head.last < tail.first) & (whole.size <= _LONGEST_JOINED * model.size)
        is_pair &= own.lines.line[head.first] == own.lines.line[tail.first]
        if not len(at := np.flatnonzero(is_pair)):
            return self
        near = [each[at].closeness_to(model) for each in (head, tail, whole)]
        at = at[near[2] > np.maximum(near[0], near[1])]
        at = at[~np.isin(at - 1, at)]
        last = own.last.copy()
        last[at] = last[at + 1]
        joined = Passages(own.lines, np.delete(own.first, at + 1), np.delete(last, at + 1))
        return self._replace(
            occurrences=joined, prototype=self.prototype - sum(at < self.prototype)
        )


def led_by(subject: Found | None, ranked: list[Found]) -> list[Found]:
    """A fugue's subject first, and then the motifs that are not just parts of it."""
    if subject is None:
        return ranked
    rows = np.unique(subject.rows)
    others = [
        motif._replace(confidence=min(motif.confidence, subject.confidence))
        for motif in ranked
        if np.isin(motif.rows, rows).sum() <= MOST_SHARED * min(len(motif.rows), len(rows))
    ]
    return [subject, *others]


def confident(ranked: Sequence[Found], least_confidence: float) -> Sequence[Found]:
    """The motifs to show when the user has not asked for a number."""
    confidence = np.array([motif.confidence for motif in ranked] or [0])
    least = least_confidence * (1 + confidence[:_LEADERS].mean() - _USUAL_LEADER)
    sure, plausible = (int(np.sum(confidence >= bar)) for bar in (least, least / 2))
    return ranked[: min(max(sure, min(plausible, _FEWEST_MOTIFS)), _MOST_MOTIFS)]


def covered(motifs: Sequence[Found], row_count: int) -> Mask:
    """Which of the Score's rows lie in an occurrence."""
    mask = np.zeros(row_count, bool)
    for motif in motifs:
        mask[motif.rows] = True
    return mask
