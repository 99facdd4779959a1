"""The lines that the search follows, and what the line model says of their notes."""

from dataclasses import dataclass

import numpy as np

from scoreio.arrays import Floats
from scoreio.lines import Lines, held_above, split_lines, staff_lines
from scoreio.score import Score

# A note accompanies if it is this unlikely, and a held note above it is likelier by the margin.
_UNLIKELY, _MARGIN = 0.35, 0.2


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


def follow_lines(score: Score, probability: Floats, embedding: Floats) -> Evidence:
    """The likeliest line through each staff, given the line model's output for written notes."""
    inside = probability[:, 0]
    # The pitch settles ties, which a filter that only says yes or no leaves everywhere.
    lines, place = staff_lines(score, inside + 1e-6 * score.pitch[score.written.row])
    likelihood = inside[lines.note]
    accompanying = (held_above(lines, likelihood) > likelihood + _MARGIN) & (likelihood < _UNLIKELY)
    lines, old_place = split_lines(lines, accompanying)
    # A boundary is a moment in the staff, whichever note of the chord was expected to carry it.
    first, last = (np.bincount(place, probability[:, k])[old_place] for k in (1, 2))
    columns = np.array([inside[lines.note], first, last], np.float32).clip(1e-4, 1 - 1e-4)
    return Evidence(lines, columns[0], columns[1], columns[2], embedding[lines.note])
