"""MusicXML to a Sheet."""

import re
from collections import Counter

from lxml import etree

from scoreio.notation.musicxml_part import PartReader
from scoreio.notation.musicxml_rests import FILLED_IN, fill_multiple_rests
from scoreio.notation.sheet import (
    MAX_MEASURES,
    MAX_NOTES,
    MAX_STAVES,
    Measure,
    Notation,
    Sheet,
    UnreadableError,
    bar_number,
    check_size,
    in_bar,
    numbers_in,
    whole,
)
from scoreio.notation.xml_file import Element, text_of

ADDED_ID_PREFIX = "motivic-"


def read_musicxml(root: Element) -> Sheet:
    if root.tag == "score-timewise":
        root = _partwise(root)
    _identify_notes(root)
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
    for part in parts:
        counts = [whole(tag.text, "a staff number") for tag in part.iter("staves", "staff")]
        staves = range(len(staff_names), len(staff_names) + max(counts, default=1))
        check_size(staves.stop, MAX_STAVES, "staves")
        staff_names += [names.get(part.get("id"), "")] * len(staves)
        reader = PartReader(part, staves, has_drums=part.get("id") in drums)
        for element, label, measure in zip(
            part.iterfind("measure"), labels, measures, strict=False
        ):
            if element in filled_rests:
                measure.assumed[FILLED_IN] = 1
            with in_bar(label):
                reader.read(element, measure)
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


def _identify_notes(root: Element) -> None:
    notes = list(root.iter("note"))
    check_size(len(notes), MAX_NOTES, "notes and rests")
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
