"""Random lines, and counterpoint made of them with known subjects. Times are in semiquavers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from scoreio.build import make_score
from scoreio.estimators.metre import bars_from_signatures
from scoreio.score import Score
from scoreio.spelling import natural_pitch

CROTCHET, BAR = 4, 16

Layout = Literal["parts", "keyboard", "bare"]
Note = tuple[int, ...]  # onset, duration, morphetic pitch

RUNNING = ([2, 2], [2, 2], [3, 1], [2, 1, 1], [1, 1, 2], [1, 1, 1, 1])
_BEATS = ([4], *RUNNING, [8], [6, 2])
_MOVES = (-4, -3, -2, -2, -1, -1, -1, -1, -1, 0, 1, 1, 1, 1, 1, 2, 2, 3, 4)


@dataclass
class Counterpoint:
    """Voices being written, and the statements of each pattern among them."""

    rng: np.random.Generator
    centres: tuple[int, ...]
    notes: list[tuple[int, ...]] = field(default_factory=list)
    planted: dict[str, list[list[Note]]] = field(default_factory=dict)

    def tune(self, length: int, pace: int = 1, beats: Sequence[list[int]] = _BEATS) -> list[Note]:
        """A random line from step 0, which stays within a fifth of it. ``pace`` slows it."""
        durations: list[int] = []
        while sum(durations) < length:
            beat = [pace * size for size in beats[int(self.rng.integers(len(beats)))]]
            durations += beat * (sum(durations) + sum(beat) <= length)
        steps = [0]
        while len(steps) < len(durations):
            step = steps[-1] + int(self.rng.choice(_MOVES))
            steps += [step] * (abs(step) <= 4)
        return list(zip(np.cumsum([0, *durations]).tolist(), durations, steps, strict=False))

    def put(self, voice: int, start: int, tune: list[Note], step: int, name: str = "") -> None:
        placed: list[Note] = [(start + onset, length, step + rise) for onset, length, rise in tune]
        self.notes += [(*note, voice) for note in placed]
        if name:
            self.planted.setdefault(name, []).append(placed)

    def fill(self, voice: int, start: int, stop: int, pace: int = 1) -> None:
        """Free counterpoint wherever the voice is silent between two times."""
        is_free = np.zeros(stop + 1, bool)
        is_free[start:stop] = True
        for onset, length, _, owner in self.notes:
            is_free[onset : onset + length] &= owner != voice
        edges = np.flatnonzero(np.diff(is_free, prepend=False)).reshape(-1, 2)
        for first, last in edges.tolist():
            length = last - first - (last - first) % (CROTCHET * pace)
            self.put(voice, first, self.tune(length, pace), self.centres[voice])

    def near(self, voice: int, degree: int) -> int:
        """The degree of C major that is nearest to the middle of the voice."""
        return self.centres[voice] + (60 + degree - self.centres[voice] + 3) % 7 - 3

    def finish(self, layout: Layout) -> tuple[Score, dict[str, list[np.ndarray]]]:
        onset, duration, step, voice = np.array(self.notes).T
        known = {
            "morphetic": step,
            "staff": voice if layout == "parts" else 2 * voice >= len(self.centres),
            "bars": bars_from_signatures([(0, 4, 4)], onset, duration, CROTCHET),
        }
        columns = {} if layout == "bare" else known
        score = make_score(onset, duration, natural_pitch(step), CROTCHET, **columns)

        def rows(notes: list[Note]) -> np.ndarray:
            onsets, _, steps = np.array(notes).T
            return np.unique(score.rows_at(onsets, natural_pitch(steps)))

        return score, {name: list(map(rows, each)) for name, each in self.planted.items()}


def fugue(seed: int, layout: Layout = "parts") -> tuple[Score, dict[str, list[np.ndarray]]]:
    """An exposition with tonal answers, then an inversion, a stretto and an augmentation."""
    rng = np.random.default_rng(seed)
    draft = Counterpoint(rng, (69, 63, 56, 50)[: rng.integers(3, 5)])
    length = BAR * int(rng.integers(2, 4))
    body = [(onset + 2, *rest) for onset, *rest in draft.tune(length - 8)]
    subject = [(0, 2, 4), *body, (length - 6, 6, 1)]
    subject = [(onset, duration, step - 1) for onset, duration, step in subject]
    answer: list[Note] = [(0, 2, subject[0][2] - 1), *subject[1:]]
    inverted: list[Note] = [(onset, duration, -step) for onset, duration, step in subject]
    augmented: list[Note] = [(2 * onset, 2 * duration, step) for onset, duration, step in subject]
    counter = draft.tune(length)

    def enter(voice: int, start: int, form: list[Note], degree: int, against: int = -1) -> None:
        draft.put(voice, start, form, draft.near(voice, degree), "subject")
        if against >= 0:
            draft.put(against, start, counter, draft.near(against, degree + 2), "counter-subject")

    order = rng.permutation(len(draft.centres)).tolist()
    for turn, voice in enumerate(order):
        form, degree = ((subject, 1), (answer, 5))[turn % 2]
        enter(voice, turn * length, form, degree, order[turn - 1] if turn else -1)
    time = len(order) * length
    for entry in (subject, answer, inverted, None, subject, augmented):
        time += 8 * int(rng.integers(2, 7))
        voice, other = rng.permutation(order)[:2].tolist()
        enter(
            voice,
            time,
            entry or subject,
            int(rng.integers(7)),
            other if entry in (subject, answer) else -1,
        )
        if entry is None:
            time += 8
            enter(other, time, subject, int(rng.integers(7)))
        time += length * (1 + (entry is augmented))
    for turn, voice in enumerate(order):
        draft.fill(voice, turn * length, time + BAR)
    return draft.finish(layout)


def motet(seed: int) -> tuple[Score, dict[str, list[np.ndarray]]]:
    """Points of imitation: voices take each one up after a rest, most often in stretto."""
    rng = np.random.default_rng(seed)
    draft = Counterpoint(rng, (69, 64, 60, 56, 50)[: rng.integers(3, 6)])
    pace, time, voices = int(rng.choice([2, 2, 4])), 0, len(draft.centres)
    beat, silent_from = CROTCHET * pace, [0] * voices
    for name in "ABCD"[: rng.integers(2, 5)]:
        point = draft.tune(beat * int(rng.integers(4, 8)), pace)
        length = point[-1][0] + point[-1][1]
        order = np.tile(rng.permutation(voices), 2)[: rng.integers(3, 2 * voices + 1)]
        for voice in order.tolist():
            time = max(time, silent_from[voice] + beat * (silent_from[voice] > 0))
            if silent_from[voice]:
                rest = beat * int(rng.integers(1, 5))
                draft.fill(voice, silent_from[voice], time - rest, pace)
            draft.put(voice, time, point, draft.near(voice, int(rng.choice([0, 3, 4]))), name)
            silent_from[voice] = time + length
            time += beat // 2 * int(rng.choice([1, 2, 2, 4, 4, 6, 8]))
        time += beat * int(rng.integers(2, 12))
    for voice, start in enumerate(silent_from):
        draft.fill(voice, start, max(silent_from) + 4 * beat, pace)
    return draft.finish("parts")
