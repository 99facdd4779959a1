"""MusicXML to a Sheet."""

import re
from collections import Counter

from lxml import etree

from scoreio.errors import InputError, check_limit, located
from scoreio.notation.musicxml.part import PartReader
from scoreio.notation.sheet import MAX_MEASURES, MAX_NOTES, MAX_STAVES, Measure, Sheet
from scoreio.notation.tempo import musicxml_tempo
from scoreio.notation.timeline import complete
from scoreio.notation.values import bar_number, first_number, numbers_in, whole
from scoreio.notation.xml_file import Element, text_of
from scoreio.score import Notation

ADDED_ID_PREFIX = "motivic-"

_MANY_NOTES = 100_000
_VALUES = ("duration", "step", "octave", "alter", "actual-notes", "normal-notes")

_FILLED_IN = "A rest of several bars that was held in one measure was given all its bars"

_MULTIPLE_REST = "attributes/measure-style/multiple-rest"
_has_notes = etree.XPath("boolean(note[not(rest)])")


def read_musicxml(root: Element) -> Sheet:
    if root.tag == "score-timewise":
        root = _partwise(root)
    notes = list(root.iter("note"))
    check_limit(len(notes), MAX_NOTES, "notes and rests")
    if next(root.iter("pitch"), None) is None:
        raise InputError("there are no pitched notes")
    names = {
        entry.get("id"): text_of(entry.find("part-name"))
        or text_of(entry.find("score-instrument/instrument-name"))
        for entry in root.iterfind("part-list/score-part")
    }
    # Older programs write drums as pitches under a percussion clef.
    drums = root.xpath("part-list/*[.//midi-unpitched or .//midi-channel = 10]/@id")
    parts = root.findall("part")
    filled_rests = _fill_multiple_rests(parts)
    labels = _shared_labels(parts)
    measures = [Measure(bar_number(label)) for label in labels]
    shares_barlines = all(
        len(part.findall("measure")) == len(labels)
        and part.find("measure[@non-controlling='yes']") is None
        for part in parts
    )
    staff_names: list[str] = []
    readers = []
    for part in parts:
        numbers = {tag.text for tag in part.iter("staves", "staff")}
        count = max((whole(number, "a staff number") for number in numbers), default=1)
        staves = range(len(staff_names), len(staff_names) + count)
        check_limit(staves.stop, MAX_STAVES, "staves")
        staff_names += [names.get(part.get("id"), "")] * count
        readers.append(PartReader(part, staves, has_drums=part.get("id") in drums))
        if len(notes) > _MANY_NOTES:
            _try_new_values(part, PartReader(part, staves, has_drums=part.get("id") in drums))
    _identify(notes)
    note_count = 0
    for part, reader in zip(parts, readers, strict=True):
        for element, label, measure in zip(
            part.iterfind("measure"), labels, measures, strict=False
        ):
            if element in filled_rests:
                measure.assumed[_FILLED_IN] = 1
            with located(f"bar {label}"):
                note_count -= len(measure.notes)
                reader.read(element, measure)
                note_count += len(measure.notes)  # repeat signs add to those that are written
                check_limit(note_count, MAX_NOTES, "notes")
                if reader.is_stretched and not shares_barlines:
                    raise InputError("parts in different metres do not share their barlines")
    text = etree.tostring(root, encoding="unicode", doctype=root.getroottree().docinfo.doctype)
    composer = text_of(root.find("identification/creator[@type='composer']"))
    notation = Notation("musicxml", text.lstrip(), composer)
    return Sheet(measures, staff_names, _title(root), notation, tempo=musicxml_tempo(root))


def _partwise(timewise: Element) -> Element:
    root = etree.Element("score-partwise", timewise.attrib)
    root.extend([child for child in timewise if child.tag != "measure"])
    parts: dict[str, Element] = {}
    for measure in timewise.iterfind("measure"):
        for music in measure.iterfind("part"):
            name = music.get("id", "")
            if name not in parts:
                parts[name] = etree.SubElement(root, "part", id=name)
            etree.SubElement(parts[name], "measure", measure.attrib).extend(list(music))
    return root


def _try_new_values(part: Element, reader: PartReader) -> None:
    """Read just the measures where a value first appears, to find a fault in a large file soon."""
    firsts: dict[tuple[str, str | None], Element] = {}
    for tag in _VALUES:
        for value in part.iter(tag):
            firsts.setdefault((tag, value.text), value)
    telling = {measure for value in firsts.values() for measure in value.iterancestors("measure")}
    telling.update(part.xpath("measure[attributes or note[not(duration or grace)]]"))
    for element in filter(telling.__contains__, part.iterfind("measure")):
        measure = Measure(bar_number(element.get("number")))
        with located(f"bar {element.get('number')}"):
            reader.read(element, measure)
        complete([measure])


def _identify(notes: list[Element]) -> None:
    uses = Counter(note.get("id", "") for note in notes)
    for index, note in enumerate(notes):
        own = note.get("id", "")
        if uses[own] > 1 or own.startswith(ADDED_ID_PREFIX) or not re.fullmatch(r"[\w.-]+", own):
            note.set("id", f"{ADDED_ID_PREFIX}{index}")


def _shared_labels(parts: list[Element]) -> list[str]:
    """The number of each measure. A part may stop early, but may not skip measures."""
    labels = [[measure.get("number", "") for measure in part.iterfind("measure")] for part in parts]
    longest: list[str] = max(labels, key=len, default=[])
    check_limit(len(longest), MAX_MEASURES, "bars")
    for own in labels:
        if len(own) < len(longest) and own != longest[: len(own)]:
            missing = next(full for full, had in zip(longest, own, strict=False) if full != had)
            raise InputError(f"bar {missing}: one of the parts lacks this bar")
    return longest


def _title(root: Element) -> str:
    work, movement = (text_of(root.find(path)) for path in ("work/work-title", "movement-title"))
    if work or movement:
        repeats_work = re.sub(r"\W", "", work) in re.sub(r"\W", "", movement)
        return movement if repeats_work and movement else ": ".join(filter(None, (work, movement)))
    credits = root.findall("credit[credit-type='title']/credit-words") or root.findall(
        "credit/credit-words[@font-size]"
    )
    return text_of(max(credits, key=lambda words: numbers_in(words.get("font-size")), default=None))


def _fill_multiple_rests(parts: list[Element]) -> set[Element]:
    """Add the measures that rests of several bars leave out, and return those that held them.

    Most programs write every measure, and the sign only says how to print them. Some are missing
    if the bar numbers jump over them, or if every part has the sign and plays on at once.
    """
    rests = [_short_rests(part) for part in parts]
    filled = set()
    count = 0
    for own in rests:
        for place, (measure, bars, numbers_jump) in own.items():
            if numbers_jump or all(place in other and other[place][1] == bars for other in rests):
                check_limit(count := count + bars, MAX_NOTES, "notes and rests")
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
        bars = first_number(sign.text, 1)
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
