"""The lines that the search follows, and what the line model says of their notes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoreio.arrays import Features, Floats, Ints, Mask
from scoreio.lines import Lines, held_above, split_lines, staff_lines
from scoreio.score import Score

# A note accompanies if it is this unlikely, and a held note above it is likelier by the margin.
_UNLIKELY, _MARGIN = 0.35, 0.2
# A line plays much if it has this share of the busiest line's time.
_MUCH, _ABOUT = 0.25, 0.75
# An implied melody has a note in every so many, and goes on for so many of its own.
_FIGURE_NOTES, _IMPLIED_NOTES = 4, 4


@dataclass(frozen=True, eq=False)
class Evidence:
    """Lines, and for each of their notes the probabilities of being in, first and last.

    ``embedding`` has axes for notes, networks and features; a motif's notes tend to agree in it.
    """

    lines: Lines
    inside: Floats
    first: Floats
    last: Floats
    embedding: Floats

    def context(self, count: int) -> Features:
        """What kind of piece this is, as ``count`` equal rows, for scorers to adapt to."""
        return {name: np.broadcast_to(value, count) for name, value in self._context.items()}

    @cached_property
    def likely_notes(self) -> float:
        """How many notes are expected to be in motifs, with doublings as one."""
        return float((self.inside / self.lines.doublers).sum())

    @cached_property
    def melody(self) -> Ints:
        """The places of the leading line: the top one of those that play much, and likely notes."""
        line = self.lines.line
        time, total = (np.bincount(line, self.lines.duration * x) for x in (1, self.inside))
        claim = total / (time + _MUCH * time.max())
        return np.flatnonzero(line == np.argmax(claim >= _ABOUT * claim.max()))

    @cached_property
    def under_melody(self) -> Mask:
        """The notes of other lines that start while the leading line sounds."""
        lines, melody = self.lines, self.melody
        latest = melody[np.searchsorted(lines.onset[melody], lines.onset, "right") - 1]
        since = lines.onset - lines.onset[latest]
        return (since >= 0) & (since < lines.duration[latest]) & (latest != np.arange(len(lines)))

    @cached_property
    def _context(self) -> dict[str, float]:
        lines, bar = self.lines, np.median(self.lines.bar_length)
        notes, bars = len(lines), len(np.unique(lines.score.bars.index_at(lines.onset)))
        return {
            "piece: lines sounding": np.log(lines.duration.sum() / bars / bar),
            "piece: notes in a bar": np.log(bar / lines.usual_gap),
            "piece: notes": np.log(notes),
            "piece: inside": np.log(self.inside.mean()),
            "piece: notes to a start": np.log(self.inside.sum() / self.first.sum()),
            "piece: doublers": np.log(lines.doublers.mean()),
        }


def follow_lines(score: Score, probability: Floats, embedding: Floats) -> Evidence:
    """The likeliest line through each staff, given the line model's output for written notes."""
    inside = probability[:, 0]
    # The pitch settles ties, which a filter that only says yes or no leaves everywhere.
    lines, place = staff_lines(score, inside + 1e-6 * score.pitch[score.written.row])
    likelihood = inside[lines.note]
    accompanying = (held_above(lines, likelihood) > likelihood + _MARGIN) & (likelihood < _UNLIKELY)
    lines, old_place = split_lines(lines, accompanying | _is_figuration(likelihood))
    # A boundary is a moment in the staff, whichever note of the chord was expected to carry it.
    first, last = (np.bincount(place, probability[:, k])[old_place] for k in (1, 2))
    columns = np.array([inside[lines.note], first, last], np.float32).clip(1e-4, 1 - 1e-4)
    return Evidence(lines, columns[0], columns[1], columns[2], embedding[lines.note])


def _is_figuration(likelihood: Floats) -> Mask:
    """The unlikely notes between those of an implied melody."""
    before, after = (
        np.max([np.roll(likelihood, way * notes) for notes in range(1, _FIGURE_NOTES)], axis=0)
        for way in (1, -1)
    )
    around = np.minimum(before, after)
    is_between = (around > _UNLIKELY) & (likelihood < _UNLIKELY * around)
    gaps = np.concatenate(([0], np.cumsum(is_between & ~np.roll(is_between, 1))))
    reach = np.arange(len(likelihood)) + _FIGURE_NOTES * (_IMPLIED_NOTES - 1) * np.array(
        [[-1], [1]]
    )
    first, last = gaps[reach.clip(0, len(likelihood))]
    return is_between & (last - first >= _IMPLIED_NOTES - 1)
