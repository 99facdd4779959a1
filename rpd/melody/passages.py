"""Stretches of melodic lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rpd.melody.closeness import closeness
from scoreio.arrays import Features, Floats, Ints, Mask, offsets_of, ranges
from scoreio.kernels.jit import kernel
from scoreio.lines import Aspect, Keys, Lines


@dataclass(frozen=True, eq=False)
class Passages:
    """Stretches of two notes or more of ``lines``, from ``first`` to ``last`` inclusive."""

    lines: Lines
    first: Ints
    last: Ints

    @staticmethod
    def join(parts: Sequence["Passages"]) -> "Passages":
        """Passages of the same lines, one lot after another."""
        first, last = np.concatenate([(part.first, part.last) for part in parts], axis=1)
        return Passages(parts[0].lines, first, last)

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: ArrayLike) -> "Passages":
        chosen = np.asarray(chosen)
        return Passages(self.lines, self.first[chosen], self.last[chosen])

    @cached_property
    def size(self) -> Ints:
        return self.last - self.first + 1

    @cached_property
    def span(self) -> Ints:
        """Ticks from the first onset to the last."""
        return self.lines.onset[self.last] - self.lines.onset[self.first]

    @property
    def bar_length(self) -> Ints:
        """Of the bar in which each begins."""
        return self.lines.bar_length[self.first]

    @cached_property
    def time(self) -> np.ndarray:
        """From the start of the piece, in bars of the usual length."""
        lines = self.lines
        return (lines.onset[self.first] - lines.score.onset[0]) / np.median(lines.bar_length)

    @property
    def opens_the_piece(self) -> Mask:
        return self.time < 1

    @cached_property
    def repeat_weight(self) -> np.ndarray:
        """The mean of `Lines.repeat_weight`."""
        return self.mean(self.lines.repeat_weight)

    def places(self) -> Ints:
        """The places in the lines of every passage's notes, end to end."""
        return ranges(self.first, self.last + 1)

    def owners(self) -> Ints:
        """For each of the `places`, the index of its passage."""
        return np.repeat(np.arange(len(self)), self.size)

    def rows(self) -> list[Ints]:
        """The Score rows of each passage."""
        return [self.lines.row[a : b + 1] for a, b in zip(self.first, self.last, strict=True)]

    def closeness_to(self, model: "Passages") -> np.ndarray:
        """Of each to the one passage ``model``."""
        rows = self.lines.row
        return closeness(
            self.lines.score, rows[model.places()], rows[self.places()], offsets_of(self.size)
        )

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
        flat = np.ascontiguousarray(embedding).reshape(len(embedding), -1)
        total = _row_sums(flat, self.first, self.last).reshape(-1, *embedding.shape[1:])
        total /= np.linalg.norm(total, axis=2, keepdims=True) * np.sqrt(total.shape[1]) + 1e-9
        return total.reshape(len(self), -1).astype(np.float32)

    def traits(self) -> Features:
        """Length, place in the bar, and the kind of rhythm and motion."""
        lines, first, last = self.lines, self.first, self.last
        bar, intervals = self.bar_length, self.size - 1
        cycle = self.span + lines.gap[last]
        longest = self.reduce(np.maximum, lines.gap, ends=0)
        shortest = self.reduce(np.minimum, lines.gap, ends=0)
        rest, steps = np.maximum(lines.gap - lines.duration, 0), np.abs(lines.step)
        beats = {"first": lines.since_downbeat[first], "last": lines.since_downbeat[last]}
        gaps = {"gap before": first - 1, "first gap": first, "gap after": last}
        moves = {
            "repeated notes": steps == 0,
            "steps": steps == 1,
            "thirds": steps == 2,
            "wide leaps": steps > 4,
            "rises": lines.step > 0,
            "rests": rest > 0,
        }
        traits = {
            "size": np.log(self.size) - 2,
            "two notes": self.size == 2,
            "three notes": self.size == 3,
            "bars": np.log(self.span / bar),
            "note value": np.log(self.span / intervals / lines.usual_gap),
            "bars to the next note": np.log(np.minimum(cycle / bar, 16)),
            **{f"fills {halves} half bars": cycle * 2 == bar * halves for halves in (1, 2, 4, 8)},
            **{f"{end} note on downbeat": beat == 0 for end, beat in beats.items()},
            **{f"{end} note in bar": np.minimum(beat / bar, 1) for end, beat in beats.items()},
            "ends on the beat that it starts on": beats["first"] == beats["last"],
            "unevenness": np.log(longest / shortest),
            **{name: np.log(lines.gap[at] / longest).clip(-3, 3) for name, at in gaps.items()},
            "rest before": rest[first - 1] > 0,
            "rest after": rest[last] > 0,
            "longest rest": np.log1p(self.reduce(np.maximum, rest, ends=0) / bar),
            **{f"share of {name}": self.total(x, ends=0) / intervals for name, x in moves.items()},
            "overall rise": np.tanh(self.total(lines.step, ends=0) / 5),
        }
        return {name: column.astype(np.float32) for name, column in traits.items()}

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
        chosen = chosen[np.argsort(-value[chosen], kind="stable")]
        chosen = chosen[_are_new(self.first[chosen], self.last[chosen], self.lines.moment)]
        return chosen[np.unique(self.lines.onset[self.first[chosen]], return_index=True)[1]]


@kernel
def _row_sums(table: Floats, first: Ints, last: Ints) -> np.ndarray:
    """`Passages.total` for a wide table, whose running sums are slow."""
    sums = np.zeros((len(first), table.shape[1]))
    for passage in range(len(first)):
        for place in range(first[passage], last[passage] + 1):
            for column in range(table.shape[1]):
                sums[passage, column] += table[place, column]
    return sums


@kernel
def _are_new(first: Ints, last: Ints, moment: Ints) -> Mask:
    """Whether at least half of each passage's moments are in no earlier one that is new."""
    is_taken, is_new = np.zeros(len(moment), np.bool_), np.zeros(len(first), np.bool_)
    for index in range(len(first)):
        moments = moment[first[index] : last[index] + 1]
        taken = 0
        for each in moments:
            taken += is_taken[each]
        is_new[index] = 2 * taken <= len(moments)
        for each in moments:
            is_taken[each] |= is_new[index]
    return is_new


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
