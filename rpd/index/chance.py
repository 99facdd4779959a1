"""What chance would give: melodies that move from one interval, and one note value, to the next as
often as those of a corpus do.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rpd.index.sketch import TICKS, Sketch
from scoreio.arrays import Ints

COUNT = np.dtype([("what", "<u2"), ("count", "<u4")])

# Wider leaps, in semitones, count as the widest.
WIDEST = 31
LEAPS = np.arange(-WIDEST, WIDEST + 1)

_VALUES = 64  # classes of note value, five to each doubling
_PAIRS_OF_VALUES, _NOTES = len(LEAPS) ** 2, len(LEAPS) ** 2 + _VALUES**2
_PRIOR = 8  # how many sightings the plain frequencies count for, beside those of a pair


def value_class(ticks: np.ndarray) -> Ints:
    return (5 * np.log2(np.maximum(ticks, 1) / TICKS)).round().astype(np.int64).clip(-32, 31) + 32


def counts_of(sketch: Sketch) -> np.ndarray:
    """Of a score's notes, and of each pair of intervals and of note values in its voices."""
    notes = sketch.notes[np.argsort(sketch.notes["voice"], kind="stable")]
    leap = np.diff(notes["pitch"].astype(np.int64)).clip(-WIDEST, WIDEST) + WIDEST
    value = value_class(np.diff(notes["time"]))
    in_voice = notes["voice"][2:] == notes["voice"][:-2]
    seen = (
        (leap[:-1] * len(LEAPS) + leap[1:])[in_voice],
        (_PAIRS_OF_VALUES + value[:-1] * _VALUES + value[1:])[in_voice],
        np.full(len(notes), _NOTES),
    )
    return np.rec.fromarrays(np.unique(np.concatenate(seen), return_counts=True), COUNT)


@dataclass(frozen=True)
class Chance:
    """Counts of successive ``leaps`` and ``values``, and of ``notes``."""

    leaps: np.ndarray
    values: np.ndarray
    notes: int

    @classmethod
    def of(cls, counts: Iterable[bytes]) -> Self:
        """From the bytes of each score's `counts_of`."""
        every = np.frombuffer(b"".join(counts), COUNT)
        total = np.bincount(every["what"], every["count"], _NOTES + 1)
        leaps, values, notes = np.split(total, [_PAIRS_OF_VALUES, _NOTES])
        return cls(leaps.reshape(len(LEAPS), -1), values.reshape(_VALUES, -1), int(notes[0]))

    def melody_bits(self, allowed: np.ndarray) -> np.ndarray:
        """The surprise of each link, given those before. It is ``allowed`` some of `LEAPS`."""
        return _bits(self.leaps, allowed)

    def rhythm_bits(self, crotchets: np.ndarray) -> np.ndarray:
        """The same for the time that each link takes."""
        return _bits(self.values, value_class(crotchets * TICKS)[:, None] == np.arange(_VALUES))


def _bits(pairs: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The forward algorithm of a Markov chain."""
    plain = (pairs.sum(axis=1) + 0.1) / (pairs.sum() + 0.1 * len(pairs))
    following = (pairs + _PRIOR * plain) / (pairs.sum(axis=1, keepdims=True) + _PRIOR)
    likely, bits = plain, np.empty(len(allowed))
    for link, mask in enumerate(allowed):
        likely = likely * mask
        bits[link] = -np.log2(likely.sum())
        likely = likely / likely.sum() @ following
    return bits
