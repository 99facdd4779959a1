"""Numbers, time signatures, durations and pitches, from the text in which files give them."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from scoreio.errors import InputError, LimitError
from scoreio.notation.sheet import ZERO, Metre
from scoreio.spelling import LETTERS, MIDDLE_C, NATURAL_SEMITONES

MAX_NOTE_CROTCHETS = 1_000

_DECIMAL = re.compile(r"[-+]?(\d{1,18}\.?\d{0,18}|\.\d{1,18})")


@lru_cache(maxsize=4096)
def decimal(text: str | None, meaning: str) -> Fraction:
    if text is None or not _DECIMAL.fullmatch(text.strip()):
        raise InputError(f"{meaning} is {'missing' if text is None else repr(text[:20])}")
    return Fraction(text.strip())


def whole(text: str | None, meaning: str, least: int = 1, most: int = 10_000) -> int:
    value = decimal(text, meaning)
    if value.denominator != 1 or not least <= value.numerator <= most:
        raise InputError(f"{meaning} is {text}, not a whole number from {least} to {most:,}")
    return value.numerator


def numbers_in(text: str | None) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", text or "")]


@lru_cache(maxsize=256)
def first_number(text: str | None, default: int) -> int:
    return next(iter(numbers_in(text)), default)


def bar_number(label: str | None) -> int | None:
    """12 for "12" or "12a"; None for the "X1" of a measure that is not counted."""
    return numbers_in(label)[0] if label and re.match(r"\s*\d", label) else None


@lru_cache(maxsize=256)
def metre_of(count: str, unit: str) -> Metre:
    """From a time signature's two figures, of which the upper may be a sum ("3+2")."""
    beats = sum((decimal(part, "a time signature") for part in count.split("+")), ZERO)
    if not 0 < beats <= MAX_NOTE_CROTCHETS:
        raise InputError(f"a time signature has {count} beats")
    return Metre(beats.numerator, whole(unit, "a time signature's unit") * beats.denominator)


def summed(metres: Sequence[Metre]) -> Metre:
    """One signature for several that stand side by side, such as 3/8 + 2/4."""
    unit = math.lcm(*(metre.denominator for metre in metres))
    return Metre(sum(metre.numerator * unit // metre.denominator for metre in metres), unit)


def checked_duration(crotchets: Fraction) -> Fraction:
    if crotchets.numerator < 0:
        raise InputError("a duration is negative")
    if crotchets.numerator > MAX_NOTE_CROTCHETS * crotchets.denominator:
        raise LimitError(
            f"a note or rest is longer than the limit of {MAX_NOTE_CROTCHETS:,} crotchets; "
            "correct its duration"
        )
    return crotchets


def dotted(crotchets: Fraction, dots: int) -> Fraction:
    return crotchets * (2 - Fraction(1, 2**dots)) if dots else crotchets


def spelled(letter: str, octave: int, sharps: int) -> tuple[int, int]:
    """MIDI and morphetic pitch."""
    if len(letter) != 1 or (step := LETTERS.find(letter.upper())) < 0:
        raise InputError(f"a note's letter is {letter[:20]!r}")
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
