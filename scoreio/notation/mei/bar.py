"""One MEI measure with its notes placed in time, but still as they are written."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from scoreio.notation.mei.layer import BAR_REPEATS, Event, Layer, events_in, fill_spaces, length_of
from scoreio.notation.mei.markup import target_of
from scoreio.notation.mei.staves import Sharps, Staff, Staves
from scoreio.notation.mei.tuplets import Tuplets
from scoreio.notation.sheet import ZERO, Measure, Metre
from scoreio.notation.values import first_number, numbers_in
from scoreio.notation.xml_file import XML_ID, Element


@dataclass(slots=True, eq=False)
class BarNote:
    """``home`` is the staff whose layer holds the note, and ``staff`` the one it is drawn on."""

    element: Element
    offset: Fraction
    duration: Fraction
    home: "StaffInBar"
    staff: int
    voice: int
    starts_tie: bool
    ends_tie: bool
    octaves: int = 0


@dataclass
class StaffInBar:
    """``keys`` has each key signature with its offset. ``staff`` is as the measure leaves it."""

    staff: Staff
    keys: list[tuple[Fraction, dict[str, Sharps]]]
    length: Fraction = ZERO


@dataclass
class Bar:
    """``onsets`` has the offset and staff of each rest by id; notes have their own."""

    element: Element
    measure: Measure
    staves: dict[int, StaffInBar] = field(default_factory=dict)
    notes: list[BarNote] = field(default_factory=list)
    onsets: dict[str, tuple[Fraction, int]] = field(default_factory=dict)

    def metre_on(self, staff: int) -> Metre | None:
        return self.staves[staff].staff.metre if staff in self.staves else self.measure.metre


class _Voice(NamedTuple):
    staff: Staff
    number: int
    events: list[Event]


class BarReader:
    """Reads the measures of a piece in their order."""

    def __init__(self, music: Element, staves: Staves) -> None:
        self._staves = staves
        self._tuplets = Tuplets(music)
        self._running: dict[tuple[int, int], dict[Element, int]] = defaultdict(dict)
        self._layers: dict[tuple[int, int], Layer] = {}
        self._numbers: dict[int, list[int]] = {}

    def read(self, element: Element, measure: Measure) -> Bar:
        bar = Bar(element, measure)
        spans = [s for s in element.iterchildren("tupletSpan") if not target_of(s, "startid")]
        by_metre: dict[Metre | None, list[_Voice]] = defaultdict(list)
        for place, music in enumerate(element.iterfind("staff"), 1):
            name = music.get("n", str(place))
            staff = self._staves[name]
            keys = [(ZERO, staff.key)]
            voices = self._voices(music, staff)
            bar.staves[staff.index] = StaffInBar(Staff(staff.index, "", staff.settings), keys)
            metre = staff.metre
            measure.metre = measure.metre or metre
            own = [span for span in spans if name in span.get("staff", name).split()]
            for voice in voices:
                loose = _spans_for(voice, own, len(voices) == 1)
                running = self._running[staff.index, voice.number]
                self._tuplets.apply(voice.events, loose, running, metre, measure.assumed)
            by_metre[metre] += voices
        for metre, voices in by_metre.items():
            layers = [voice.events for voice in voices]
            is_full = element.get("metcon") != "false"
            fill_spaces(layers, metre.crotchets if metre and is_full else ZERO, measure.assumed)
            for voice in voices:
                self._place(voice, bar)
        return bar

    def _voices(self, music: Element, staff: Staff) -> list[_Voice]:
        voices = [
            _Voice(staff, first_number(layer.get("n"), place), list(events_in(layer, staff)))
            for place, layer in enumerate(music.iterfind("layer"), 1)
        ]
        if len(voices) == 1 and any(e.element.tag in BAR_REPEATS for e in voices[0].events):
            # One sign stands for all the voices of its staff.
            others = set(self._numbers.get(staff.index, ())) - {voices[0].number}
            voices += [voices[0]._replace(number=number) for number in sorted(others)]
        self._numbers[staff.index] = [voice.number for voice in voices]
        return voices

    def _place(self, voice: _Voice, bar: Bar) -> None:
        index, home = voice.staff.index, bar.staves[voice.staff.index]
        layer = self._layers.setdefault((index, voice.number), Layer(voice.staff))
        layer.place(voice.events)
        home.length = max(home.length, layer.length)
        for event, onset in zip(voice.events, layer.onsets, strict=True):
            if event.key is not None:
                home.keys.append((onset, event.key))
            elif not event.notes:
                bar.onsets[event.element.get(XML_ID)] = onset, index
        if voice.staff.get("clef.shape") == "perc":
            return
        for note, offset, duration in layer.placed:
            holder = note.getparent()
            ties = note.get("tie", holder.get("tie", ""))
            drawn = self._staves.by_number.get(note.get("staff", holder.get("staff")), voice.staff)
            starts, ends = "i" in ties or "m" in ties, "t" in ties or "m" in ties
            bar.notes.append(
                BarNote(note, offset, duration, home, drawn.index, voice.number, starts, ends)
            )


def _spans_for(voice: _Voice, spans: list[Element], is_alone: bool) -> list[Element]:
    """A span that names no layer is not meant for one that fills its bar as it stands."""
    if not spans or is_alone:
        return spans
    metre = voice.staff.metre
    is_full = metre and length_of(voice.events) == metre.crotchets
    return [
        span
        for span in spans
        if (voice.number in numbers_in(span.get("layer")) if span.get("layer") else not is_full)
    ]
