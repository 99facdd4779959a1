"""One layer of an MEI measure: its notes, rests and signs in a row, and their times."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreio.errors import InputError
from scoreio.notation.mei.staves import Sharps, Staff
from scoreio.notation.sheet import ZERO
from scoreio.notation.values import checked_duration, decimal, dotted, whole
from scoreio.notation.xml_file import Element

_FILLED = "A space or rest with no duration was given what its bar lacks"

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
        raise InputError(f"a <{event.tag}> has no duration")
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
        raise InputError(f"<{sign.tag}> needs a time signature")
    if sign.tag == "halfmRpt":
        return metre.crotchets / 2
    if "beatdef" not in sign.attrib:
        return metre.beat
    return checked_duration(decimal(sign.get("beatdef"), "beatdef") * 4 / metre.denominator)


@lru_cache(maxsize=256)
def _crotchets(value: str, dots: str) -> Fraction:
    plain = Fraction(_LONG_VALUES.get(value) or Fraction(4, whole(value, "a duration")))
    return dotted(plain, whole(dots, "the number of dots", 0, 8))


class Placed(NamedTuple):
    """A <note> with its time in crotchets; a grace note has no duration."""

    note: Element
    offset: Fraction
    duration: Fraction


@dataclass
class Layer:
    """Places the events of a <layer>, measure by measure.

    ``onsets`` has one time for each event. ``length`` is 0 for a bar's rest.
    """

    staff: Staff
    length: Fraction = ZERO
    placed: list[Placed] = field(default_factory=list)
    onsets: list[Fraction] = field(default_factory=list)
    _earlier: list[tuple[list[Placed], Fraction]] = field(default_factory=list)
    _repeated: list[tuple[list[Placed], Fraction]] = field(default_factory=list)

    def place(self, events: list[Event]) -> None:
        now, self.placed, self.onsets = ZERO, [], []
        for event in events:
            self.onsets.append(now)
            element, duration = event.element, event.duration
            for note in event.notes:
                own = duration if note is element else self._duration_in_chord(note, event)
                self.placed.append(Placed(note, now, own))
            if element.tag in BEAT_REPEATS:
                repeated = list(self._since(now - duration))
                self.placed += [each._replace(offset=each.offset + duration) for each in repeated]
            elif element.tag in BAR_REPEATS:
                count = {"mRpt": "1", "mRpt2": "2"}.get(element.tag, element.get("num"))
                bars = whole(count, "a repeat's length")
                self._repeated = self._repeated or self._earlier[-bars:]
            now += duration
        self.length = self._printed_length(events, now)
        if self._repeated:
            repeated, length = self._repeated.pop(0)
            if not self.placed:
                self.placed, self.length = repeated, length
        self._earlier.append((self.placed, self.length))

    def _duration_in_chord(self, note: Element, chord: Event) -> Fraction:
        if note.get("grace"):
            return ZERO
        own = note.get("dur") and written_length(note, chord.element, self.staff)
        return own * chord.scale if own else chord.duration

    def _printed_length(self, events: list[Event], end: Fraction) -> Fraction:
        """Hidden rests do not lengthen a bar, and a lone semibreve rest fills any."""
        if (metre := self.staff.metre) is None or end == metre.crotchets:
            return end
        if end == 4 and not self.placed and sum(e.element.tag in SILENCES for e in events) == 1:
            return ZERO
        for event, onset in zip(reversed(events), reversed(self.onsets), strict=True):
            element = event.element
            is_hidden = element.tag == "space" or (not event.notes and is_invisible(element))
            if end <= metre.crotchets or (event.duration and not is_hidden):
                break
            end = max(onset, metre.crotchets)
        return end

    def _since(self, time: Fraction) -> Iterator[Placed]:
        if time < 0 and self._earlier:
            before, length = self._earlier[-1]
            shifted = (placed._replace(offset=placed.offset - length) for placed in before)
            yield from (placed for placed in shifted if placed.offset >= time)
        yield from (placed for placed in self.placed if placed.offset >= time)


def is_invisible(element: Element) -> bool:
    holders = (element, *element.iterancestors("chord", "layer"))
    return any(holder.get("visible") == "false" for holder in holders)


def fill_spaces(layers: list[list[Event]], bar: Fraction, assumed: Counter[str]) -> None:
    """Silences with no duration share what their layer lacks. Any that close it come second."""
    lacking = [events for events in layers if any(event.written is None for event in events)]
    if not lacking:
        return
    whole_layers = (e for e in layers if all(event.written is not None for event in e))
    longest = max(map(length_of, whole_layers), default=ZERO)
    for events in lacking:
        last = max((index for index, event in enumerate(events) if event.duration), default=0)
        closing = [] if longest or not length_of(events) else events[last:]
        spaces = [event for event in events[:last] if event.written is None]
        spaces = spaces or [event for event in closing if event.written is None]
        known = length_of(events)
        missing = max((longest if longest > known else bar) - known, ZERO)
        for space in spaces:
            space.written = missing / len(spaces) / space.scale
        assumed[_FILLED] += len(spaces)
