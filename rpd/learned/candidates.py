"""Step 1: which passages look like occurrences of some motif?"""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rpd.learned.evidence import Evidence
from rpd.melody.passages import Passages
from rpd.melody.similarity import MOST_NOTES
from scoreio.arrays import Features, prefixed, ranges
from scoreio.lines import Aspect, classes_of

_MOST_BARS = 12
_PASSAGES_PER_NOTE = 1.75
_LEAST_BOUNDARY = 0.004
_LEAST_MEMBERSHIP = 0.03

_ASPECTS: tuple[Aspect, ...] = ("figure", "gesture", "rhythm")


@dataclass(frozen=True, eq=False)
class CandidatePassages:
    """The most plausible passages, in order of their last notes.

    The scorer gives each one's overlap with a true occurrence, and that to the powers 2 and 4.
    """

    SCORER: ClassVar[str] = "passage"

    evidence: Evidence
    passages: Passages

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        lines = evidence.lines
        starts = np.flatnonzero(evidence.first >= _LEAST_BOUNDARY)
        ends = np.flatnonzero(evidence.last >= _LEAST_BOUNDARY)
        earliest = np.maximum(ends - MOST_NOTES + 1, np.searchsorted(lines.line, lines.line[ends]))
        low, high = np.searchsorted(starts, earliest), np.searchsorted(starts, ends)
        passages = Passages(lines, starts[ranges(low, high)], np.repeat(ends, high - low))
        likely = passages.mean(evidence.inside) >= _LEAST_MEMBERSHIP
        passages = passages[likely & (passages.span <= _MOST_BARS * passages.bar_length)]
        best = np.argsort(-_plausibility(evidence, passages), kind="stable")
        return cls(evidence, passages[np.sort(best[: int(_PASSAGES_PER_NOTE * len(lines)) + 500])])

    def features(self) -> Features:
        evidence, passages = self.evidence, self.passages
        plausibility = _plausibility(evidence, passages)
        return {
            "plausibility": plausibility / 4,
            **_boundaries(evidence, passages),
            **_rivalry(passages, np.exp(plausibility)),
            **passages.traits(),
            **_repeats(evidence, passages, plausibility),
            **_neighbours(passages),
            **_agreement(passages),
            **evidence.context(len(passages)),
            "doublers": np.log(passages.mean(passages.lines.doublers)),
        }


def _plausibility(evidence: Evidence, passages: Passages) -> np.ndarray:
    """About the log-probability of each passage, if its notes' outputs were independent."""
    first, last = evidence.first[passages.first], evidence.last[passages.last]
    unbroken = passages.total(np.log1p(-evidence.first) + np.log1p(-evidence.last))
    unbroken -= np.log1p(-first) + np.log1p(-last)
    return np.log(first * last) + 0.5 * unbroken + passages.mean(np.log(evidence.inside))


def _logit(probability: np.ndarray) -> np.ndarray:
    return np.log(probability / (1 - probability)) / 3


def _boundaries(evidence: Evidence, passages: Passages) -> Features:
    """The line model's outputs at both ends, just outside them, and at their strongest within."""
    first, last = passages.first, passages.last
    places = {
        "first note": first,
        "last note": last,
        "second note": first + 1,
        "last note but one": last - 1,
        "note before": first - 1,
        "note after": (last + 1) % len(evidence.lines),
    }
    features: Features = {}
    outputs = {"inside": evidence.inside, "start": evidence.first, "end": evidence.last}
    for output, values in outputs.items():
        logits = _logit(values)
        features |= {f"{output} at {note}": logits[at] for note, at in places.items()}
    for output, values in {"start": np.roll(evidence.first, -1), "end": evidence.last}.items():
        features[f"total {output} within"] = np.log(passages.total(values, ends=0) + 0.01) / 2
        features[f"best {output} within"] = _logit(passages.reduce(np.maximum, values, ends=0))
    features["mean inside"] = _logit(passages.mean(evidence.inside))
    features["least inside"] = _logit(passages.reduce(np.minimum, evidence.inside))
    return features


def _rivalry(passages: Passages, weight: np.ndarray) -> Features:
    """Each passage's share of the weight of those that start with it, end with it, or cross it."""
    count = len(passages.lines) + 1
    weight = weight + 1e-9
    starting = np.bincount(passages.first, weight, count)
    ending = np.bincount(passages.last + 1, weight, count)
    rivals = {
        "share of its start": starting[passages.first],
        "share of its end": ending[passages.last + 1],
        "share of its notes": np.maximum(passages.mean(np.cumsum(starting - ending)), weight),
    }
    return {name: np.log(weight / total + 1e-3) / 3 for name, total in rivals.items()}


def _repeats(evidence: Evidence, passages: Passages, plausibility: np.ndarray) -> Features:
    """The evidence for the passages that are the same figure, gesture or rhythm."""
    weight = passages.repeat_weight
    shared = {
        "mean plausibility": plausibility / 4,
        "mean start": _logit(evidence.first[passages.first]),
        "mean end": _logit(evidence.last[passages.last]),
    }
    features: Features = {}
    for aspect in (*_ASPECTS, "melody"):
        kind = classes_of(passages.keys(aspect))
        count = np.bincount(kind, weight)[kind]
        total = np.bincount(kind, weight * np.exp(plausibility))[kind]
        own = {"count": np.log(count) / 2, "total plausibility": np.log(total + 1e-3) / 3}
        own |= {name: np.bincount(kind, weight * x)[kind] / count for name, x in shared.items()}
        features |= prefixed(f"same {aspect}:", own)
    return features


def _agreement(passages: Passages) -> Features:
    """The share of a passage's returns that still agree with it a note earlier, and a note later.

    A motif begins and ends where its returns part ways.
    """
    lines, first, last = passages.lines, passages.first, passages.last
    features: Features = {}
    for aspect in ("figure", "melody"):
        spans = {"before": (first - 1, last), "after": (first, last + 1), "": (first, last)}
        others = {}
        for side, span in spans.items():
            kind = classes_of(lines.keys(aspect, *span))
            others[side] = np.bincount(kind, passages.repeat_weight)[kind] - 1
        for side in ("before", "after"):
            share = (others[side].clip(0) + 0.25) / (others[""].clip(0) + 0.5)
            features[f"same {aspect}: agree {side}"] = share
    return features


def _neighbours(passages: Passages) -> Features:
    """Whether a passage is repeated at once, or is itself a shorter figure played twice."""
    lines, first, last, size = passages.lines, passages.first, passages.last, passages.size
    shifts = {"before": -size, "after": size, "elided before": 1 - size, "elided after": size - 1}
    periods: dict[str, Any] = {"1": 1, "2": 2, "half": size // 2}
    features: Features = {}
    for aspect in _ASPECTS:
        own = passages.keys(aspect)
        for where, shift in shifts.items():
            features[f"{aspect} {where}"] = lines.keys(aspect, first + shift, last + shift) == own
        for name, period in periods.items():
            head, tail = (lines.keys(aspect, first + x, last - period + x) for x in (0, period))
            features[f"{aspect} has period {name}"] = (head == tail) & (size > 3)
    return features
