"""Stretches of melodic lines, and the evidence that the line model gives about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.jit import kernel
from scoreio.arrays import Floats, Ints, Mask, offsets_of, ranges
from scoreio.lines import Aspect, Keys, Lines, held_above, split_lines, staff_lines
from scoreio.score import Score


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
    accompanying = (held_above(lines, likelihood) > likelihood + 0.2) & (likelihood < 0.35)
    lines, old_place = split_lines(lines, accompanying)
    # A boundary is a moment in the staff, whichever note of the chord was expected to carry it.
    first, last = (np.bincount(place, probability[:, k])[old_place] for k in (1, 2))
    columns = np.array([inside[lines.note], first, last], np.float32).clip(1e-4, 1 - 1e-4)
    return Evidence(lines, columns[0], columns[1], columns[2], embedding[lines.note])


@dataclass(frozen=True, eq=False)
class Passages:
    """Stretches of two notes or more of ``lines``, from ``first`` to ``last`` inclusive."""

    lines: Lines
    first: Ints
    last: Ints

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: np.ndarray) -> "Passages":
        return Passages(self.lines, self.first[chosen], self.last[chosen])

    @cached_property
    def size(self) -> Ints:
        return self.last - self.first + 1

    @cached_property
    def span(self) -> Ints:
        """Ticks from the first onset to the last."""
        return self.lines.onset[self.last] - self.lines.onset[self.first]

    @cached_property
    def time(self) -> np.ndarray:
        """From the start of the piece, in bars of the usual length."""
        lines = self.lines
        return (lines.onset[self.first] - lines.score.onset[0]) / np.median(lines.bar_length)

    @property
    def opens_the_piece(self) -> Mask:
        return self.time < 1

    @cached_property
    def novelty(self) -> np.ndarray:
        """The mean of `Lines.novelty`."""
        return self.mean(self.lines.novelty)

    def places(self) -> Ints:
        """The places in the lines of every passage's notes, end to end."""
        return ranges(self.first, self.last + 1)

    def rows(self) -> list[Ints]:
        """The Score rows of each passage."""
        return [self.lines.row[a : b + 1] for a, b in zip(self.first, self.last, strict=True)]

    def keys(self, aspect: Aspect) -> Keys:
        return self.lines.keys(aspect, self.first, self.last)

    def total(self, values: np.ndarray, ends: int = 1) -> np.ndarray:
        """Each passage's sum of a value given for every note; without its last if ``ends`` is 0."""
        sums = np.zeros((len(values) + 1, *values.shape[1:]))
        np.cumsum(values, axis=0, dtype=np.float64, out=sums[1:])
        return sums[self.last + ends] - sums[self.first]

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.total(values).T / self.size).T

    def reduce(self, operation: np.ufunc, values: np.ndarray, ends: int = 1) -> np.ndarray:
        """Like `total`, for an operation such as ``np.maximum``."""
        places = ranges(self.first, self.last + ends)
        return operation.reduceat(values[places], offsets_of(self.size - 1 + ends)[:-1])

    def directions(self, embedding: Floats) -> Floats:
        """Unit vectors whose dot products are the networks' mean cosine between two passages."""
        total = self.total(embedding)
        total /= np.linalg.norm(total, axis=2, keepdims=True) * np.sqrt(total.shape[1]) + 1e-9
        return total.reshape(len(self), -1).astype(np.float32)

    def traits(self) -> Floats:
        """Length, place in the bar, and the kind of rhythm and motion: a row for each trait."""
        lines, first, last = self.lines, self.first, self.last
        bar, intervals = lines.bar_length[first], self.size - 1
        cycle = self.span + lines.gap[last]
        longest = self.reduce(np.maximum, lines.gap, ends=0)
        shortest = self.reduce(np.minimum, lines.gap, ends=0)
        rest = np.maximum(lines.gap - lines.duration, 0)
        steps = np.abs(lines.step)
        kinds = (steps == 0, steps == 1, steps == 2, steps > 4, lines.step > 0, rest > 0)
        traits = [
            np.log(self.size) - 2,
            self.size == 2,
            self.size == 3,
            np.log(self.span / bar),
            np.log(self.span / intervals / lines.usual_gap),
            np.log(np.minimum(cycle / bar, 16)),
            *(cycle * 2 == bar * half_bars for half_bars in (1, 2, 4, 8)),
            *(lines.since_downbeat[end] == 0 for end in (first, last)),
            *(np.minimum(lines.since_downbeat[end] / bar, 1) for end in (first, last)),
            lines.since_downbeat[first] == lines.since_downbeat[last],
            np.log(longest / shortest),
            *(np.log(lines.gap[end] / longest).clip(-3, 3) for end in (first - 1, first, last)),
            *(rest[end] > 0 for end in (first - 1, last)),
            np.log1p(self.reduce(np.maximum, rest, ends=0) / bar),
            *(self.total(kind, ends=0) / intervals for kind in kinds),
            np.tanh(self.total(lines.step, ends=0) / 5),
        ]
        return np.array(traits, np.float32)

    def best_disjoint(self, value: np.ndarray) -> Ints:
        """The passages of the greatest total value of which no two share a note.

        They must be in order of their last notes. A long passage counts for more than a short one,
        but for a little less than two of half its size.
        """
        before = np.searchsorted(self.last, self.first)
        return np.flatnonzero(_schedule(before, value * self.size**0.75))

    def best_apart(self, value: np.ndarray) -> Ints:
        """`best_disjoint` in order of time, and of doublings in several lines only the best."""
        chosen = self.best_disjoint(value)
        start = self.lines.onset[self.first[chosen]]
        order = np.lexsort((-value[chosen], start))
        return chosen[order[np.unique(start[order], return_index=True)[1]]]


@kernel
def _schedule(before: Ints, gain: np.ndarray) -> np.ndarray:
    best = np.zeros(len(gain) + 1)
    for index in range(len(gain)):
        best[index + 1] = max(best[index], best[before[index]] + gain[index])
    chosen = np.zeros(len(gain), np.bool_)
    count = len(gain)
    while count:
        chosen[count - 1] = best[count] > best[count - 1]
        count = before[count - 1] if chosen[count - 1] else count - 1
    return chosen
