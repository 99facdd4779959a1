"""MEI's <tie> elements, which point at notes from outside the staff."""

from fractions import Fraction
from typing import NamedTuple

from scoreio.notation.mei_markup import target_of
from scoreio.notation.sheet import Measure, decimal, whole
from scoreio.notation.xml_file import XML_ID, Element

# Beats are decimals, so a triplet's is rounded.
_ROUNDING = Fraction(1, 50)


class Tie(NamedTuple):
    element: Element
    measure: int
    staves: set[int]


def mark_ties(music: Element, measures: list[Measure], ties: list[Tie]) -> None:
    """Mark the notes at both ends of each tie, which names them by id or by beat."""
    members = {
        chord.get(XML_ID): [note.get(XML_ID) for note in chord.iter("note")]
        for chord in music.iter("chord")
    }
    starts: set[str] = set()
    ends: set[str] = set()
    for tie in ties:
        for marked, pointer, stamp in ((starts, "startid", "tstamp"), (ends, "endid", "tstamp2")):
            if name := target_of(tie.element, pointer):
                marked.update(members.get(name, [name]))
            elif stamp in tie.element.attrib:
                marked.update(_ids_at(tie.element.get(stamp), tie, measures))
    for measure in measures:
        measure.notes = [
            note._replace(
                starts_tie=note.starts_tie or note.id in starts,
                ends_tie=note.ends_tie or note.id in ends,
            )
            for note in measure.notes
        ]


def _ids_at(stamp: str, tie: Tie, measures: list[Measure]) -> list[str]:
    """The notes at a beat such as "3", or "1m+2.5" for one in the next measure."""
    later, _, beat = stamp.replace(" ", "").rpartition("m+")
    index = tie.measure + whole(later or "0", "a tie's time stamp", 0)
    if index >= len(measures):
        return []
    metre = measures[index].metre
    offset = (decimal(beat, "a tie's time stamp") - 1) * 4 / (metre.denominator if metre else 4)
    return [
        note.id
        for note in measures[index].notes
        if note.staff in tie.staves and abs(note.offset - offset) <= _ROUNDING
    ]
