"""The meaning of single kern tokens."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreio.errors import InputError
from scoreio.notation.sheet import Metre
from scoreio.notation.values import checked_duration, dotted, metre_of, spelled, whole

_RHYTHM = re.compile(r"(\d+)(?:%(\d+))?")
_LETTERS = re.compile(r"([a-gA-G])\1*")
_ORNAMENTS = frozenset("TtMmWwS$O:")
_METRE = re.compile(r"\*M([\d+]+)/(\d+)(?:%(\d+))?")

INSTRUMENTS = {
    "alto": "Alto",
    "barit": "Baritone",
    "bass": "Bass",
    "calto": "Contralto",
    "cbass": "Double bass",
    "cello": "Cello",
    "cemba": "Harpsichord",
    "clar": "Clarinet",
    "cor": "Horn",
    "fagot": "Bassoon",
    "flt": "Flute",
    "mezzo": "Mezzo-soprano",
    "oboe": "Oboe",
    "organ": "Organ",
    "piano": "Piano",
    "soprn": "Soprano",
    "tenor": "Tenor",
    "timpa": "Timpani",
    "tromb": "Trombone",
    "tromp": "Trumpet",
    "viola": "Viola",
    "violn": "Violin",
    "vox": "Voice",
}


class KernEvent(NamedTuple):
    """A note of a chord, or a rest. ``place`` counts from 1 in a chord and is 0 otherwise."""

    duration: Fraction
    pitch: tuple[int, int] | None
    place: int
    starts_tie: bool
    ends_tie: bool
    is_hidden: bool
    is_ornamented: bool


@lru_cache(maxsize=16384)
def events_in(token: str) -> tuple[KernEvent, ...]:
    """What a data token holds, less its grace notes. One grace note makes its chord one."""
    if "q" in token.lower():
        return ()
    events = []
    parts = token.split()
    duration = None
    for place, part in enumerate(parts, 1):
        rhythm, letters = _RHYTHM.search(part), _LETTERS.search(part)
        if not (rhythm or letters or "r" in part):
            continue
        if rhythm:
            duration = checked_duration(dotted(_crotchets(*rhythm.groups()), part.count(".")))
        if duration is None:
            raise InputError(f"{token[:20]!r} has no duration")
        # R is an unpitched note, but after a trill it is the closing turn.
        is_pitched = "r" not in part and ("R" not in part or "t" in part.lower())
        events.append(
            KernEvent(
                duration,
                _pitch(letters[0], part) if letters and is_pitched else None,
                place if len(parts) > 1 else 0,
                starts_tie="[" in part or "_" in part,
                ends_tie="]" in part or "_" in part,
                is_hidden="yy" in part,
                is_ornamented=not _ORNAMENTS.isdisjoint(part),
            )
        )
    return tuple(events)


def metre_in(token: str) -> Metre | None:
    if not (figures := _METRE.match(token)):
        return None
    count, unit, semibreves = figures.groups()
    if semibreves is None and unit.strip("0"):
        return metre_of(count, unit)
    length = metre_of(count, "1").numerator * _crotchets(unit, semibreves) / 4
    return Metre(length.numerator, length.denominator)


def _crotchets(reciprocal: str, semibreves: str | None) -> Fraction:
    """4 is a crotchet, 0 a breve, 00 a long, and 3%2 two thirds of a semibreve."""
    if not reciprocal.strip("0"):
        return Fraction(4 * 2 ** min(len(reciprocal), 20))
    return Fraction(
        4 * whole(semibreves or "1", "a duration", most=10**9),
        whole(reciprocal, "a duration", most=10**9),
    )


def _pitch(letters: str, part: str) -> tuple[int, int]:
    octave = 3 + len(letters) if letters.islower() else 4 - len(letters)
    return spelled(letters[0], octave, part.count("#") - part.count("-"))
