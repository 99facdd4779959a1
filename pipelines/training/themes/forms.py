"""Generated pieces in the classical forms, whose themes are known. Times are in semiquavers."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipelines.datasets import Piece
from pipelines.training.themes.counterpoint import BAR, Counterpoint, Note, fugue
from scoreio.patterns import Patterns
from scoreio.score import Score

# A capital is a theme with its sequel, and x an episode. A part after its like is a literal repeat.
_FORMS = (
    "ABC ABCx ABC xABC", "AB AB x AB", "AB x AB", "ABC x ABC", "A B A C A", "A A BA BA",
    "A A BA BA C C x A BA", "A B A B A", "xAB x AB", "A x B A", "AB AB xAB xAB",
    "A A xA xA B B xB xB A xA", "A A B B C C", "A A xA xA B B C C",
)  # fmt: skip

# One bar of each: broken chords, a bass with chords, a bare bass and arpeggios.
_ACCOMPANIMENTS: tuple[list[Note], ...] = (
    [(2 * at, 2, rise) for at, rise in enumerate((0, 4, 2, 4) * 2)],
    [(0, 4, 0), *((at, 4, rise) for at in (4, 8, 12) for rise in (4, 7))],
    [(0, 4, 0), (8, 4, 4)],
    [(at, 1, rise) for at, rise in enumerate((0, 2, 4, 7) * 4)],
)
_TOP, _MIDDLE, _BASS = range(3)
_CENTRES = 68, 61, 50
_EVERY_FUGUE = 10


class _Group(NamedTuple):
    """A theme, how often it is stated in a row, what follows it and what lies under it."""

    theme: list[Note]
    bars: int
    statements: int
    sequel: list[tuple[int, list[Note]]]
    accompaniment: list[Note]
    roots: list[int]


def generated_piece(seed: int) -> Piece:
    """A fugue now and then; otherwise a song, a dance, a rondo, a sonata or variations."""
    score, planted = fugue(seed) if seed % _EVERY_FUGUE == 0 else _Composer(seed).piece()
    truth = Patterns.from_lists(planted.values())
    return Piece(f"generated {seed}", score, truth, truth.covered(len(score)))


@dataclass
class _Composer:
    seed: int

    def __post_init__(self) -> None:
        self.draft, self.time = Counterpoint(np.random.default_rng(self.seed), _CENTRES), BAR
        self.upbeat, self.ornament = self.pick(0, 0, 2, 4, 8), self.pick(0, 0, 3, 6) / 10
        self.is_alone, self.is_doubled, self.moves_inside = map(self.chance, (0.2, 0.2, 0.3))

    def pick(self, *options: int) -> int:
        return int(self.draft.rng.choice(options))

    def chance(self, probability: float) -> bool:
        return self.draft.rng.random() < probability

    def piece(self) -> tuple[Score, dict[str, list[np.ndarray]]]:
        """Its themes are those that are heard again other than by a literal repeat."""
        groups = {name: self.group() for name in "ABC"}
        form = str(self.draft.rng.choice(_FORMS)).split()
        heard: Counter[str] = Counter()
        for turn, part in enumerate(form):
            if not turn or part != form[turn - 1]:
                first_turn = turn
                heard.update({name: groups[name].statements for name in part.replace("x", "")})
            self.draft.rng = np.random.default_rng([self.seed, first_turn])
            key = self.pick(0, 0, 3, 4) * (first_turn > 0)
            for name in part:
                group = self.episode() if name == "x" else groups[name]
                self.play(name, group, key * (name != "A"), is_return=first_turn > 0)
        score, planted = self.draft.finish("parts")
        return score, {name: each for name, each in planted.items() if heard[name] > 1}

    def play(self, name: str, group: _Group, key: int, *, is_return: bool) -> None:
        start, draft = self.time, self.draft
        is_inside = is_return and self.moves_inside and not self.is_alone and self.chance(0.6)
        descant, changes_end = self.filler(group.bars, 0.5), self.chance(0.5)
        for turn in range(group.statements):
            tune, time = self.ornamented(group.theme, is_return), self.time - self.upbeat
            end = 0.75 * group.bars * BAR if turn and changes_end else np.inf
            tune = [
                (at, size, step + (at >= end) * self.pick(-2, -1, 0, 1, 2))
                for at, size, step in tune
            ]
            voice = _MIDDLE if is_inside else _TOP
            draft.put(voice, time, tune, _CENTRES[voice] + key, name)
            if is_inside:
                draft.put(_TOP, time, descant, _CENTRES[_TOP] + 4)
            elif self.is_doubled and not self.is_alone:
                draft.put(_MIDDLE, time, tune, _CENTRES[_TOP] + key - (7, 2)[self.seed % 2])
            self.time += group.bars * BAR
        for bars, notes in group.sequel:
            draft.put(_TOP, self.time - self.upbeat, notes, _CENTRES[_TOP] + key)
            self.time += bars * BAR
        for time, root in zip(range(start, self.time, BAR), group.roots, strict=False):
            draft.put(_BASS, time, group.accompaniment, _CENTRES[_BASS] + root + key)

    def group(self) -> _Group:
        bars, sequel = self.pick(2, 4, 4, 4, 4, 4, 4, 6, 8, 8), []
        for _ in range(self.pick(0, 0, 2, 3, 4, 5)):
            size = self.pick(1, 2, 3, 4)
            sequel += [(size, self.filler(size, 0.3))] * self.pick(1, 1, 2)
        accompaniment = [] if self.is_alone else _ACCOMPANIMENTS[self.pick(0, 1, 2, 3)]
        theme, roots = self.melody(bars, self.chance(0.75)), self.draft.rng.integers(-2, 3, 64)
        return _Group(theme, bars, self.pick(1, 1, 2, 2, 3), sequel, accompaniment, roots.tolist())

    def episode(self) -> _Group:
        """Passing ideas, which may be said twice and still are no themes."""
        sequel = []
        for _ in range(self.pick(1, 2, 3)):
            bars = self.pick(1, 2, 4, 4, 8)
            notes = self.filler(bars, 1)
            for rise in (0, self.pick(-2, -1, 0, 1, 2))[: self.pick(1, 2)]:
                sequel.append((bars, [(*time, step + rise) for *time, step in notes]))
        return self.group()._replace(statements=0, sequel=sequel)

    def melody(self, bars: int, is_closed: bool) -> list[Note]:
        """If it ``is_closed``, it ends with a long note, and perhaps a rest."""
        pace = self.pick(1, 2, 2, 4) if bars > 3 else 1
        last = self.pick(4, 8, 8, 12) if is_closed else 4
        tune = self.draft.tune((bars * BAR - last) // (4 * pace) * 4)
        body = [(pace * at, pace * size, step) for at, size, step in tune]
        end = body[-1][0] + body[-1][1]
        return [*body, (end, (bars * BAR - end) // self.pick(1, 1 + is_closed), 0)]

    def filler(self, bars: int, closed: float) -> list[Note]:
        """A melody, ``closed`` with this probability, or passage work in notes of one length."""
        if self.chance(0.5):
            return self.melody(bars, self.chance(closed))
        size, rise = self.pick(1, 1, 2), self.pick(-1, 0, 1)
        figure = np.cumsum([0, *self.draft.rng.choice([-2, -1, 1, 1, 2], self.pick(3, 7, 15))])
        steps = np.resize(figure, bars * BAR // size).tolist()
        return [(at * size, size, x + rise * (at * size // BAR % 4)) for at, x in enumerate(steps)]

    def ornamented(self, tune: list[Note], is_return: bool) -> list[Note]:
        """In a return, some notes give way to turns that touch them."""
        notes = []
        for at, size, step in tune[:-1]:
            parts = np.gcd(size, self.pick(2, 4)) if self.chance(self.ornament * is_return) else 1
            turn = self.draft.rng.integers(-2, 3, parts)
            turn[self.pick(*range(parts)) * self.chance(0.4)] = 0
            notes += [(at + k * size // parts, size // parts, step + x) for k, x in enumerate(turn)]
        return [*notes, tune[-1]]
