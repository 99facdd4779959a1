"""Durations, positions and time signatures in MusicXML."""

from bisect import bisect_left, insort
from fractions import Fraction
from functools import lru_cache

from scoreio.errors import InputError
from scoreio.notation.sheet import ZERO, Metre
from scoreio.notation.values import (
    checked_duration,
    decimal,
    dotted,
    metre_of,
    numbers_in,
    summed,
    whole,
)
from scoreio.notation.xml_file import Element

_TYPE_NAMES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_TYPE_CROTCHETS = {name: Fraction(32, 2**index) for index, name in enumerate(_TYPE_NAMES.split())}
# How far a <backup> may miss its mark, in crotchets, however coarse the file's divisions.
_MOST_ROUNDING = Fraction(1, 48)


class Clock:
    """The position in a measure, where the file may have rounded its tuplets (85, 85, 86 of 256).

    It follows the stated durations and the exact ones side by side, so that a <backup> by a sum of
    rounded durations lands on the exact time that it means.
    """

    def __init__(self) -> None:
        self.now = self._stated = ZERO
        self._visited = [(ZERO, ZERO)]
        self._is_exact = True

    def advance(self, stated: Fraction, exact: Fraction) -> None:
        self._is_exact = self._is_exact and stated == exact
        self.now += exact
        if self._is_exact:
            self._stated = self.now
        else:
            self._stated += stated
            insort(self._visited, (self._stated, self.now))

    def jump(self, stated: Fraction, rounding: Fraction) -> None:
        self.now = self._stated = max(self._stated + stated, ZERO)
        if not self._is_exact:
            after = bisect_left(self._visited, (self._stated,))
            neighbours = self._visited[max(after - 1, 0) : after + 1]
            near, exact = min(neighbours, key=lambda known: abs(known[0] - self._stated))
            if abs(near - self._stated) <= min(4 * rounding, _MOST_ROUNDING):
                self._stated, self.now = near, exact


def durations(
    note: Element, fields: dict[str, Element], division: Fraction
) -> tuple[Fraction, Fraction]:
    """What the file states, and the exact duration that this stands for."""
    if "duration" in fields:
        stated = crotchets_of(fields["duration"].text, division)
        if "time-modification" not in fields and stated.denominator <= 16:
            return stated, stated
    shown = _shown_duration(note)
    if "duration" not in fields:
        if shown is None:
            raise InputError("a note has no duration")
        return shown, shown
    if shown is None:
        return stated, stated
    # The last note of a tuplet may take up the rounding of all the others.
    error = abs(shown - stated)
    is_rounded = error < division or error <= min(4 * division, shown / 8)
    return stated, shown if is_rounded else stated


@lru_cache(maxsize=1024)
def crotchets_of(text: str | None, division: Fraction) -> Fraction:
    return checked_duration(decimal(text, "a duration") * division)


def _shown_duration(note: Element) -> Fraction | None:
    plain = _TYPE_CROTCHETS.get(note.findtext("type"))
    if plain is None:
        return None
    actual, normal = (
        whole(note.findtext(f"time-modification/{side}-notes", "1"), "a tuplet's ratio")
        for side in ("actual", "normal")
    )
    return dotted(plain, len(note.findall("dot"))) * normal / actual


def implied_division(part: Element) -> Fraction:
    """What one unit of <duration> lasts by the look of the first note, until <divisions> says."""
    for note in part.iter("note"):
        units = numbers_in(note.findtext("duration"))
        if units and units[0] and (shown := _shown_duration(note)):
            return shown / units[0]
    return Fraction(1)


def metre_in(time: Element) -> Metre | None:
    figures = zip(time.iterfind("beats"), time.iterfind("beat-type"), strict=False)
    metres = [metre_of(count.text, unit.text) for count, unit in figures if count.text]
    return summed(metres) if metres else None


def repeated_beat(sign: Element, metre: Metre | None) -> Fraction:
    """How much a <beat-repeat> repeats: what it states, or else a beat. 0 where it stops."""
    if sign.get("type") == "stop" or metre is None:
        return ZERO
    stated = _TYPE_CROTCHETS.get(sign.findtext("slash-type"))
    beat = dotted(stated, len(sign.findall("slash-dot"))) if stated else metre.beat
    return max(beat, Fraction(1, 4))
