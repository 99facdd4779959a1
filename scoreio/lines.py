"""Melodic lines through a score, and the figures that repeat along them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scoreio.arrays import Floats, Ints, Mask
from scoreio.score import Score

Aspect = Literal["figure", "literal", "gesture", "rhythm", "melody"]
Keys = NDArray[np.uint64]

# The usual number of staff steps for each number of semitones. Unlike the true spelling, it is
# known for every input and the same in every key.
_STEPS = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])

_BASE = 0x9E3779B97F4A7C15
_INVERSE_BASE = pow(_BASE, -1, 2**64)

# A note is a copy of another if so many notes before or after it are the same too.
_COPY_CONTEXT = 24
# Lines double each other where they make so many moves together.
_DOUBLED_MOVES = 2


def steps_of(semitones: Ints) -> Ints:
    """Intervals in staff steps, so that a major and a minor third are equal."""
    octaves, rest = np.divmod(np.abs(semitones), 12)
    return np.sign(semitones) * (7 * octaves + _STEPS[rest])


def classes_of(keys: np.ndarray) -> Ints:
    """Numbers from 0, equal where the keys are."""
    return np.unique(keys, return_inverse=True)[1]


def class_sizes(keys: np.ndarray) -> Ints:
    """For each key, how many are equal to it."""
    classes = classes_of(keys)
    return np.bincount(classes)[classes]


def row_hashes(*columns: np.ndarray) -> Keys:
    """A 64-bit hash of each row of the integer columns."""
    # Far from any small number, since a hash of 0 would vanish from the sums along a line.
    keys = np.full(len(columns[0]), _INVERSE_BASE, np.uint64)
    for column in columns:
        keys = (keys + column.astype(np.uint64)) * np.uint64(_BASE)
        keys ^= keys >> np.uint64(29)
    return keys


@dataclass(frozen=True, eq=False)
class Lines:
    """Lines laid end to end, each with at most one note at an onset.

    ``note`` indexes ``score.written``; ``line`` is a rising label of the line that it is in.
    """

    score: Score
    note: Ints
    line: Ints

    def __len__(self) -> int:
        return len(self.note)

    @cached_property
    def row(self) -> Ints:
        return self.score.written.row[self.note]

    @cached_property
    def onset(self) -> Ints:
        return self.score.onset[self.row]

    @cached_property
    def pitch(self) -> Ints:
        return self.score.pitch[self.row]

    @cached_property
    def duration(self) -> Ints:
        return self.score.written.duration[self.note]

    @cached_property
    def is_last(self) -> Mask:
        """Whether each note ends its line."""
        return np.diff(self.line, append=-1) != 0

    @cached_property
    def gap(self) -> Ints:
        """Ticks to the next note's onset; the note's own duration at the end of a line."""
        return np.where(self.is_last, self.duration, np.diff(self.onset, append=0))

    @cached_property
    def leap(self) -> Ints:
        """Semitones to the next note; 0 at the end of a line."""
        return np.where(self.is_last, 0, np.diff(self.pitch, append=0))

    @cached_property
    def step(self) -> Ints:
        """`leap` in staff steps."""
        return steps_of(self.leap)

    @cached_property
    def bar_length(self) -> Ints:
        return self.score.bars.length[self.score.bars.index_at(self.onset)]

    @cached_property
    def since_downbeat(self) -> Ints:
        return self.onset - self.score.bars.start[self.score.bars.index_at(self.onset)]

    @cached_property
    def usual_gap(self) -> float:
        """The piece's typical note value in ticks: the geometric mean of the gaps."""
        return float(np.exp(np.log(np.minimum(self.gap, 2 * self.bar_length)).mean()))

    @cached_property
    def moment(self) -> Ints:
        """Equal for notes of one pitch class that start together."""
        return classes_of(12 * self.onset + self.pitch % 12)

    @cached_property
    def doubling(self) -> Ints:
        """Equal for the notes that several lines play together, in unison or in octaves."""
        here, is_doubled = np.arange(len(self)), np.zeros(len(self), bool)
        for before in range(_DOUBLED_MOVES + 1):
            moves = self.keys("figure", here - before, here - before + _DOUBLED_MOVES)
            is_doubled |= class_sizes(row_hashes(self.moment, moves)) > 1
        return classes_of(np.where(is_doubled, self.moment, len(self) + here))

    @cached_property
    def doublers(self) -> Ints:
        """How many lines play each note, its own included."""
        return np.bincount(self.doubling)[self.doubling]

    @cached_property
    def repeat_weight(self) -> Floats:
        """1 over the number of times that each note's passage is played note for note, or doubled.

        Counts weighted by it are about the same whether or not repeats are written out.
        """
        here = np.arange(len(self))
        sides = (here - _COPY_CONTEXT, here), (here, here + _COPY_CONTEXT)
        literal = [self.keys("literal", *side) for side in sides]
        copies = [class_sizes(x) / class_sizes(row_hashes(x, self.onset)) for x in literal]
        return (1 / np.maximum(*copies).clip(max=4) / self.doublers).astype(np.float32)

    def keys(self, aspect: Aspect, first: Ints, last: Ints) -> Keys:
        """A hash of each stretch of notes, equal for stretches that agree in ``aspect``.

        The aspects are rhythm and steps (``figure``), rhythm and pitches (``literal``), rhythm and
        contour (``gesture``), ``rhythm`` alone, and steps alone (``melody``). Both ends are
        included. A stretch that leaves its line equals no other.
        """
        start, stop = np.clip(first, 0, len(self) - 1), np.clip(last, 0, len(self) - 1)
        sums = self._prefix_sums[aspect]
        keys = (sums[stop] - sums[start]) * self._inverse_powers[start]
        whole = (start == first) & (stop == last) & (self.line[start] == self.line[stop])
        return np.where(whole, keys, row_hashes(first, last))

    @cached_property
    def _inverse_powers(self) -> Keys:
        return np.cumprod(np.full(len(self), _INVERSE_BASE, np.uint64), dtype=np.uint64)

    @cached_property
    def _prefix_sums(self) -> dict[Aspect, Keys]:
        tokens: dict[Aspect, Keys] = {
            "figure": row_hashes(self.gap, self.step),
            "literal": row_hashes(self.gap, self.leap, self.pitch),
            "gesture": row_hashes(self.gap, np.sign(self.leap)),
            "rhythm": row_hashes(self.gap),
            "melody": row_hashes(self.step),
        }
        powers = np.cumprod(np.full(len(self), _BASE, np.uint64))
        terms = {aspect: token * powers for aspect, token in tokens.items()}
        return {aspect: np.cumsum(term) - term for aspect, term in terms.items()}


def staff_lines(score: Score, salience: np.ndarray) -> tuple[Lines, Ints]:
    """One line for each staff, of its most salient written note at each onset.

    Also gives, for every written note, the place in the lines of its staff and onset.
    """
    onset, staff = score.onset[score.written.row], score.written.staff
    order = np.lexsort((-salience, onset, staff))
    is_first = np.ones(len(order), bool)
    is_first[1:] = (np.diff(onset[order]) != 0) | (np.diff(staff[order]) != 0)
    place = np.empty(len(order), np.int64)
    place[order] = np.cumsum(is_first) - 1
    return Lines(score, order[is_first], staff[order[is_first]]), place


def held_above(lines: Lines, salience: np.ndarray, reach: int = 16) -> np.ndarray:
    """For each note, the greatest salience among the earlier notes of its line still sounding."""
    held = np.full(len(lines), -np.inf)
    end = lines.onset + lines.duration
    for back in range(1, min(reach, len(lines) - 1) + 1):
        sounding = (end[:-back] > lines.onset[back:]) & (lines.line[:-back] == lines.line[back:])
        held[back:] = np.maximum(held[back:], np.where(sounding, salience[:-back], -np.inf))
    return held


def split_lines(lines: Lines, lower: Mask) -> tuple[Lines, Ints]:
    """Move the notes marked ``lower`` to lines of their own. Also gives each note's old place."""
    label = 2 * lines.line + lower
    order = np.argsort(label, kind="stable")
    return Lines(lines.score, lines.note[order], label[order]), order
