"""Generated pieces in which every motif is known, to teach what holds in any style.

Times are in semiquavers, though a slow piece is written in doubled values. Pitches are staff steps.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mnid.resources import FOLD_COUNT
from pipelines.datasets.piece import Piece
from scoreio.arrays import Ints
from scoreio.build import make_score
from scoreio.estimators.metre import bars_from_signatures
from scoreio.patterns import Patterns
from scoreio.spelling import natural_pitch

PIECES = 220

_CROTCHET = 4
_CELLS = ([4], [2, 2], [3, 1], [2, 1, 1], [1, 1, 2], [1, 1, 1, 1], [8], [6, 2], [2, 4, 2], [4, 4])
_MOVES = np.array([-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5])
_MOVE_WEIGHTS = np.array([0.2, 0.6, 0.8, 2, 6, 2.5, 5, 1.5, 1, 0.6, 0.2])
_BROKEN_CHORDS = ([0, 2, 1, 2], [0, 1, 2, 3], [0, 1, 2, 1], [0, 1, 2, 3, 4, 2, 3, 4], [3, 2, 1, 2])

# A tune has a column for each note: its duration, and its step above the first.
Tune = Ints


def load_planted(data_dir: Path | None = None) -> list[Piece]:
    """Points of imitation, melodies with and without accompaniment, and figuration preludes."""
    return [_MotifPlanter(np.random.default_rng(seed)).piece(seed) for seed in range(PIECES)]


@dataclass
class _MotifPlanter:
    rng: np.random.Generator
    notes: list[Ints] = field(default_factory=list)
    statements: dict[int, list[Ints]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        rng = self.rng
        self.beats = int(rng.choice([2, 3, 4, 4]))
        self.bar = _CROTCHET * self.beats
        self.cells = rng.dirichlet(np.full(len(_CELLS), 0.7))
        moves = _MOVE_WEIGHTS ** rng.uniform(0.8, 1.8)
        self.moves = rng.dirichlet(60 * moves / moves.sum())
        self.looseness, self.rests = rng.uniform(0.2, 0.8), rng.uniform(0.1, 0.95)
        self.size = np.exp(rng.uniform(np.log(4), np.log(14)))

    def piece(self, seed: int) -> Piece:
        common = (self.imitation, self.song, self.verses) * 2 + (self.imitation, self.imitation)
        textures = *common, self.solo, self.prelude, self.figured
        textures[seed % len(textures)]()
        onset, duration, step, staff = np.hstack(self.notes)
        crotchet = _CROTCHET // self.draw(1, 3)
        bars = bars_from_signatures([(0, self.beats, 4)], onset, duration, crotchet)
        score = make_score(
            onset, duration, natural_pitch(step), crotchet, morphetic=step, staff=staff, bars=bars
        )
        truth = Patterns.from_lists(
            [score.rows_at(notes[0], natural_pitch(notes[2])) for notes in motif]
            for motif in self.statements.values()
            if len(motif) > 1
        )
        return Piece(f"planted{seed}", score, truth, truth.covered(len(score)), seed % FOLD_COUNT)

    def draw(self, low: int, high: int | None = None) -> int:
        return int(self.rng.integers(low, high))

    def tune(self, size: int) -> Tune:
        cells = self.rng.choice(len(_CELLS), size, p=self.cells)
        steps = np.cumsum(self.rng.choice(_MOVES, size, p=self.moves))
        # Folded back at a sixth either way, so that it stays in its register.
        steps = np.abs((steps - steps[0] + 15) % 20 - 10) - 5
        return np.array([np.concatenate([_CELLS[cell] for cell in cells])[:size], steps])

    def motif(self) -> Tune:
        motif = self.tune(int(np.clip(self.size * self.rng.lognormal(0, 0.35), 3, 30)))
        if self.rng.random() < 0.5:
            motif[0, -1] = max(motif[0].max(), 4)
        return motif

    def varied(self, motif: Tune) -> Tune:
        rng, tune, size = self.rng, motif.copy(), motif.shape[1]
        for change in rng.choice(7, rng.poisson(self.looseness * min(size / 6, 2))):
            at = self.draw(1, tune.shape[1])
            if change == 0:
                tune[0, 0] = tune[0, 0] * 2 if rng.random() < 0.5 else max(tune[0, 0] // 2, 1)
            elif change == 1:
                tune[1, at:] += rng.choice([-1, 1])
            elif change == 2:
                tune[1, at] += rng.choice([-2, -1, 1, 2])
            elif change == 3 and tune[0, at - 1] > 1:
                tune = np.insert(tune, at, [tune[0, at - 1] // 2, tune[1, at] + self.draw(2)], 1)
                tune[0, at - 1] -= tune[0, at]
            elif change == 4:
                tune[0, at - 1 : at + 1] = tune[0, at - 1 : at + 1][::-1] + rng.choice([0, 2])
            elif change == 5 and size > 5:
                tune = tune[:, : max(tune.shape[1] - self.draw(1, 3), 4)]
            elif change == 6 and size > 5 and rng.random() < 0.3:
                tune[1] *= -1
        return tune

    def put(self, staff: int, time: int, tune: Tune, step: int, motif: int | None = None) -> int:
        """Write a tune, and return the time at which it ends."""
        ends = time + np.cumsum(tune[0])
        self.notes.append(np.array([ends - tune[0], tune[0], tune[1] + step, 0 * ends + staff]))
        if motif is not None:
            self.statements.setdefault(motif, []).append(self.notes[-1])
        return int(ends[-1])

    def fill(self, staff: int, time: int, stop: int, step: int) -> None:
        """Free melody up to ``stop``, or to a rest before it."""
        if self.rng.random() < self.rests:
            stop -= int(self.rng.choice([2, 4, self.bar]))
        tune = self.tune(max(stop - time, 1))
        if (tune := tune[:, np.cumsum(tune[0]) <= stop - time]).size:
            self.put(staff, time, tune, step)

    def imitation(self) -> None:
        rng, voices = self.rng, self.draw(2, 6)
        centres = np.linspace(67, self.draw(51, 60), voices).astype(int)
        free = np.zeros(voices, int)
        motifs, time = [self.motif() for _ in range(self.draw(3, 15))], 0
        for index in [*range(len(motifs)), *rng.integers(len(motifs), size=self.draw(6))]:
            length = int(motifs[index][0].sum())
            for voice in np.resize(rng.permutation(voices), self.draw(2, voices + 4)).tolist():
                time = max(time, -(-free[voice] // 4) * 4)
                if free[voice]:
                    self.fill(voice, free[voice], time, centres[voice] + self.draw(-1, 2))
                step = centres[voice] + self.draw(-2, 3)
                free[voice] = self.put(voice, time, self.varied(motifs[index]), step, index)
                time += 4 * int(length * rng.uniform(0.3, 1.3) / 4 + 1)
            time += self.bar * self.draw(4)

    def solo(self, entry: int = 0) -> int:
        rng, time = self.rng, 0
        motifs = [self.motif() for _ in range(self.draw(2, 8))]
        beats, steps = 2 * rng.integers(self.bar // 2, size=len(motifs)), rng.integers(-2, 3, 8)
        order, spacing = rng.integers(len(motifs), size=self.draw(20, 50)), rng.uniform(0.2, 2.5)
        is_again = rng.random(len(order)) < rng.uniform(0, 0.6)
        for index in order[np.maximum.accumulate(~is_again * np.arange(len(order)))]:
            start = time + (beats[index] - time) % self.bar + self.bar * rng.poisson(spacing)
            if time:
                self.fill(0, time, start, 66 + self.draw(-2, 3))
            step = 66 + (steps[index] if rng.random() < 0.5 else self.draw(-3, 4))
            time = self.put(
                0, start if time else entry + beats[index], self.varied(motifs[index]), step, index
            )
        return time

    def verses(self) -> None:
        """Where a whole tune comes again, its motifs are the short figures that stay the same."""
        rng, time, phrases = self.rng, 0, []
        for index in range(self.draw(3, 7)):
            figure, rest = self.tune(self.draw(3, 7)), self.tune(self.draw(4, 10))
            cut = rng.choice([0, rest.shape[1], self.draw(rest.shape[1])])
            pieces = (rest[:, :cut], None), (figure, index), (rest[:, cut:], None)
            phrases.append((2 * self.draw(self.bar // 2), 66 + self.draw(-2, 3), pieces))
        for _ in range(self.draw(4, 14)):
            for beat, step, pieces in phrases:
                time += (beat - time) % self.bar
                for tune, motif in pieces:
                    for _ in range(tune.shape[1] > 1 and (1 if motif is not None else 3)):
                        tune = self.varied(tune)
                    if tune.size:
                        time = self.put(0, time, tune, step, motif)

    def figured(self) -> None:
        """A melody that is only implied, by the top notes of a running figuration."""
        self.solo()
        depths = self.rng.choice([3, 4, 5, 7], 3)
        for onset, duration, step, _ in np.hstack(self.notes).T:
            below = np.resize(depths, min(duration, 4) - 1)
            if len(below):
                self.put(0, onset + 1, np.array([0 * below + 1, -below]), step)
        for notes in self.notes:
            notes[1] = 1

    def song(self) -> None:
        """An accompaniment is seldom a motif, however often it comes, and though it comes first."""
        rng = self.rng
        end = self.solo(self.bar * self.draw(3))
        staff, step, motif = int(rng.random() < 0.7), 54, -1 if rng.random() < 0.2 else None
        step += staff * self.draw(12)
        if staff and rng.random() < 0.5:
            figure = self.tune(self.bar)
            figure = figure[:, np.cumsum(figure[0]) <= self.bar]
            for time in range(0, end, self.bar):
                tune, root = (
                    self.varied(figure) if figure.shape[1] > 1 else figure,
                    step + self.draw(-1, 2),
                )
                tune = tune[:, np.cumsum(tune[0]) <= self.bar]
                if tune.size:
                    self.put(1, time, tune, root)
                    self.put(1, time, tune, root - 2)
        else:
            self._broken_chords(staff, end, step, motif)
        if rng.random() < 0.7:
            self._bass(2, end)

    def prelude(self) -> None:
        """With no melody, they are the piece."""
        end = self.bar * self.draw(20, 50)
        self._broken_chords(0, end, 61, 0)
        self._bass(1, end)

    def _broken_chords(self, staff: int, end: int, step: int, motif: int | None) -> None:
        rng = self.rng
        figure, value = (
            np.array(_BROKEN_CHORDS[rng.integers(len(_BROKEN_CHORDS))]),
            self.draw(1, 3),
        )
        length, lead = len(figure) * value, self.draw(3) * (len(figure) > 4)
        for start in range(0, end, 2 * length):
            chord = np.cumsum([self.draw(-3, 1), *rng.choice([2, 2, 3], 4)])
            tune = np.array([0 * figure + value, chord[figure]])[:, lead:]
            for time in (start, start + length):
                self.put(staff, time + lead * value, tune, step, motif)

    def _bass(self, staff: int, end: int) -> None:
        steps = self.tune(end // self.bar + 1)[1]
        self.put(staff, 0, np.array([0 * steps + self.bar, steps]), 46)
