"""One part of a MusicXML score, measure by measure."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from scoreio.errors import InputError
from scoreio.notation.hidden_notes import without_ornaments
from scoreio.notation.musicxml.pitch import Tablature, interval_of, written_pitch
from scoreio.notation.musicxml.time import (
    Clock,
    crotchets_of,
    durations,
    implied_division,
    metre_in,
    repeated_beat,
)
from scoreio.notation.repeats import NAMED_MARKS, marks_in
from scoreio.notation.sheet import MICROTONE, ZERO, LocalMetre, Mark, Measure, Metre, SheetNote
from scoreio.notation.values import decimal, first_number, numbers_in, whole
from scoreio.notation.xml_file import Element, text_of

_EVERY_STAFF = 0
_LONGEST_BAR_OF_BEATS = 32  # crotchets
_ORNAMENTED_IDS = (
    "note[notations/ornaments/* or notations/arpeggiate or preceding-sibling::note[1]/grace]/@id"
)

_PAST_BARLINE = "A hidden rest that runs past the barline was given no time"
_REPEATED = "An empty bar under a repeat sign was given the notes that it repeats"
_REPEATED_BEAT = "An empty beat under a repeat sign was given the notes that it repeats"
_NO_METRE = "A time signature that makes no sense was passed over"


@dataclass
class _Music:
    """What a measure holds on the staves of one metre.

    Printed notes and rests reach ``filled``; hidden rests and <forward> reach ``skipped``.
    """

    notes: list[SheetNote] = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)
    filled: Fraction = ZERO
    skipped: Fraction = ZERO
    hidden_rest_end: Fraction = ZERO


class PartReader:
    """Adds a part's notes and repeat signs to measures that all the parts share."""

    def __init__(self, part: Element, staves: range, has_drums: bool) -> None:
        self._staves, self._has_drums = staves, has_drums
        self._division = implied_division(part)
        self._metres: dict[int, Metre | None] = {}
        self._local_metres: dict[Metre | None, LocalMetre] = defaultdict(LocalMetre)
        self._transposition = {_EVERY_STAFF: (0, 0)}
        self._clefs: dict[int, str | None] = {}
        self._tablatures: dict[int, Tablature] = defaultdict(Tablature)
        self._repeat_lengths: dict[int, int] = {}
        # For each staff, where in this measure a beat's repeat starts, and its length; 0 ends it.
        self._beat_repeats: dict[int, dict[Fraction, Fraction]] = defaultdict(dict)
        self._earlier: list[dict[Metre | None, _Music]] = []
        self._endings: frozenset[int] = frozenset()
        self._opens_next = False

    @property
    def is_stretched(self) -> bool:
        """Whether any bar was fitted to another part's metre."""
        return any(each.is_stretched for each in self._local_metres.values())

    def read(self, element: Element, measure: Measure) -> None:
        measure.opens_repeat |= self._opens_next
        self._opens_next = False
        measure.endings |= self._endings
        by_metre = self._read_children(element, measure)
        for music in by_metre.values():
            if music.hidden:
                _settle_hidden_notes(music, element, measure)
        if self._repeat_lengths:
            self._repeat_earlier(by_metre, measure)
        for staff in self._beat_repeats:
            self._repeat_beats(staff, by_metre, measure)
        self._earlier.append(by_metre)
        measure.metre = measure.metre or self._metre_of(1)
        for metre, music in by_metre.items():
            # What is not printed can fill a bar, but past the barline it only places a direction.
            skipped = music.skipped and min(
                music.skipped, metre.crotchets if metre else music.skipped
            )
            length = max(music.filled, skipped)
            if music.hidden_rest_end > length:
                measure.assumed[_PAST_BARLINE] += 1
            self._local_metres[metre].add(measure, music.notes, length, metre)

    def _read_children(self, element: Element, measure: Measure) -> dict[Metre | None, _Music]:
        by_staff: dict[int, _Music] = defaultdict(_Music)
        clock, onset, is_first = Clock(), ZERO, True
        resting_voice, staff = None, 1
        for child in element:
            if child.tag == "note":
                fields = {tag.tag: tag for tag in child}
                if "grace" in fields:
                    continue
                stated, duration = durations(child, fields, self._division)
                staff = whole(fields["staff"].text, "a staff number") if "staff" in fields else 1
                music = by_staff[staff]
                is_hidden = child.get("print-object") == "no"
                if "chord" not in fields:
                    voice = fields["voice"].text if "voice" in fields else None
                    if resting_voice is not None and voice != resting_voice:
                        clock = Clock()  # Sibelius leaves out the <backup> after a bar's rest
                    onset, resting_voice = clock.now, None
                    clock.advance(stated, duration)
                    if (
                        "rest" in fields
                        and (is_first or not onset)
                        and _is_bar_rest(fields, duration, self._metre_of(staff))
                    ):
                        resting_voice = voice
                    elif is_hidden:
                        is_first = False
                        music.skipped = max(music.skipped, clock.now)
                        if "pitch" not in fields:
                            music.hidden_rest_end = max(music.hidden_rest_end, clock.now)
                    else:
                        is_first = False
                        music.filled = max(music.filled, clock.now)
                if "pitch" in fields and not (
                    self._has_drums and self._clefs.get(staff) == "percussion"
                ):
                    music.notes.append(
                        self._pitched(child, fields, onset, duration, staff, measure)
                    )
                    if is_hidden or ("notehead" in fields and fields["notehead"].text == "none"):
                        music.hidden.add(child.get("id"))
            elif child.tag in ("backup", "forward"):
                resting_voice = None
                step = crotchets_of(child.findtext("duration"), self._division)
                clock.jump(step if child.tag == "forward" else -step, self._division)
                if child.tag == "forward":
                    music = by_staff[first_number(child.findtext("staff"), staff)]
                    music.skipped = max(music.skipped, clock.now)
            elif child.tag == "attributes":
                self._read_attributes(child, measure, clock.now)
            elif child.tag == "barline":
                self._read_barline(child, measure)
            elif child.tag in ("direction", "sound"):
                measure.marks |= _marks(child)
        return self._joined(by_staff)

    def _joined(self, by_staff: dict[int, _Music]) -> dict[Metre | None, _Music]:
        by_metre: dict[Metre | None, _Music] = {}
        for staff, music in sorted(by_staff.items()):
            if (joined := by_metre.setdefault(self._metre_of(staff), music)) is not music:
                joined.notes += music.notes
                joined.hidden |= music.hidden
                joined.filled = max(joined.filled, music.filled)
                joined.skipped = max(joined.skipped, music.skipped)
                joined.hidden_rest_end = max(joined.hidden_rest_end, music.hidden_rest_end)
        return by_metre

    def _metre_of(self, staff: int) -> Metre | None:
        return self._metres.get(staff if staff in self._metres else _EVERY_STAFF)

    def _repeat_earlier(self, by_metre: dict[Metre | None, _Music], measure: Measure) -> None:
        """Most programs write the notes under a repeat sign. Notes also end one with no stop."""
        for staff, bars_back in list(self._repeat_lengths.items()):
            metre, row = self._metre_of(staff), self._staves[staff - 1]
            music = by_metre.setdefault(metre, _Music())
            if any(note.staff == row for note in music.notes):
                del self._repeat_lengths[staff]
            elif bars_back <= len(self._earlier) and (
                source := self._earlier[-bars_back].get(metre)
            ):
                copied = [note for note in source.notes if note.staff == row]
                music.notes += copied
                music.filled = max(music.filled, source.filled)
                measure.assumed[_REPEATED] += bool(copied)

    def _repeat_beats(
        self, staff: int, by_metre: dict[Metre | None, _Music], measure: Measure
    ) -> None:
        """Like a bar, a beat is repeated only where the file writes no notes under the sign."""
        metre, row = self._metre_of(staff), self._staves[staff - 1]
        changes = sorted(self._beat_repeats[staff].items())
        self._beat_repeats[staff] = {ZERO: changes[-1][1]}
        if metre is None or metre.crotchets > _LONGEST_BAR_OF_BEATS:
            return
        music = by_metre.setdefault(metre, _Music())
        before = self._earlier[-1].get(metre, _Music()).notes if self._earlier else []
        own = [
            note._replace(offset=note.offset - metre.crotchets)
            for note in before
            if note.staff == row
        ]
        own += [note for note in music.notes if note.staff == row]
        barline = min(max(music.filled, music.skipped) or metre.crotchets, metre.crotchets)
        for (start, beat), (stop, _) in pairwise([*changes, (barline, ZERO)]):
            while beat and start + beat <= min(stop, barline):
                if not any(start < n.offset + n.duration and n.offset < start + beat for n in own):
                    copied = [
                        n._replace(offset=n.offset + beat)
                        for n in own
                        if start - beat <= n.offset < start
                    ]
                    own += copied
                    music.notes += copied
                    measure.assumed[_REPEATED_BEAT] += bool(copied)
                start += beat

    def _pitched(
        self,
        note: Element,
        fields: dict[str, Element],
        onset: Fraction,
        duration: Fraction,
        staff: int,
        measure: Measure,
    ) -> SheetNote:
        written = {tag.tag: tag.text for tag in fields["pitch"]}
        pitch, morphetic, is_microtone = written_pitch(
            written.get("step"), written.get("octave"), written.get("alter")
        )
        if is_microtone:
            measure.assumed[MICROTONE] += 1
        semitones, steps = self._transposition.get(staff, self._transposition[_EVERY_STAFF])
        if (
            semitones
            and self._clefs.get(staff) == "TAB"
            and self._tablatures[staff].is_sounding(note, pitch, semitones)
        ):
            semitones = steps = 0
        may_be_tied = "tie" in fields or "notations" in fields
        ties = {tie.get("type") for tie in note.iter("tie", "tied")} if may_be_tied else ()
        return SheetNote(
            onset,
            duration,
            pitch + semitones,
            morphetic + steps,
            self._staves.start + staff - 1,
            first_number(fields["voice"].text, 1) if "voice" in fields else 1,
            note.get("id"),
            starts_tie="start" in ties or "continue" in ties,
            ends_tie="stop" in ties or "continue" in ties,
        )

    def _read_attributes(self, attributes: Element, measure: Measure, now: Fraction) -> None:
        if (divisions := attributes.findtext("divisions")) is not None:
            if (count := decimal(divisions, "<divisions>")) <= 0:
                raise InputError(f"<divisions> is {divisions}")
            self._division = 1 / count
        for time in attributes.iterfind("time"):
            self._read_time(time, measure)
        for clef in attributes.iterfind("clef"):
            self._clefs[whole(clef.get("number", "1"), "a clef's staff")] = clef.findtext("sign")
        for details in attributes.iterfind("staff-details"):
            for staff in self._staves_of(details):
                with suppress(InputError):  # the notes have pitches of their own
                    self._tablatures[staff].tune(details)
        for transpose in attributes.iterfind("transpose"):
            if "number" in transpose.attrib:
                staff = whole(transpose.get("number"), "a transposition's staff")
                self._transposition[staff] = interval_of(transpose)
            else:
                self._transposition = {_EVERY_STAFF: interval_of(transpose)}
        for sign in attributes.iterfind("measure-style/measure-repeat"):
            for staff in self._staves_of(sign.getparent()):
                if sign.get("type") == "stop":
                    self._repeat_lengths.pop(staff, None)
                else:
                    self._repeat_lengths[staff] = max([1, *numbers_in(sign.text)])
        for sign in attributes.iterfind("measure-style/beat-repeat"):
            for staff in self._staves_of(sign.getparent()):
                self._beat_repeats[staff][now] = repeated_beat(sign, self._metre_of(staff))

    def _staves_of(self, element: Element) -> list[int]:
        named = numbers_in(element.get("number"))
        return [staff for staff in range(1, len(self._staves) + 1) if not named or staff in named]

    def _read_time(self, time: Element, measure: Measure) -> None:
        try:
            metre = metre_in(time)
        except InputError:  # such as the 0/0 of optical music recognition
            metre = None
            measure.assumed[_NO_METRE] += 1
        staff = first_number(time.get("number"), _EVERY_STAFF)
        if staff > 1:
            self._metres[staff] = metre
        else:  # The top staff's signature stands for the others until they state their own.
            self._metres = {**(self._metres if staff else {}), _EVERY_STAFF: metre}

    def _read_barline(self, barline: Element, measure: Measure) -> None:
        for repeat in barline.iterfind("repeat"):
            if repeat.get("direction") == "backward":
                measure.plays = first_number(repeat.get("times"), 2)
            elif barline.get("location") == "right":
                self._opens_next = True
            else:
                measure.opens_repeat = True
        for ending in barline.iterfind("ending"):
            passes = frozenset(numbers_in(ending.get("number")) or numbers_in(ending.text))
            if ending.get("type") == "start":
                self._endings = measure.endings = passes
            else:
                self._endings = frozenset()
        if measure.plays:
            self._endings = frozenset()


def _settle_hidden_notes(music: _Music, element: Element, measure: Measure) -> None:
    """Drop those that write out ornaments. The rest count as printed notes do."""
    ornamented = set(element.xpath(_ORNAMENTED_IDS))
    music.notes = without_ornaments(music.notes, music.hidden, ornamented, measure.assumed)
    ends = [note.offset + note.duration for note in music.notes if note.id in music.hidden]
    music.filled = max([music.filled, *ends])


def _is_bar_rest(fields: dict[str, Element], duration: Fraction, metre: Metre | None) -> bool:
    """A rest that stands for the whole bar says nothing of how long the bar is."""
    is_semibreve = "type" in fields and fields["type"].text == "whole"
    is_marked = fields["rest"].get("measure") == "yes" or "type" not in fields
    return metre is not None and (is_semibreve or is_marked) and duration >= metre.crotchets


def _marks(direction: Element) -> set[Mark]:
    played = {
        NAMED_MARKS[name]
        for sound in direction.iter("sound")
        for name, value in sound.items()
        if name in NAMED_MARKS and value != "no"
    }
    signs = {NAMED_MARKS[sign.tag] for sign in direction.iter("segno", "coda")}
    return played or marks_in(text_of(direction.find("direction-type/words"))) or signs
