"""MEI's ties, octave lines and ornaments, which point at their notes by id or by beat."""

from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from scoreio.errors import located
from scoreio.notation.mei.bar import Bar, BarNote
from scoreio.notation.mei.markup import STAMP_ROUNDING, stamp_of, target_of
from scoreio.notation.mei.staves import Staves
from scoreio.notation.values import MAX_NOTE_CROTCHETS, numbers_in
from scoreio.notation.xml_file import XML_ID, Element

_OCTAVES = {"8": 1, "15": 2, "22": 3}
_UNENDED = "An octave line with no end was applied to the end of its bar"
_ENDS = (("startid", "tstamp"), ("endid", "tstamp2"))


class _Moment(NamedTuple):
    """A grace note comes before the note whose offset it has."""

    bar: int
    offset: Fraction
    is_main: bool = True


class _OctaveLine(NamedTuple):
    start: _Moment
    end: _Moment
    octaves: int


class Spans:
    """Marks the notes that each line reaches."""

    def __init__(self, bars: list[Bar], staves: Staves) -> None:
        self._bars, self._staves = bars, staves
        self._named: dict[str, list[tuple[int, BarNote]]] = defaultdict(list)
        self._rests = {name: index for index, bar in enumerate(bars) for name in bar.onsets}
        self._octave_lines: dict[tuple[int, int | None], list[_OctaveLine]] = defaultdict(list)
        for index, bar in enumerate(bars):
            for note in bar.notes:
                self._named[note.element.get(XML_ID)].append((index, note))
                if (chord := note.element.getparent()).tag == "chord":
                    self._named[chord.get(XML_ID)].append((index, note))

    def mark(self) -> None:
        for index, bar in enumerate(self._bars):
            with located(f"bar {bar.element.get('n', index + 1)}"):
                for tie in bar.element.iterchildren("tie"):
                    for note in self._reached(tie, index, *_ENDS[0]):
                        note.starts_tie = True
                    for note in self._reached(tie, index, *_ENDS[1]):
                        note.ends_tie = True
                for line in bar.element.iterchildren("octave"):
                    self._add_octave_line(line, index)
        if self._octave_lines:
            self._mark_octaves()

    def ornamented(self, index: int) -> set[str]:
        """The ids of a bar's notes that have an ornament or a tremolo."""
        bar = self._bars[index]
        signs = bar.element.iterchildren("trill", "mordent", "turn", "ornam")
        notes = [note for sign in signs for note in self._reached(sign, index, *_ENDS[0])]
        notes += [n for n in bar.notes if n.element.xpath("@ornam|ancestor::bTrem|ancestor::fTrem")]
        return {note.element.get(XML_ID) for note in notes}

    def _reached(self, sign: Element, index: int, pointer: str, stamp: str) -> list[BarNote]:
        if named := self._named.get(target_of(sign, pointer)):
            return [note for _, note in named]
        return [
            note
            for staff in self._staves_of(sign)
            if (moment := self._stamped(sign, stamp, index, staff)) and moment.bar < len(self._bars)
            for note in self._bars[moment.bar].notes
            if note.staff == staff and abs(note.offset - moment.offset) <= STAMP_ROUNDING
        ]

    def _add_octave_line(self, line: Element, index: int) -> None:
        if line.get("coll"):  # "coll'ottava" doubles the notes, which stay where they are
            return
        octaves = _OCTAVES.get(line.get("dis"), 1) * (-1 if line.get("dis.place") == "below" else 1)
        first, last = (self._pointed_at(target_of(line, pointer)) for pointer, _ in _ENDS)
        for staff in self._staves_of(line) or ([first[1]] if first else []):
            start = first[0] if first else self._stamped(line, "tstamp", index, staff, -1)
            end = last[0] if last else self._stamped(line, "tstamp2", index, staff, 1)
            if start is None:
                continue
            if end is None:
                end = _Moment(start.bar, Fraction(MAX_NOTE_CROTCHETS))
                self._bars[index].measure.assumed[_UNENDED] += 1
            voices: list[int | None] = [*numbers_in(line.get("layer"))]
            for voice in voices or [None]:
                self._octave_lines[staff, voice].append(_OctaveLine(start, end, octaves))

    def _mark_octaves(self) -> None:
        for lines in self._octave_lines.values():
            lines.sort()
        for index, bar in enumerate(self._bars):
            for note in bar.notes:
                moment = _Moment(index, note.offset, bool(note.duration))
                for voice in (None, note.voice):
                    lines = self._octave_lines.get((note.staff, voice), [])
                    begun = bisect_right(lines, moment, key=lambda line: line.start)
                    if begun and moment <= lines[begun - 1].end:
                        note.octaves = lines[begun - 1].octaves

    def _pointed_at(self, name: str) -> tuple[_Moment, int] | None:
        """The moment and staff of a note, chord or rest."""
        if name in self._named:
            index, note = self._named[name][0]
            return _Moment(index, note.offset, bool(note.duration)), note.staff
        if name in self._rests:
            offset, staff = self._bars[self._rests[name]].onsets[name]
            return _Moment(self._rests[name], offset), staff
        return None

    def _stamped(
        self, line: Element, stamp: str, index: int, staff: int, leeway: int = 0
    ) -> _Moment | None:
        if not line.get(stamp):
            return None
        index += stamp_of(line, stamp, None)[0]
        metre = self._bars[min(index, len(self._bars) - 1)].metre_on(staff)
        return _Moment(index, stamp_of(line, stamp, metre)[1] + leeway * STAMP_ROUNDING)

    def _staves_of(self, line: Element) -> list[int]:
        known = self._staves.by_number
        names = line.get("staff", "").split() or (known if len(known) == 1 else ())
        return [known[name].index for name in names if name in known]
