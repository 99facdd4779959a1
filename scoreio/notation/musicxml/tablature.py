"""Whether the pitches on a tablature staff still need their part's transposition."""

from scoreio.notation.sheet import numbers_in, spelled, whole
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
        self._capo = [*numbers_in(details.findtext("capo")), self._capo][0]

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
