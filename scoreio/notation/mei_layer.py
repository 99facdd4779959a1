"""The rhythm of one layer of an MEI measure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreio.notation.mei_markup import target_of
from scoreio.notation.mei_staves import Staff
from scoreio.notation.sheet import (
    ZERO,
    UnreadableError,
    checked_duration,
    decimal,
    dotted,
    whole,
)
from scoreio.notation.xml_file import XML_ID, Element

_ONE = Fraction(1)
_LONG_VALUES = {"maxima": 32, "long": 16, "breve": 8}
_BAR_REPEATS = {"mRpt": 1, "mRpt2": 2}


class Placed(NamedTuple):
    """A <note> with its time in crotchets; a grace note has no duration."""

    note: Element
    offset: Fraction
    duration: Fraction


@dataclass
class Layer:
    """Reads a <layer> again and again, measure by measure.

    ``spans`` maps the id of an event to the <tupletSpan> elements that start there.
    """

    staff: Staff
    spans: dict[str, list[Element]]
    now: Fraction = ZERO
    placed: list[Placed] = field(default_factory=list)
    _earlier: list[tuple[list[Placed], Fraction]] = field(default_factory=list)
    _repeated: list[tuple[list[Placed], Fraction]] = field(default_factory=list)
    _open_spans: list[Element] = field(default_factory=list)
    _has_unsized_tuplet: bool = False

    def read(self, layer: Element) -> None:
        """Fill ``placed``, and leave ``now`` at the layer's end (0 for a bar's rest)."""
        self.now, self.placed, self._has_unsized_tuplet = ZERO, [], False
        self._read_children(layer, _ONE)
        if self._open_spans:
            raise UnreadableError("a <tupletSpan> does not end in the bar and layer of its start")
        if self._repeated:
            repeated = self._repeated.pop(0)
            if not self.placed:
                self.placed, self.now = repeated
        metre = self.staff.metre
        if self._has_unsized_tuplet and metre and self.now > metre.crotchets:
            raise UnreadableError("a tuplet has no ratio; enclose it in <tuplet num= numbase=>")
        self._earlier.append((self.placed, self.now))

    def _read_children(self, parent: Element, scale: Fraction) -> None:
        for child in parent:
            if child.tag in ("note", "chord", "rest", "space", "tabGrp"):
                self._read_event(child, ZERO if "grace" in child.attrib else scale)
            elif child.tag in ("clef", "keySig", "meterSig"):
                self.staff.apply(child)
            elif child.tag in ("beatRpt", "halfmRpt"):
                self._repeat_within_bar(child)
            elif child.tag in _BAR_REPEATS or child.tag == "multiRpt":
                count = _BAR_REPEATS.get(child.tag) or whole(child.get("num"), "a repeat's length")
                self._repeated = self._repeated or self._earlier[-count:]
            else:
                self._read_children(child, scale * _scale_of(child))

    def _read_event(self, event: Element, scale: Fraction) -> None:
        notes = list(event.iter("note"))
        ids = {element.get(XML_ID) for element in (event, *notes)}
        self._open_spans += [span for name in ids for span in self.spans.get(name, ())]
        is_sized = scale != 1 or self._open_spans
        self._has_unsized_tuplet |= "tuplet" in event.attrib and not is_sized
        ratios = [_ratio(span) for span in self._open_spans]
        if ratios != [scale]:  # or one tuplet is stated in both ways
            scale *= math.prod(ratios)
        self._open_spans = [s for s in self._open_spans if target_of(s, "endid") not in ids]

        timed = next((each for each in (event, *notes) if "dur" in each.attrib), event)
        duration = scale and self._duration(timed, event) * scale
        for note in notes:
            is_own = scale and note is not timed and "dur" in note.attrib
            own = self._duration(note, event) * scale if is_own else duration
            self.placed.append(Placed(note, self.now, ZERO if "grace" in note.attrib else own))
        self.now += duration

    def _duration(self, timed: Element, event: Element) -> Fraction:
        value = timed.get("dur") or self.staff.get("dur.default")
        if not value and event.tag in ("space", "rest") and event.getnext() is None:
            return ZERO
        if not value:
            raise UnreadableError(f"a <{event.tag}> has no duration")
        dots = timed.get("dots") or event.get("dots") or str(len(timed.findall("dot")))
        return _crotchets(value, dots)

    def _repeat_within_bar(self, sign: Element) -> None:
        if (metre := self.staff.metre) is None:
            raise UnreadableError(f"<{sign.tag}> needs a time signature")
        if sign.tag == "halfmRpt":
            span = metre.crotchets / 2
        else:
            usual = "3" if metre.numerator > 3 and metre.numerator % 3 == 0 else "1"
            span = decimal(sign.get("beatdef", usual), "beatdef") * 4 / metre.denominator
        self.placed += [
            placed._replace(offset=placed.offset + span) for placed in self._since(self.now - span)
        ]
        self.now += checked_duration(span)

    def _since(self, time: Fraction) -> Iterator[Placed]:
        if time < 0 and self._earlier:
            before, length = self._earlier[-1]
            shifted = (placed._replace(offset=placed.offset - length) for placed in before)
            yield from (placed for placed in shifted if placed.offset >= time)
        yield from (placed for placed in self.placed if placed.offset >= time)


def _scale_of(container: Element) -> Fraction:
    if container.tag == "tuplet":
        return _ratio(container)
    # Each of the two notes of a fingered tremolo is written with the duration of the whole.
    return {"graceGrp": ZERO, "fTrem": _ONE / 2}.get(container.tag, _ONE)


def _ratio(tuplet: Element) -> Fraction:
    count = whole(tuplet.get("num"), "a tuplet's number")
    usual = 3 if count in (2, 4) else 2 ** (count.bit_length() - 1)
    return Fraction(whole(tuplet.get("numbase", str(usual)), "a tuplet's base"), count)


@lru_cache(maxsize=256)
def _crotchets(value: str, dots: str) -> Fraction:
    plain = Fraction(_LONG_VALUES.get(value) or Fraction(4, whole(value, "a duration")))
    return dotted(plain, whole(dots, "the number of dots", 0, 8))
