"""The notes, rests and signs of an MEI layer in a row, with their written durations."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from scoreio.notation.mei.staves import Sharps, Staff
from scoreio.notation.sheet import ZERO, UnreadableError, checked_duration, decimal, dotted, whole
from scoreio.notation.xml_file import Element

ONE = Fraction(1)
BAR_REPEATS = ("mRpt", "mRpt2", "multiRpt")
BEAT_REPEATS = ("beatRpt", "halfmRpt")
SILENCES = ("rest", "space")

_LONG_VALUES = {"maxima": 32, "long": 16, "breve": 8}


@dataclass(slots=True)
class Event:
    """``written`` is in crotchets, and None for a silence that does not state its length.

    ``scale`` is what tuplets make of it, and 0 for a grace note. ``key`` is set by a <keySig>.
    """

    element: Element
    notes: list[Element]
    written: Fraction | None
    scale: Fraction = ONE
    key: dict[str, Sharps] | None = None

    @property
    def duration(self) -> Fraction:
        return (self.written if self.scale is ONE else (self.written or ZERO) * self.scale) or ZERO


def events_in(parent: Element, staff: Staff, scale: Fraction = ONE) -> Iterator[Event]:
    """Clefs, keys and metres are applied to the staff on the way."""
    for child in parent:
        tag = child.tag
        if tag in ("note", "chord", "rest", "space", "tabGrp"):
            notes = [child] if tag == "note" else list(child.iter("note"))
            is_grace = child.get("grace") or (notes and all(n.get("grace") for n in notes))
            if is_grace or not scale:
                yield Event(child, notes, ZERO, ZERO)
            else:
                timed = next((each for each in (child, *notes) if each.get("dur")), child)
                yield Event(child, notes, written_length(timed, child, staff), scale)
        elif tag in ("clef", "keySig", "meterSig"):
            staff.apply(child)
            if tag == "keySig":
                yield Event(child, [], ZERO, key=staff.key)
        elif tag in BEAT_REPEATS:
            yield Event(child, [], _repeated_length(child, staff))
        elif tag in (*BAR_REPEATS, "mRest"):
            yield Event(child, [], ZERO)
        elif tag == "tuplet" and child.get("num"):
            yield from events_in(child, staff, scale * ratio_of(child))
        elif tag == "fTrem":  # each of its two notes is written with the duration of the whole
            yield from events_in(child, staff, scale / 2)
        else:
            yield from events_in(child, staff, ZERO if tag == "graceGrp" else scale)


def written_length(timed: Element, event: Element, staff: Staff) -> Fraction | None:
    value = timed.get("dur") or (event.tag != "space" and staff.get("dur.default"))
    if not value:
        if event.tag in SILENCES:
            return None
        raise UnreadableError(f"a <{event.tag}> has no duration")
    dots = timed.get("dots") or event.get("dots") or str(len(timed) and len(timed.findall("dot")))
    return _crotchets(value, dots)


def ratio_of(tuplet: Element) -> Fraction:
    count = whole(tuplet.get("num"), "a tuplet's number")
    base = tuplet.get("numbase")
    return Fraction(whole(base, "a tuplet's base"), count) if base else usual_ratio(count)


def usual_ratio(count: int) -> Fraction:
    return Fraction(3 if count in (2, 4) else 2 ** (count.bit_length() - 1), count)


def length_of(events: list[Event]) -> Fraction:
    return sum((event.duration for event in events), ZERO)


def _repeated_length(sign: Element, staff: Staff) -> Fraction:
    if (metre := staff.metre) is None:
        raise UnreadableError(f"<{sign.tag}> needs a time signature")
    if sign.tag == "halfmRpt":
        return metre.crotchets / 2
    usual = "3" if metre.numerator > 3 and metre.numerator % 3 == 0 else "1"
    return checked_duration(decimal(sign.get("beatdef", usual), "beatdef") * 4 / metre.denominator)


@lru_cache(maxsize=256)
def _crotchets(value: str, dots: str) -> Fraction:
    plain = Fraction(_LONG_VALUES.get(value) or Fraction(4, whole(value, "a duration")))
    return dotted(plain, whole(dots, "the number of dots", 0, 8))
