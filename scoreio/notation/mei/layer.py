"""The rhythm of one layer of an MEI measure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from scoreio.notation.mei.events import (
    BAR_REPEATS,
    BEAT_REPEATS,
    SILENCES,
    Event,
    length_of,
    written_length,
)
from scoreio.notation.mei.staves import Staff
from scoreio.notation.sheet import ZERO, whole
from scoreio.notation.xml_file import Element

_FILLED = "A space or rest with no duration was given what its bar lacks"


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
