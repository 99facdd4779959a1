"""Written pitch, transposition and tablature in MusicXML."""

from functools import lru_cache

from scoreio.notation.values import (
    decimal,
    first_number,
    nearest_semitone,
    numbers_in,
    spelled,
    steps_for,
    whole,
)
from scoreio.notation.xml_file import Element

_GUITAR = (64, 59, 55, 50, 45, 40)


class Tablature:
    """Some programs write a fret's sounding pitch and some the written one. The frets tell."""

    def __init__(self) -> None:
        self._open_strings: tuple[int, ...] = _GUITAR
        self._capo = 0
        self._is_sounding = True

    def tune(self, details: Element) -> None:
        """Take the strings from a <staff-details>, whose top line is string 1."""
        lines = sorted(details.iterfind("staff-tuning"), key=lambda s: numbers_in(s.get("line")))
        self._open_strings = tuple(map(_open_pitch, reversed(lines))) or self._open_strings
        self._capo = first_number(details.findtext("capo"), self._capo)

    def is_sounding(self, note: Element, pitch: int, transposition: int) -> bool:
        """A note whose fret settles nothing, such as a harmonic, is like the one before."""
        string, fret = (numbers_in(note.findtext(f".//{tag}")) for tag in ("string", "fret"))
        if string and fret and 0 < string[0] <= len(self._open_strings):
            stopped = self._open_strings[string[0] - 1] + fret[0]
            if pitch - stopped in (0, self._capo):
                self._is_sounding = True
            elif pitch + transposition - stopped in (0, self._capo):
                self._is_sounding = False
        return self._is_sounding


def _open_pitch(tuning: Element) -> int:
    octave = whole(tuning.findtext("tuning-octave"), "a string's octave", -1, 10)
    sharps = whole(tuning.findtext("tuning-alter") or "0", "a string's alteration", -2, 2)
    return spelled(tuning.findtext("tuning-step", "").strip(), octave, sharps)[0]


@lru_cache(maxsize=1024)
def written_pitch(step: str | None, octave: str | None, alter: str | None) -> tuple[int, int, bool]:
    """MIDI and morphetic pitch, and whether they stand for a microtone."""
    sharps = decimal(alter or "0", "a note's alteration")
    letter, octaves = (step or "").strip(), whole(octave, "a note's octave", -1, 10)
    return *spelled(letter, octaves, nearest_semitone(sharps)), sharps.denominator != 1


def interval_of(transpose: Element) -> tuple[int, int]:
    def amount(tag: str, default: int) -> int:
        return whole(transpose.findtext(tag) or str(default), f"<{tag}>", -127, 127)

    semitones, octaves = amount("chromatic", 0), amount("octave-change", 0)
    steps = amount("diatonic", steps_for(semitones))
    if abs(steps - steps_for(semitones)) > 1:
        steps = steps_for(semitones)
    return semitones + 12 * octaves, steps + 7 * octaves
