"""Changes that a composer might make to a tune, with the words that name each.

Tunes are degrees of a scale, so nothing here is shared with the comparison that it tests.
"""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import NamedTuple, Self

import numpy as np

from scoreio.build import make_score
from scoreio.estimators.metre import bars_from_signatures
from scoreio.score import Score

MAJOR = (0, 2, 4, 5, 7, 9, 11)
NEAR = (-3, -2, -1, 1, 2, 3)
# Fine enough to halve a note value three times.
TICKS = 8


class Tune(NamedTuple):
    """Notes as (time, degree of the major scale on ``tonic``, semitones above that degree)."""

    notes: list[tuple[int, int, int]]
    tonic: int

    @classmethod
    def of(cls, score: Score, rows: np.ndarray) -> Self:
        """In the key that needs the fewest accidentals, and the middle of the keyboard."""
        times = (TICKS * score.onset[rows]).tolist()
        steps, pitches = (
            (score.morphetic[rows] - score.morphetic[rows[0]]).tolist(),
            score.pitch[rows].tolist(),
        )

        def in_key(first: int, sharp: int) -> Self:
            tonic = pitches[0] - sharp - MAJOR[first]
            notes = zip(times, steps, pitches, strict=True)
            return cls([(t, first + s, p - tonic - _height(first + s)) for t, s, p in notes], tonic)

        keys = (in_key(first, sharp) for first in range(7) for sharp in (0, 1, -1))
        tune = min(keys, key=lambda key: sum(abs(sharp) for _, _, sharp in key.notes))
        return tune._replace(tonic=tune.tonic + 12 * ((70 - pitches[0]) // 12))

    def pitches(self) -> list[int]:
        return [self.tonic + _height(degree) + sharp for _, degree, sharp in self.notes]

    def leaps(self) -> list[int]:
        return [b[1] - a[1] for a, b in pairwise(self.notes)]

    def score(self) -> Score:
        times, degrees, _ = np.array(self.notes).T
        steps, ones = degrees + 25 + (7 * self.tonic + 6) // 12, np.ones_like(times)
        crotchet = max(1, int(np.diff(times).max()))
        bars = bars_from_signatures([(0, 4, 4)], times[:1] * 0, ones[:1], crotchet)
        return make_score(
            times - times[0], ones, self.pitches(), TICKS, morphetic=steps, staff=0, bars=bars
        )

    def moved(self, steps: dict[int, int]) -> Self:
        """With the notes at these places moved by so many degrees."""
        notes = enumerate(self.notes)
        return self._replace(
            notes=[(t, d + steps[k], 0) if k in steps else (t, d, s) for k, (t, d, s) in notes]
        )


def _height(degree: int) -> int:
    return 12 * (degree // 7) + MAJOR[degree % 7]


def head(tune: Tune, rng: Random) -> Tune:
    size = len(tune.notes)
    return tune._replace(notes=tune.notes[: rng.randint(max(4, size // 2), 3 * size // 4)])


def tail(tune: Tune, rng: Random) -> Tune:
    return tune._replace(notes=tune.notes[-len(head(tune, rng).notes) :])


def widened(tune: Tune, rng: Random) -> Tune:
    at = rng.randrange(1, len(tune.notes) - 2)
    more = rng.randint(1, 3) * (1 if tune.leaps()[at] >= 0 else -1)
    return tune._replace(
        notes=[(t, d + more * (k > at), s) for k, (t, d, s) in enumerate(tune.notes)]
    )


def note_changed(tune: Tune, rng: Random) -> Tune:
    return tune.moved({rng.randrange(1, len(tune.notes) - 1): rng.choice(NEAR)})


def ending_changed(tune: Tune, rng: Random) -> Tune:
    size = len(tune.notes)
    steps = rng.sample(NEAR, rng.randint(1, size // 4))
    return tune.moved(dict(enumerate(steps, size - len(steps))))


def simplified(tune: Tune, rng: Random) -> Tune:
    gone = rng.sample(tune.notes[1:-1], rng.randint(1, len(tune.notes) // 4))
    return tune._replace(notes=[note for note in tune.notes if note not in gone])


def decorated(tune: Tune, rng: Random) -> Tune:
    """With passing notes in 3rds, and neighbour notes elsewhere."""
    notes = list(tune.notes)
    for a, b in rng.sample(list(pairwise(notes)), rng.randint(1, len(notes) // 2)):
        degree = (a[1] + b[1]) // 2 if abs(b[1] - a[1]) == 2 else b[1] + rng.choice((-1, 1))
        notes.append(((a[0] + b[0]) // 2, degree, 0))
    return tune._replace(notes=sorted(notes))


def dotted(tune: Tune, rng: Random) -> Tune:
    notes, at = list(tune.notes), rng.randrange(1, len(tune.notes) - 1)
    notes[at] = ((notes[at][0] + notes[at + 1][0]) // 2, *notes[at][1:])
    return tune._replace(notes=notes)


def extended(tune: Tune, rng: Random) -> Tune:
    notes, gaps = list(tune.notes), [b[0] - a[0] for a, b in pairwise(tune.notes)]
    for _ in range(rng.randint(2, 4)):
        notes.append((notes[-1][0] + rng.choice(gaps), notes[-1][1] + rng.choice(NEAR), 0))
    return tune._replace(notes=notes)


def other_pitches(tune: Tune, rng: Random) -> Tune:
    notes = tune.notes[:1]
    for (time, _, _), leap in zip(tune.notes[1:], tune.leaps(), strict=True):
        others = [each for each in range(-4, 5) if abs(each) != abs(leap)]
        notes.append((time, notes[-1][1] + rng.choice(others), 0))
    return tune._replace(notes=notes)


def inverted(tune: Tune, rng: Random) -> Tune:
    axis = 2 * tune.notes[0][1] + rng.randint(-4, 4)
    return tune._replace(notes=[(t, axis - d, -s) for t, d, s in tune.notes])


def transposed(tune: Tune, rng: Random) -> Tune:
    return tune._replace(tonic=tune.tonic + rng.choice((-1, 1)) * rng.randint(1, 19))


def sequenced(tune: Tune, rng: Random) -> Tune:
    steps = rng.choice(NEAR)
    return tune._replace(notes=[(t, d + steps, s) for t, d, s in tune.notes])


def augmented(tune: Tune, rng: Random) -> Tune:
    factor = rng.choice((2, 2, 3, 4))
    return tune._replace(notes=[(factor * t, d, s) for t, d, s in tune.notes])


def diminished(tune: Tune, rng: Random) -> Tune:
    return tune._replace(notes=[(t // 2, d, s) for t, d, s in tune.notes])


Plant = Callable[[Tune, Random], Tune]

# In the order in which two are applied, each with a pattern for its words.
PLANTS: dict[Plant, str] = {
    head: "head only",
    tail: "tail only",
    widened: "interval widened",
    note_changed: "(?<!last )note changed",
    ending_changed: "(ending|last note) changed",
    simplified: "simplified",
    decorated: "decorated",
    dotted: "rhythm changed",
    extended: "extended by",
    other_pitches: "same rhythm",
    inverted: "inverted",
    transposed: "transposed|tonal answer",
    sequenced: "transposed|tonal answer",
    augmented: "augmented(,|$)",
    diminished: "diminished(,|$)",
}

# Pairs within one of these undo or hide each other.
CLASHES: list[set[Plant]] = [
    {head, tail},
    {head, extended},
    {decorated, simplified},
    {inverted, transposed, sequenced},
    {augmented, diminished},
    *({other_pitches, plant} for plant in PLANTS if plant not in (augmented, diminished)),
]
