"""The first tempo that a file of notation states, in crotchets a minute."""

import re
from collections.abc import Iterable, Iterator

from scoreio.notation.xml_file import Element

SLOWEST, FASTEST = 10, 1_000

_NUMBER = re.compile(r"\d{1,4}(?:\.\d{1,20})?")
_KERN_MARK = re.compile(r"(?:^|\t)\*MM([\d.]+)", re.MULTILINE)
_CROTCHETS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_CROTCHETS |= {str(round(4 / crotchets)): crotchets for crotchets in _CROTCHETS.values()}

# The text of a number of beats a minute, the name of their value, and its dots.
_Mark = tuple[str | None, str | None, int]


def kern_tempo(text: str) -> float | None:
    return _first((mark[1], "quarter", 0) for mark in _KERN_MARK.finditer(text))


def musicxml_tempo(root: Element) -> float | None:
    return _first(
        (mark.get("tempo"), "quarter", 0)
        if mark.tag == "sound"
        else (
            mark.findtext("per-minute"),
            mark.findtext("beat-unit"),
            len(mark.findall("beat-unit-dot")),
        )
        for mark in root.iter("sound", "metronome")
    )


def mei_tempo(music: Element) -> float | None:
    def marks() -> Iterator[_Mark]:
        for mark in music.iter("scoreDef", "tempo"):
            yield mark.get("midi.bpm"), "quarter", 0
            yield mark.get("mm"), mark.get("mm.unit", "4"), mark.get("mm.dots") == "1"

    return _first(marks())


def _first(marks: Iterable[_Mark]) -> float | None:
    """A mark that cannot be read, or that no player could follow, is passed over."""
    for text, unit, dots in marks:
        if (number := _NUMBER.search(text or "")) and unit in _CROTCHETS:
            tempo = float(number[0]) * _CROTCHETS[unit] * (2 - 0.5**dots)
            if SLOWEST <= tempo <= FASTEST:
                return tempo
    return None
