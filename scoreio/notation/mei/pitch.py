"""How MEI's notes sound: as they state, and otherwise as a player would read the page."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from scoreio.errors import InputError
from scoreio.notation.mei.bar import Bar, BarNote
from scoreio.notation.mei.staves import Sharps, sharps_of
from scoreio.notation.sheet import MICROTONE
from scoreio.notation.values import nearest_semitone, spelled, whole
from scoreio.notation.xml_file import Element

_Position = tuple[int, str, int]  # staff, letter and written octave


class _Tie(NamedTuple):
    """An open tie, and the bar and offset at which its note ends."""

    sharps: Sharps
    octaves: int
    bar: int
    end: Fraction


class Pitches:
    """Reads bars in their order, since a tie carries its pitch into the next."""

    def __init__(self) -> None:
        self._ties: dict[_Position, _Tie] = {}
        self._carried: dict[_Position, tuple[Sharps, Fraction]] = {}
        self._implied: dict[Element, Sharps] = {}  # for when a sign repeats the note
        self._index = -1

    def of(self, bar: Bar) -> Iterator[tuple[BarNote, int, int]]:
        """Each pitched note, in order of time, with its MIDI and morphetic pitch."""
        self._index += 1
        self._carried = {}
        signed = [(note, *_signs(note.element)) for note in bar.notes]
        # An accidental also holds for a note that another voice strikes with it.
        signed.sort(key=lambda each: _order(each[0], each[1]))
        for note, printed, stated, is_editorial in signed:
            element, staff = note.element, note.home.staff
            letter = element.get("pname") or element.get("pname.ges")
            if letter is None:
                if "tab.fret" in element.attrib:
                    raise InputError("tablature without pitches is not read")
                continue
            octave = _octave(
                element.get("oct") or element.get("oct.ges") or staff.get("oct.default")
            )
            position = note.staff, letter, octave
            if printed is not None and not is_editorial:
                self._carried[position] = printed, note.offset
            sounding = element.get("pname.ges", letter)
            tie = self._tie_into(note, position)
            sharps = printed if stated is None else stated
            if sharps is None and sounding == letter:
                sharps = tie.sharps if tie else self._in_force(note, position, bar)
                sharps = self._implied.setdefault(element, sharps)
            octaves = tie.octaves if tie else note.octaves
            if element.get("oct.ges"):
                octaves = _octave(element.get("oct.ges")) - octave
            elif octaves:  # an excerpt is engraved without the line
                element.set("oct.ges", str(octave + octaves))
            if note.starts_tie:
                self._open_tie(note, position, sharps or 0, octaves)
            if isinstance(sharps, Fraction):
                bar.measure.assumed[MICROTONE] += 1
                sharps = nearest_semitone(sharps)
            pitch, morphetic = spelled(sounding, octave + octaves, sharps or 0)
            semitones, steps = staff.transposition
            if steps and morphetic - spelled(letter, octave + note.octaves, 0)[1] == steps:
                semitones = steps = 0  # the note states its concert pitch
            yield note, pitch + semitones, morphetic + steps

    def _in_force(self, note: BarNote, position: _Position, bar: Bar) -> Sharps:
        keys = bar.staves.get(note.staff, note.home).keys
        since, key = keys[0]
        for change in keys[1:]:
            if since <= change[0] <= note.offset:
                since, key = change
        carried = self._carried.get(position)
        return carried[0] if carried and carried[1] >= since else key.get(position[1], 0)

    def _open_tie(self, note: BarNote, position: _Position, sharps: Sharps, octaves: int) -> None:
        end = note.offset + note.duration
        is_last = end >= note.home.length
        self._ties[position] = _Tie(sharps, octaves, self._index + is_last, end * (not is_last))

    def _tie_into(self, note: BarNote, position: _Position) -> _Tie | None:
        """A tie reaches the note that follows at once, or a later one that says it ends a tie."""
        if (tie := self._ties.get(position)) is None:
            return None
        follows = (tie.bar, tie.end) == (self._index, note.offset)
        return tie if follows or (note.ends_tie and self._index - tie.bar <= 1) else None


def _order(note: BarNote, printed: Sharps | None) -> tuple[float, bool, bool]:
    is_main = bool(note.duration)
    return float(note.offset), is_main, is_main and printed is None


def _signs(note: Element) -> tuple[Sharps | None, Sharps | None, bool]:
    """The printed and the sounding accidental, and whether an editor's holds for this note only."""
    printed, stated, is_editorial = note.get("accid"), note.get("accid.ges"), False
    for sign in note.iterchildren("accid") if len(note) else ():
        stated = stated or sign.get("accid.ges")
        if not printed and (printed := sign.get("accid")):
            is_editorial = sign.get("func") == "edit" or sign.get("place") in ("above", "below")
    return (
        sharps_of(printed) if printed else None,
        sharps_of(stated) if stated else None,
        is_editorial,
    )


def _octave(text: str | None) -> int:
    return whole(text or None, "a note's octave", 0, 9)
