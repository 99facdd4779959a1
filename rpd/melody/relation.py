"""How an occurrence stands to its prototype, and the words for that."""

from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from scoreio.spelling import ordinal

_QUALITIES = {1: "minor", 2: "major", 3: "minor", 4: "major", 5: "perfect", 7: "perfect"}
_QUALITIES |= {8: "minor", 9: "major", 10: "minor", 11: "major"}
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


class PitchInterval(NamedTuple):
    """Upwards if positive. ``semitones`` is None where only the staff steps are fixed."""

    steps: int
    semitones: int | None = None

    @property
    def size(self) -> str:
        """Such as "a 3rd", "a perfect 5th" or "an octave and a major 2nd"."""
        octaves, steps = divmod(abs(self.steps), 7)
        whole = f"{_NUMBERS[octaves - 2]} octaves" if octaves > 1 else "an octave"
        if octaves and not steps:
            return whole
        article = "a"
        if self.semitones is not None:
            tritone = "an augmented" if steps == 3 else "a diminished"
            quality = _QUALITIES.get(abs(self.semitones) % 12)
            article = f"a {quality}" if quality else tritone
        return (
            f"{whole} and " * bool(octaves)
            + f"{article} {ordinal(steps + 1) if steps else 'unison'}"
        )

    def __str__(self) -> str:
        return f"{'up' if self.steps > 0 else 'down'} {self.size}" if self.steps else self.size


class Kind(StrEnum):
    """A kind of change, as it is named in counts of forms."""

    RETROGRADE = "retrograde"
    TONAL_ANSWER = "tonal answer"
    HEAD = "head only"
    TAIL = "tail only"
    MIDDLE = "middle only"
    START_OMITTED = "start omitted"
    END_OMITTED = "end omitted"
    START_EXTENDED = "extended at the start"
    EXTENDED = "extended"
    OPENING = "opening changed"
    ENDING = "ending changed"
    NOTES = "notes changed"
    INTERVALS = "intervals changed"
    DECORATED = "decorated"
    SIMPLIFIED = "simplified"
    INSERTION = "notes inserted"
    CUT = "notes cut"
    RHYTHM = "rhythm changed"
    LOWER_NOTES = "lower notes changed"
    SAME_GESTURE = "same rhythm and contour"
    SAME_RHYTHM = "same rhythm"
    SAME_CONTOUR = "same contour"
    VARIED = "varied"


@dataclass(frozen=True, slots=True)
class Change:
    """``count`` is of the notes or intervals concerned: for a head or a tail, those that are kept.

    ``note`` is the place of the first, from 0, in the prototype's melody; an interval has that of
    the note that it leaves. If just one interval is changed, ``sizes`` has it before and after.
    """

    kind: Kind
    count: int = 0
    note: int = 0
    sizes: tuple[PitchInterval, PitchInterval] | None = None

    def __str__(self) -> str:
        notes = "note" if self.count == 1 else f"{self.count} notes"
        match self.kind, self.count:
            case Kind.HEAD | Kind.TAIL | Kind.MIDDLE, _:
                return f"{self.kind} ({notes})"
            case Kind.START_OMITTED, _:
                return f"first {notes} omitted"
            case Kind.END_OMITTED, _:
                return f"last {notes} omitted"
            case Kind.EXTENDED | Kind.START_EXTENDED, _:
                return f"{self.kind} by {'a note' if self.count == 1 else notes}"
            case Kind.OPENING | Kind.ENDING, 1:
                how = f" ({_resizing(*self.sizes)})" if self.sizes else ""
                return f"{'first' if self.kind is Kind.OPENING else 'last'} note changed{how}"
            case Kind.NOTES, 1:
                return f"{_placed('note', self.note)} changed"
            case Kind.INTERVALS, 1:
                how = _resizing(*self.sizes) if self.sizes else "changed"
                return f"{_placed('interval', self.note)} {how}"
            case Kind.NOTES | Kind.INTERVALS | Kind.INSERTION | Kind.CUT, _:
                return f"{self.count} {self.kind}"
            case Kind.SAME_GESTURE | Kind.SAME_CONTOUR | Kind.SAME_RHYTHM, _:
                others = "pitches" if self.kind is Kind.SAME_RHYTHM else "intervals"
                return f"{self.kind} with other {others}" + f" (for {notes})" * bool(self.count)
        return self.kind


@dataclass(frozen=True)
class Relation:
    """What was done to a prototype to make an occurrence. ``str`` gives it in words.

    Attributes
    ----------
    closeness
        1 for the very notes, at most 0.89 if there are ``changes``, and about 0.5 for the
        loosest variant.
    speed
        What the note values are multiplied by: 2 for an augmentation.
    transposition
        Of most notes. None if they are not moved, are inverted, or have no pitches in common.
    partners
        For each note of the occurrence, the index of its counterpart in the prototype, or None.
    differing
        The indices of the occurrence's notes that are added, or changed in pitch or in rhythm.
    """

    closeness: float
    inverted: bool = False
    speed: Fraction = Fraction(1)
    transposition: PitchInterval | None = None
    changes: tuple[Change, ...] = ()
    partners: tuple[int | None, ...] = field(default=(), repr=False)
    differing: tuple[int, ...] = field(default=(), repr=False)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(change.kind for change in self.changes)

    @property
    def form(self) -> str:
        """The one thing to say first, such as "inverted", "head only" or "transposed"."""
        kinds = self.kinds
        # A florid return is heard as such, though it loses a note or two among its ornaments.
        if kinds and self.changes[0].count:
            greatest = max(self.changes, key=lambda change: change.count).kind
            kinds = (greatest,) if greatest is Kind.DECORATED else kinds
        if words := [*self._devices(), *kinds]:
            return str(words[0])
        return "exact" if self.transposition is None else "transposed"

    def __str__(self) -> str:
        changes = [str(change) for change in self.changes if change.kind is not Kind.TONAL_ANSWER]
        return ", ".join([*self._devices(), *self._move(), *changes]) or "exact"

    def to(self, name: str) -> str:
        """As said of another motif, whatever the key: "M4 inverted", "the head of T1"."""
        parts = {Kind.HEAD: "the head of ", Kind.TAIL: "the tail of ", Kind.MIDDLE: "part of "}
        part = "".join(parts.get(kind, "") for kind in self.kinds)
        changes = [str(each) for each in self.changes if each.kind not in parts]
        subject = " ".join([part + name, " and ".join(self._devices())]).rstrip()
        return ", ".join([subject, *changes])

    def _devices(self) -> list[str]:
        rescaled = [] if self.speed == 1 else ["augmented" if self.speed > 1 else "diminished"]
        return ["inverted"] * self.inverted + rescaled

    def _move(self) -> list[str]:
        if (move := self.transposition) is None:
            return []
        if Kind.TONAL_ANSWER in self.kinds:
            return [f"tonal answer {PitchInterval(move.steps)}"]
        if move.semitones is None and not move.steps % 7:
            return [f"transposed {move}"] * bool(move.steps) + ["altered accidentals"]
        return [f"transposed {'diatonically ' * (move.semitones is None)}{move}"]


def _placed(noun: str, index: int) -> str:
    return f"{_PLACES[index] if index < len(_PLACES) else ordinal(index + 1)} {noun}"


def _resizing(old: PitchInterval, new: PitchInterval) -> str:
    if old.steps * new.steps < 0:
        return f"turned {new}"
    is_wider = abs(new.semitones or new.steps) > abs(old.semitones or old.steps)
    return f"{'widened' if is_wider else 'narrowed'} from {old.size} to {new.size}"
