"""What every notation reader produces: measures of notes, as they stand on the page."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from scoreio.score import Notation
from scoreio.spelling import LETTERS, MIDDLE_C, NATURAL_SEMITONES

MAX_NOTE_CROTCHETS = 1_000
MAX_NOTES = 500_000
MAX_MEASURES = 100_000
MAX_STAVES = 500

ZERO = Fraction(0)

MICROTONE = "A microtone was read as the nearest semitone"

Mark = Literal["segno", "coda", "to coda", "fine", "da capo", "dal segno"]

_DECIMAL = re.compile(r"[-+]?(\d{1,18}\.?\d{0,18}|\.\d{1,18})")


class UnreadableError(ValueError):
    """Why a file cannot be read. `read_notation` adds the file's name."""


class PastLimitError(UnreadableError):
    """As `UnreadableError`, for a stated limit."""


class Metre(NamedTuple):
    numerator: int
    denominator: int

    @property
    def crotchets(self) -> Fraction:
        return Fraction(4 * self.numerator, self.denominator)


class SheetNote(NamedTuple):
    """A note at sounding pitch. Times are in crotchets, from the start of its measure."""

    offset: Fraction
    duration: Fraction
    pitch: int
    morphetic: int
    staff: int
    voice: int
    id: str
    starts_tie: bool = False
    ends_tie: bool = False


@dataclass
class Measure:
    """The music between two barlines, which may be only part of a bar.

    ``plays`` is above 0 where it closes a repeat. ``endings`` holds the passes that it is played
    on, if it lies under a first- or second-time bracket. ``assumed`` counts each assumption made
    in reading it, by its words ("A microtone was read as the nearest semitone").
    """

    number: int | None = None
    metre: Metre | None = None
    length: Fraction = ZERO
    notes: list[SheetNote] = field(default_factory=list)
    opens_repeat: bool = False
    plays: int = 0
    endings: frozenset[int] = frozenset()
    marks: set[Mark] = field(default_factory=set)
    assumed: Counter[str] = field(default_factory=Counter)


@dataclass
class Sheet:
    """``order`` lists measures as they are played, if the file spells that out.

    ``assumed`` holds whole sentences for `Score.assumed`; what has a place is counted in
    `Measure.assumed` instead.
    """

    measures: list[Measure]
    staff_names: list[str]
    title: str
    notation: Notation
    order: list[int] | None = None
    assumed: list[str] = field(default_factory=list)


@contextmanager
def in_bar(label: object) -> Iterator[None]:
    """Name the bar in any refusal."""
    try:
        yield
    except UnreadableError as error:
        raise type(error)(f"bar {label}: {error}") from error


@lru_cache(maxsize=4096)
def decimal(text: str | None, meaning: str) -> Fraction:
    if text is None or not _DECIMAL.fullmatch(text.strip()):
        raise UnreadableError(f"{meaning} is {'missing' if text is None else repr(text[:20])}")
    return Fraction(text.strip())


def whole(text: str | None, meaning: str, least: int = 1, most: int = 10_000) -> int:
    value = decimal(text, meaning)
    if value.denominator != 1 or not least <= value.numerator <= most:
        raise UnreadableError(f"{meaning} is {text}, not a whole number from {least} to {most:,}")
    return value.numerator


def numbers_in(text: str | None) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", text or "")]


def bar_number(label: str | None) -> int | None:
    """12 for "12" or "12a"; None for the "X1" of a measure that is not counted."""
    return numbers_in(label)[0] if label and re.match(r"\s*\d", label) else None


def metre_of(count: str, unit: str) -> Metre:
    """From a time signature's two figures, of which the upper may be a sum ("3+2")."""
    beats = sum((decimal(part, "a time signature") for part in count.split("+")), ZERO)
    if not 0 < beats <= MAX_NOTE_CROTCHETS:
        raise UnreadableError(f"a time signature has {count} beats")
    return Metre(beats.numerator, whole(unit, "a time signature's unit") * beats.denominator)


def summed(metres: Sequence[Metre]) -> Metre:
    """One signature for several that stand side by side, such as 3/8 + 2/4."""
    unit = math.lcm(*(metre.denominator for metre in metres))
    return Metre(sum(metre.numerator * unit // metre.denominator for metre in metres), unit)


def checked_duration(crotchets: Fraction) -> Fraction:
    if crotchets.numerator < 0:
        raise UnreadableError("a duration is negative")
    if crotchets.numerator > MAX_NOTE_CROTCHETS * crotchets.denominator:
        raise PastLimitError(
            f"a note or rest is longer than the limit of {MAX_NOTE_CROTCHETS:,} crotchets; "
            "correct its duration"
        )
    return crotchets


def check_size(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise PastLimitError(f"it is past the limit of {limit:,} {things}; split the piece")


def dotted(crotchets: Fraction, dots: int) -> Fraction:
    return crotchets * (2 - Fraction(1, 2**dots)) if dots else crotchets


def spelled(letter: str, octave: int, sharps: int) -> tuple[int, int]:
    """MIDI and morphetic pitch."""
    if len(letter) != 1 or (step := LETTERS.find(letter.upper())) < 0:
        raise UnreadableError(f"a note's letter is {letter[:20]!r}")
    return (
        MIDDLE_C + 12 * (octave - 4) + NATURAL_SEMITONES[step] + sharps,
        MIDDLE_C + 7 * (octave - 4) + step,
    )


def nearest_semitone(sharps: Fraction) -> int:
    """A quarter-tone goes towards the natural. Count `MICROTONE` in the measure where it moves."""
    return math.ceil(abs(sharps) - Fraction(1, 2)) * (1 if sharps > 0 else -1)


def steps_for(semitones: int) -> int:
    """The usual size in staff steps of a transposition that is given only in semitones."""
    return round(semitones * 7 / 12)


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())
