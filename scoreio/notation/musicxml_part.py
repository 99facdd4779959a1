"""One part of a MusicXML score, measure by measure."""

from bisect import bisect_left, insort
from fractions import Fraction
from functools import lru_cache

from scoreio.notation.repeats import marks_in
from scoreio.notation.sheet import (
    ZERO,
    Mark,
    Measure,
    Metre,
    Note,
    UnreadableError,
    checked_duration,
    decimal,
    dotted,
    metre_of,
    numbers_in,
    spelled,
    steps_for,
    summed,
    whole,
)
from scoreio.notation.xml_file import Element, text_of

_TYPE_NAMES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_TYPE_CROTCHETS = {name: Fraction(32, 2**index) for index, name in enumerate(_TYPE_NAMES.split())}
_SOUND_MARKS: dict[str, Mark] = {
    "segno": "segno",
    "coda": "coda",
    "tocoda": "to coda",
    "fine": "fine",
    "dacapo": "da capo",
    "dalsegno": "dal segno",
}
_EVERY_STAFF = 0
# How far a <backup> may miss its mark, in crotchets, however coarse the file's divisions.
_MOST_ROUNDING = Fraction(1, 48)


class _Clock:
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


class PartReader:
    """Adds a part's notes and repeat signs to measures that all the parts share."""

    def __init__(self, part: Element, first_staff: int, has_drums: bool) -> None:
        self._first_staff, self._has_drums = first_staff, has_drums
        self._division = _implied_division(part)
        self._metre: Metre | None = None
        self._transposition = {_EVERY_STAFF: (0, 0)}
        self._is_percussion: dict[int, bool] = {}
        self._endings: frozenset[int] = frozenset()
        self._opens_next = False

    def read(self, element: Element, measure: Measure) -> None:
        clock = _Clock()
        onset = filled = skipped = ZERO
        resting_voice = None
        measure.opens_repeat |= self._opens_next
        self._opens_next = False
        measure.endings |= self._endings
        for child in element:
            if child.tag == "note":
                fields = {tag.tag: tag for tag in child}
                if "grace" in fields:
                    continue
                stated, duration = self._durations(child, fields)
                if "chord" not in fields:
                    voice = child.findtext("voice")
                    if resting_voice is not None and voice != resting_voice:
                        clock = _Clock()  # Sibelius leaves out the <backup> after a bar's rest
                    onset, resting_voice = clock.now, None
                    clock.advance(stated, duration)
                    if (not onset or not filled) and self._is_bar_rest(fields, duration):
                        resting_voice = voice
                    else:
                        filled = max(filled, clock.now)
                if "pitch" in fields:
                    measure.notes += self._pitched(child, fields, onset, duration)
            elif child.tag in ("backup", "forward"):
                resting_voice = None
                step = _crotchets(child.findtext("duration"), self._division)
                clock.jump(step if child.tag == "forward" else -step, self._division)
                skipped = max(skipped, clock.now) if child.tag == "forward" else skipped
            elif child.tag == "attributes":
                self._read_attributes(child)
            elif child.tag == "barline":
                self._read_barline(child, measure)
            elif child.tag in ("direction", "sound"):
                measure.marks |= _marks(child)
        # A <forward> can fill a bar, but one that overshoots only places a direction.
        self._fit(
            measure, max(filled, min(skipped, self._metre.crotchets if self._metre else skipped))
        )

    def _fit(self, measure: Measure, length: Fraction) -> None:
        own, shared = self._metre, measure.metre
        if own and shared and own.crotchets == length != shared.crotchets == measure.length:
            raise UnreadableError(
                f"parts in {shared.numerator}/{shared.denominator} and "
                f"{own.numerator}/{own.denominator} do not share their barlines"
            )
        measure.metre = shared or own
        measure.length = max(measure.length, length)

    def _durations(self, note: Element, fields: dict[str, Element]) -> tuple[Fraction, Fraction]:
        """What the file states, and the exact duration that this stands for."""
        if "duration" in fields:
            stated = _crotchets(fields["duration"].text, self._division)
            if "time-modification" not in fields and stated.denominator <= 16:
                return stated, stated
        shown = _shown_duration(note)
        if "duration" not in fields:
            if shown is None:
                raise UnreadableError("a note has no duration")
            return shown, shown
        if shown is None:
            return stated, stated
        # The last note of a tuplet may take up the rounding of all the others.
        error = abs(shown - stated)
        is_rounded = error < self._division or error <= min(4 * self._division, shown / 8)
        return stated, shown if is_rounded else stated

    def _is_bar_rest(self, fields: dict[str, Element], duration: Fraction) -> bool:
        """A rest that stands for the whole bar says nothing of how long the bar is."""
        if "rest" not in fields or self._metre is None:
            return False
        is_semibreve = "type" in fields and fields["type"].text == "whole"
        is_marked = fields["rest"].get("measure") == "yes" or "type" not in fields
        return (is_semibreve or is_marked) and duration >= self._metre.crotchets

    def _pitched(
        self, note: Element, fields: dict[str, Element], onset: Fraction, duration: Fraction
    ) -> list[Note]:
        staff = whole(fields["staff"].text, "a staff number") if "staff" in fields else 1
        if self._has_drums and self._is_percussion.get(staff):
            return []
        written = {tag.tag: tag.text for tag in fields["pitch"]}
        pitch, morphetic = _pitch(written.get("step"), written.get("octave"), written.get("alter"))
        semitones, steps = self._transposition.get(staff, self._transposition[_EVERY_STAFF])
        voices = numbers_in(fields["voice"].text) if "voice" in fields else []
        ties = {tie.get("type") for tie in note.iter("tie", "tied")}
        return [
            Note(
                onset,
                duration,
                pitch + semitones,
                morphetic + steps,
                self._first_staff + staff - 1,
                voices[0] if voices else 1,
                note.get("id"),
                starts_tie="start" in ties or "continue" in ties,
                ends_tie="stop" in ties or "continue" in ties,
            )
        ]

    def _read_attributes(self, attributes: Element) -> None:
        if (divisions := attributes.findtext("divisions")) is not None:
            if (count := decimal(divisions, "<divisions>")) <= 0:
                raise UnreadableError(f"<divisions> is {divisions}")
            self._division = 1 / count
        if (time := attributes.find("time")) is not None:
            self._metre = _metre(time)
        for clef in attributes.iterfind("clef"):
            staff = whole(clef.get("number", "1"), "a clef's staff")
            self._is_percussion[staff] = clef.findtext("sign") == "percussion"
        for transpose in attributes.iterfind("transpose"):
            if "number" in transpose.attrib:
                staff = whole(transpose.get("number"), "a transposition's staff")
                self._transposition[staff] = _interval(transpose)
            else:
                self._transposition = {_EVERY_STAFF: _interval(transpose)}

    def _read_barline(self, barline: Element, measure: Measure) -> None:
        for repeat in barline.iterfind("repeat"):
            if repeat.get("direction") == "backward":
                measure.plays = [*numbers_in(repeat.get("times")), 2][0]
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


@lru_cache(maxsize=1024)
def _crotchets(text: str | None, division: Fraction) -> Fraction:
    return checked_duration(decimal(text, "a duration") * division)


@lru_cache(maxsize=1024)
def _pitch(step: str | None, octave: str | None, alter: str | None) -> tuple[int, int]:
    sharps = decimal(alter or "0", "a note's alteration")
    if sharps.denominator != 1:
        raise UnreadableError("a note is microtonal, and only semitones can be analysed")
    return spelled((step or "").strip(), whole(octave, "a note's octave", -1, 10), int(sharps))


def _shown_duration(note: Element) -> Fraction | None:
    plain = _TYPE_CROTCHETS.get(note.findtext("type"))
    if plain is None:
        return None
    actual, normal = (
        whole(note.findtext(f"time-modification/{side}-notes", "1"), "a tuplet's ratio")
        for side in ("actual", "normal")
    )
    return dotted(plain, len(note.findall("dot"))) * normal / actual


def _implied_division(part: Element) -> Fraction:
    """What one unit of <duration> lasts by the look of the first note, until <divisions> says."""
    for note in part.iter("note"):
        units = numbers_in(note.findtext("duration"))
        if units and units[0] and (shown := _shown_duration(note)):
            return shown / units[0]
    return Fraction(1)


def _metre(time: Element) -> Metre | None:
    figures = zip(time.iterfind("beats"), time.iterfind("beat-type"), strict=False)
    metres = [metre_of(count.text, unit.text) for count, unit in figures if count.text]
    return summed(metres) if metres else None


def _interval(transpose: Element) -> tuple[int, int]:
    def amount(tag: str, default: int) -> int:
        return whole(transpose.findtext(tag) or str(default), f"<{tag}>", -127, 127)

    semitones, octaves = amount("chromatic", 0), amount("octave-change", 0)
    steps = amount("diatonic", steps_for(semitones))
    if abs(steps - steps_for(semitones)) > 1:
        steps = steps_for(semitones)
    return semitones + 12 * octaves, steps + 7 * octaves


def _marks(direction: Element) -> set[Mark]:
    played = {
        _SOUND_MARKS[name]
        for sound in direction.iter("sound")
        for name, value in sound.items()
        if name in _SOUND_MARKS and value != "no"
    }
    signs = {_SOUND_MARKS[sign.tag] for sign in direction.iter("segno", "coda")}
    return played or marks_in(text_of(direction.find("direction-type/words"))) or signs
