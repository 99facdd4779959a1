"""Step 1: which passages look like occurrences of some motif?"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from rpd.learned.passages import Evidence, Passages
from scoreio.arrays import Floats, ranges
from scoreio.lines import Aspect, classes_of

# The bit-parallel comparison of two passages needs them to fit in a 64-bit word.
MOST_NOTES = 48
_MOST_BARS = 12
_PASSAGES_PER_NOTE = 1.75
_LEAST_BOUNDARY = 0.004
_LEAST_MEMBERSHIP = 0.03

_ASPECTS: tuple[Aspect, ...] = ("figure", "gesture", "rhythm")


@dataclass(frozen=True, eq=False)
class Candidates:
    """The most plausible passages, in order of their last notes, with a row of features each.

    The answer is each one's overlap with a true occurrence, and that to the powers 2 and 4.
    """

    JUDGE: ClassVar[str] = "passage"

    evidence: Evidence
    passages: Passages
    features: Floats

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        passages = _propose(evidence)
        plausibility = _prior(evidence, passages)
        columns = [
            plausibility / 4,
            *_boundaries(evidence, passages),
            *_rivalry(passages, np.exp(plausibility)),
            *passages.traits(),
            *_repeats(evidence, passages, plausibility),
            *_neighbours(passages),
        ]
        return cls(evidence, passages, np.array(columns, np.float32).T)


def _propose(evidence: Evidence) -> Passages:
    lines = evidence.lines
    starts = np.flatnonzero(evidence.first >= _LEAST_BOUNDARY)
    ends = np.flatnonzero(evidence.last >= _LEAST_BOUNDARY)
    earliest = np.maximum(ends - MOST_NOTES + 1, np.searchsorted(lines.line, lines.line[ends]))
    low, high = np.searchsorted(starts, earliest), np.searchsorted(starts, ends)
    passages = Passages(lines, starts[ranges(low, high)], np.repeat(ends, high - low))
    likely = passages.mean(evidence.inside) >= _LEAST_MEMBERSHIP
    passages = passages[likely & (passages.span <= _MOST_BARS * lines.bar_length[passages.first])]
    best = np.argsort(-_prior(evidence, passages), kind="stable")
    return passages[np.sort(best[: int(_PASSAGES_PER_NOTE * len(lines)) + 500])]


def _prior(evidence: Evidence, passages: Passages) -> np.ndarray:
    """About the log-probability of each passage, if its notes' outputs were independent."""
    first, last = evidence.first[passages.first], evidence.last[passages.last]
    unbroken = passages.total(np.log1p(-evidence.first) + np.log1p(-evidence.last))
    unbroken -= np.log1p(-first) + np.log1p(-last)
    return np.log(first * last) + 0.5 * unbroken + passages.mean(np.log(evidence.inside))


def _logit(probability: np.ndarray) -> np.ndarray:
    return np.log(probability / (1 - probability)) / 3


def _boundaries(evidence: Evidence, passages: Passages) -> list[np.ndarray]:
    """The line model's outputs at both ends, just outside them, and at their strongest within."""
    first, last = passages.first, passages.last
    columns = []
    for values in (evidence.inside, evidence.first, evidence.last):
        logits = _logit(values)
        columns += [logits[first], logits[last], logits[first + 1], logits[last - 1]]
        columns += [logits[first - 1], logits[(last + 1) % len(logits)]]
    for values in (np.roll(evidence.first, -1), evidence.last):
        columns.append(np.log(passages.total(values, ends=0) + 0.01) / 2)
        columns.append(_logit(passages.reduce(np.maximum, values, ends=0)))
    columns.append(_logit(passages.mean(evidence.inside)))
    columns.append(_logit(passages.reduce(np.minimum, evidence.inside)))
    return columns


def _rivalry(passages: Passages, weight: np.ndarray) -> list[np.ndarray]:
    """Each passage's share of the weight of those that start with it, end with it, or cross it."""
    count = len(passages.lines) + 1
    weight = weight + 1e-9
    starting = np.bincount(passages.first, weight, count)
    ending = np.bincount(passages.last + 1, weight, count)
    crossing = np.maximum(passages.mean(np.cumsum(starting - ending)), weight)
    rivals = starting[passages.first], ending[passages.last + 1], crossing
    return [np.log(weight / total + 1e-3) / 3 for total in rivals]


def _repeats(evidence: Evidence, passages: Passages, plausibility: np.ndarray) -> list[np.ndarray]:
    """The evidence for the passages that are the same figure, gesture or rhythm."""
    novelty = passages.novelty
    shared = (
        plausibility / 4,
        _logit(evidence.first[passages.first]),
        _logit(evidence.last[passages.last]),
    )
    columns = []
    for aspect in _ASPECTS:
        kind = classes_of(passages.keys(aspect))
        count = np.bincount(kind, novelty)[kind]
        columns.append(np.log(count) / 2)
        columns.append(np.log(np.bincount(kind, novelty * np.exp(plausibility))[kind] + 1e-3) / 3)
        columns += [np.bincount(kind, novelty * value)[kind] / count for value in shared]
    return columns


def _neighbours(passages: Passages) -> list[np.ndarray]:
    """Whether a passage is repeated at once, or is itself a shorter figure played twice."""
    lines, first, last, size = passages.lines, passages.first, passages.last, passages.size
    columns = []
    for aspect in _ASPECTS:
        own = passages.keys(aspect)
        for shift in (-size, size, 1 - size, size - 1):
            columns.append(lines.keys(aspect, first + shift, last + shift) == own)
        for period in (1, 2, size // 2):
            head = lines.keys(aspect, first, last - period)
            columns.append((head == lines.keys(aspect, first + period, last)) & (size > 3))
    return columns
