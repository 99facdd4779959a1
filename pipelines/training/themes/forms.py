"""Generated pieces in the classical forms, whose themes are known. Times are in semiquavers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipelines.datasets import Piece
from pipelines.training.themes.counterpoint import BAR, RUNNING, Counterpoint, Note, fugue, motet
from scoreio.patterns import Patterns
from scoreio.score import Score

# A capital is a theme with its sequel, and x an episode. Repeat signs are not played out.
_FORMS = (
    "ABC ABCx ABC xABC", "AB x AB", "AxB x AxB", "ABC x ABC", "A B A C A", "A BA", "A BA C xC",
    "A B A B A", "xAB x AB", "A x B A", "AB xAB", "A xA B xB", "A B C", "A xA B C", "A B",
    "A B A C D", "A B C D", "x A B C D",
)  # fmt: skip

# One bar of each: broken chords, a bass with chords, a bare bass and arpeggios.
_ACCOMPANIMENTS: tuple[list[Note], ...] = (
    [(2 * at, 2, rise) for at, rise in enumerate((0, 4, 2, 4) * 2)],
    [(0, 4, 0), *((at, 4, rise) for at in (4, 8, 12) for rise in (4, 7))],
    [(0, 4, 0), (8, 4, 4)],
    [(at, 1, rise) for at, rise in enumerate((0, 2, 4, 7) * 4)],
)
_TOP, _MIDDLE, _BASS = 0, 2, 4
_CENTRES = 68, 64, 61, 56, 50
_COUNTERPOINT = {0: fugue, 5: motet}  # by the last digit of the seed

_Passage = tuple[int, list[Note]]  # bars, and a line that fills them


class _Group(NamedTuple):
    """A theme, how often it is stated in a row, and what follows it.

    Each statement is ``answered`` by so many bars of its own, as in a period. The ``seed`` decides
    what lies under the melody, so that this returns with it.
    """

    theme: list[Note]
    bars: int
    statements: int
    sequel: list[_Passage]
    seed: int
    answered: int = 0


def generated_piece(seed: int) -> Piece:
    """A fugue or a motet now and then; otherwise a song, a dance, a march, a rondo or a sonata."""
    write = _COUNTERPOINT.get(seed % 10)
    score, planted = write(seed) if write else _Composer(seed).piece()
    truth = Patterns.from_lists(planted.values())
    return Piece(f"generated {seed}", score, truth, truth.covered(len(score)))


@dataclass
class _Composer:
    """Writes a melody alone, over an accompaniment, or over two to four free parts."""

    seed: int

    def __post_init__(self) -> None:
        self.draft, self.time = Counterpoint(np.random.default_rng(self.seed), _CENTRES), BAR
        self.upbeat, self.ornament = self.pick(0, 0, 2, 4, 8), self.pick(0, 0, 3, 6) / 10
        self.is_alone, self.is_running = self.chance(0.3), False
        self.free_parts = self.pick(0, 0, 0, 0, 0, 2, 3, 4) * (not self.is_alone)
        is_plain = not self.is_alone and not self.free_parts
        self.is_doubled, self.moves_inside = (is_plain and self.chance(x) for x in (0.2, 0.3))

    def pick(self, *options: int) -> int:
        return int(self.draft.rng.choice(options))

    def chance(self, probability: float) -> bool:
        return self.draft.rng.random() < probability

    def piece(self) -> tuple[Score, dict[str, list[np.ndarray]]]:
        """Its themes are those that are heard again."""
        form = str(self.draft.rng.choice(_FORMS)).split()
        in_strains = self.chance(0.8 if "D" in form else 0.15)
        self.is_running = self.chance(0.6 if in_strains else 0.1)
        groups = {name: self.strain() if in_strains else self.group() for name in "ABCD"}
        for turn, part in enumerate(form + ["x"] * self.chance(0.3)):
            key, known = self.pick(0, 0, 3, 4) * (turn > 0), set(self.draft.planted)
            for name in part:
                group = self.episode() if name == "x" else groups[name]
                if name in known and self.chance(0.25):
                    group = group._replace(sequel=self.sequel())
                self.play(name, group, key * (name != "A"), is_return=name in known)
        score, planted = self.draft.finish("parts")
        return score, {name: each for name, each in planted.items() if len(each) > 1}

    def play(self, name: str, group: _Group, key: int, *, is_return: bool) -> None:
        start, draft = self.time, self.draft
        is_inside = is_return and self.moves_inside and self.chance(0.6)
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
            elif self.is_doubled:
                draft.put(_MIDDLE, time, tune, _CENTRES[_TOP] + key - (7, 2)[self.seed % 2])
            self.time += group.bars * BAR
            if group.answered:
                self.go_on([(group.answered, self.melody(group.answered, is_closed=True))], key)
        self.go_on(group.sequel, key)
        if not self.is_alone:
            self.accompany(start, group.seed, key)

    def go_on(self, passages: list[_Passage], key: int) -> None:
        for bars, notes in passages:
            self.draft.put(_TOP, self.time - self.upbeat, notes, _CENTRES[_TOP] + key)
            self.time += bars * BAR

    def accompany(self, start: int, seed: int, key: int) -> None:
        """A free part has its own phrases and rests, and may be as tuneful as the melody."""
        rng, self.draft.rng = self.draft.rng, np.random.default_rng(seed)
        for voice in range(_BASS, _BASS - self.free_parts, -1):
            time = start - self.upbeat
            while (left := (self.time - time) // BAR) > 0:
                bars = min(self.pick(2, 3, 4, 4, 6, 8), left)
                tune = self.melody(bars, self.chance(0.7))
                self.draft.put(voice, time, tune, _CENTRES[voice] + key)
                time += bars * BAR
        figure = _ACCOMPANIMENTS[self.pick(0, 1, 2, 3)] * (not self.free_parts)
        for time in range(start, self.time, BAR):
            self.draft.put(_BASS, time, figure, _CENTRES[_BASS] + self.pick(*range(-2, 3)) + key)
        self.draft.rng = rng

    def group(self) -> _Group:
        bars, statements = self.pick(2, 2, 3, 6, 8, 8, *[4] * 14), self.pick(1, 1, 1, 2, 2, 3)
        theme, sequel = self.melody(bars, self.chance(0.6)), self.sequel()
        if bars == 4 and statements == 1 and self.chance(0.5):
            sequel.insert(0, (4, self.melody(4, is_closed=True)))  # the consequent of a period
        if statements == 1 and sequel and not self.upbeat and self.chance(0.4):
            # It runs on to a cadence on the next downbeat, and the sequel sets out after that.
            close = [(bars * BAR - 4, 2, 2), (bars * BAR - 2, 2, 1), (bars * BAR, 4, 0)]
            theme = [note for note in theme if sum(note[:2]) <= bars * BAR - 4] + close
            sequel[0] = sequel[0][0], [note for note in sequel[0][1] if note[0] >= 8]
        return _Group(theme, bars, statements, sequel, int(self.draft.rng.integers(2**32)))

    def sequel(self) -> list[_Passage]:
        """Smaller ideas, which most often end in a cadence that is firmer than the theme's."""
        sequel = []
        for _ in range(self.pick(0, 0, 1, 1, 2, 3, 4)):
            size = self.pick(1, 2, 2, 3, 4)
            sequel += [(size, self.filler(size, 0.4))] * self.pick(1, 1 + (size < 3))
        if sequel and self.chance(0.7):
            size = self.pick(2, 4, 4)
            sequel.append((size, self.melody(size, is_closed=True)))
        return sequel

    def strain(self) -> _Group:
        """Of a dance or a march: eight or sixteen bars, whose halves begin alike."""
        bars, answered = ((4, 4), (4, 4), (2, 6), (4, 0), (4, 0), (4, 0))[self.pick(*range(6))]
        sequel = [(8, self.filler(8, 1))] * (bars + answered < 8 and self.chance(0.6))
        theme = self.melody(bars, self.chance(0.4))
        return self.group()._replace(
            theme=theme, bars=bars, statements=2, sequel=sequel, answered=answered
        )

    def episode(self) -> _Group:
        """Passing ideas, which are no themes even if a short one is said twice."""
        sequel = []
        for _ in range(self.pick(1, 2, 3)):
            bars = self.pick(1, 2, 2, 3, 4, 8)
            notes = self.filler(bars, 0.3)
            for rise in (0, self.pick(-2, -1, 0, 1, 2))[: self.pick(1, 1 + (bars < 5))]:
                sequel.append((bars, [(*time, step + rise) for *time, step in notes]))
        return self.group()._replace(statements=0, sequel=sequel)

    def melody(self, bars: int, is_closed: bool) -> list[Note]:
        """If it ``is_closed``, it ends with a long note, and perhaps a rest.

        A short one may fall into halves that begin alike. In a running piece it has no long note.
        """
        if bars in (2, 4) and self.chance(0.45):
            half = bars // 2
            first, second = self.melody(half, self.chance(0.4)), self.melody(half, is_closed)
            if self.chance(0.5):
                cut = second[self.pick(*range(len(second) // 2, len(second)))][0]
                rise = self.pick(-2, -1, 0, 1, 2)
                head = [(at, min(size, cut - at), x + rise) for at, size, x in first if at < cut]
                second = head + [note for note in second if note[0] >= cut]
            return first + [(at + half * BAR, *rest) for at, *rest in second]
        if self.is_running:
            return self.draft.tune(bars * BAR, beats=RUNNING)[: -1 if is_closed else None]
        pace = self.pick(1, 2, 2, 4) if bars > 3 else 1
        last = self.pick(4, 8, 8, 12) if is_closed else 4
        body = self.draft.tune((bars * BAR - last) // (4 * pace) * 4 * pace, pace)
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
