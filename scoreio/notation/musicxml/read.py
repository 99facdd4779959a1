"""MusicXML to a Sheet."""

import re
from collections import Counter

from lxml import etree

from scoreio.notation.musicxml.part import PartReader
from scoreio.notation.musicxml.rests import FILLED_IN, fill_multiple_rests
from scoreio.notation.sheet import (
    MAX_MEASURES,
    MAX_NOTES,
    MAX_STAVES,
    Measure,
    Sheet,
    UnreadableError,
    bar_number,
    check_size,
    in_bar,
    numbers_in,
    whole,
)
from scoreio.notation.timeline import complete
from scoreio.notation.xml_file import Element, text_of
from scoreio.score import Notation

ADDED_ID_PREFIX = "motivic-"

_MANY_NOTES = 100_000
_VALUES = ("duration", "step", "octave", "alter", "actual-notes", "normal-notes")


def read_musicxml(root: Element) -> Sheet:
    if root.tag == "score-timewise":
        root = _partwise(root)
    notes = list(root.iter("note"))
    check_size(len(notes), MAX_NOTES, "notes and rests")
    if next(root.iter("pitch"), None) is None:
        raise UnreadableError("there are no pitched notes")
    names = {
        entry.get("id"): text_of(entry.find("part-name"))
        or text_of(entry.find("score-instrument/instrument-name"))
        for entry in root.iterfind("part-list/score-part")
    }
    # Older programs write drums as pitches under a percussion clef.
    drums = root.xpath("part-list/*[.//midi-unpitched or .//midi-channel = 10]/@id")
    parts = root.findall("part")
    filled_rests = fill_multiple_rests(parts)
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
        check_size(staves.stop, MAX_STAVES, "staves")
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
                measure.assumed[FILLED_IN] = 1
            with in_bar(label):
                note_count -= len(measure.notes)
                reader.read(element, measure)
                note_count += len(measure.notes)  # repeat signs add to those that are written
                check_size(note_count, MAX_NOTES, "notes")
                if reader.is_stretched and not shares_barlines:
                    raise UnreadableError("parts in different metres do not share their barlines")
    text = etree.tostring(root, encoding="unicode", doctype=root.getroottree().docinfo.doctype)
    composer = text_of(root.find("identification/creator[@type='composer']"))
    return Sheet(measures, staff_names, _title(root), Notation("musicxml", text.lstrip(), composer))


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
        with in_bar(element.get("number")):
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
    check_size(len(longest), MAX_MEASURES, "bars")
    for own in labels:
        if len(own) < len(longest) and own != longest[: len(own)]:
            missing = next(full for full, had in zip(longest, own, strict=False) if full != had)
            raise UnreadableError(f"bar {missing}: one of the parts lacks this bar")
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
