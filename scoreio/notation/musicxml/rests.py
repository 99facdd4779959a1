"""Rests of several bars that a MusicXML file holds in one <measure>."""

from lxml import etree

from scoreio.notation.sheet import MAX_NOTES, bar_number, check_size, numbers_in
from scoreio.notation.xml_file import Element

FILLED_IN = "A rest of several bars that was held in one measure was given all its bars"

_MULTIPLE_REST = "attributes/measure-style/multiple-rest"
_has_notes = etree.XPath("boolean(note[not(rest)])")


def fill_multiple_rests(parts: list[Element]) -> set[Element]:
    """Add the measures that such rests leave out, and return those that were too few.

    Most programs write every measure, and the sign only says how to print them. Some are missing
    if the bar numbers jump over them, or if every part has the sign and plays on at once.
    """
    rests = [_short_rests(part) for part in parts]
    filled = set()
    count = 0
    for own in rests:
        for place, (measure, bars, numbers_jump) in own.items():
            if numbers_jump or all(place in other and other[place][1] == bars for other in rests):
                check_size(count := count + bars, MAX_NOTES, "notes and rests")
                _add_after(
                    measure, bars - 1, bar_number(measure.get("number")) if numbers_jump else None
                )
                filled.add(measure)
    return filled


def _short_rests(part: Element) -> dict[int, tuple[Element, int, bool]]:
    """By place in the part: the measure, the bars that it stands for, and whether numbers jump."""
    found = {}
    places = {measure: place for place, measure in enumerate(part.iterchildren("measure"))}
    for sign in part.iter("multiple-rest"):
        measure = next(sign.iterancestors("measure"), None)
        bars = [*numbers_in(sign.text), 1][0]
        if bars < 2 or measure is None or measure not in places or _has_notes(measure):
            continue
        if (following := next(measure.itersiblings("measure"), None)) is None:
            continue
        number = bar_number(measure.get("number"))
        jumps = number is not None and bar_number(following.get("number")) == number + bars
        if jumps or _has_notes(following) or following.find(_MULTIPLE_REST) is not None:
            found[places[measure]] = measure, bars, jumps
    return found


def _add_after(measure: Element, count: int, number: int | None) -> None:
    closing = measure.xpath("barline[not(@location) or @location='right']")
    for later in range(1, count + 1):
        added = etree.Element("measure", number="X" if number is None else str(number + later))
        measure.addnext(added)
        measure = added
    measure.extend(closing)
