"""Reducing MEI to one plain reading, so that the notes and the engraving are of the same text."""

from copy import deepcopy
from fractions import Fraction

from lxml import etree

from scoreio.errors import InputError, check_limit
from scoreio.notation.sheet import MAX_NOTES, Metre
from scoreio.notation.values import decimal, whole
from scoreio.notation.xml_file import XML_ID, Element, remove

# Beats are decimals, so a triplet's is rounded.
STAMP_ROUNDING = Fraction(1, 50)

_PREFERRED = ("lem", "corr", "reg", "expan", "add")
_TRANSPARENT = (
    *_PREFERRED,
    *("app", "choice", "subst", "rdg", "rdgGrp", "sic", "orig", "abbr"),
    *("supplied", "unclear", "damage", "restore"),
)
_EVENTS = ("note", "chord", "rest", "space")


def simplify(music: Element) -> None:
    """Keep one of each set of variants, write out copies, and give every note its own id."""
    if next(music.iter("{*}include"), None) is not None:
        raise InputError("it includes another file (XInclude), which is not opened; merge them")
    etree.strip_elements(music, etree.Comment, etree.ProcessingInstruction, with_tail=False)
    _write_out_copies(music)
    for variants in list(music.iter("app", "choice", "subst")):
        readings = sorted(variants, key=lambda reading: reading.tag not in _PREFERRED)
        for reading in readings[1:]:
            remove(reading)
    for deletion in music.xpath(".//del[not(ancestor::restore)]"):
        remove(deletion)
    etree.strip_tags(music, "del", *_TRANSPARENT)
    for ossia in list(music.iter("ossia")):
        _keep_main_text(ossia)
    etree.strip_tags(music, "ossia")
    _identify(music)
    for line in music.iter("tupletSpan", "octave"):
        if members := line.get("plist", "").split():
            line.set("startid", line.get("startid", members[0]))
            line.set("endid", line.get("endid", members[-1]))


def target_of(element: Element, attribute: str) -> str:
    """The id that a pointer such as ``startid="#n1"`` names, or an empty string."""
    return element.get(attribute, "").strip().removeprefix("#")


def stamp_of(element: Element, attribute: str, metre: Metre | None) -> tuple[int, Fraction]:
    """How many measures later, and how many crotchets into it, a beat such as "1m+2.5" is."""
    later, _, beat = element.get(attribute, "").replace(" ", "").rpartition("m+")
    meaning = f"the time stamp of <{element.tag}>"
    beats = max(decimal(beat, meaning) - 1, Fraction(0))
    return whole(later or "0", meaning, 0), beats * 4 / (metre.denominator if metre else 4)


def _write_out_copies(music: Element) -> None:
    by_id = {element.get(XML_ID): element for element in music.iterfind(f".//*[@{XML_ID}]")}
    size = 0
    for copy in music.xpath(".//*[@copyof or (@sameas and not(*))]"):
        pointer = "copyof" if "copyof" in copy.attrib else "sameas"
        original = by_id.get(target_of(copy, pointer))
        if original is None:
            if pointer == "copyof":
                raise InputError(
                    f"line {copy.sourceline}: <{copy.tag}> copies something that is not in the file"
                )
            continue
        copy.attrib.pop("copyof", None)
        for name, value in original.items():
            if name not in (XML_ID, "copyof", "sameas") and name not in copy.attrib:
                copy.set(name, value)
        if not len(copy) and (pointer == "copyof" or copy.tag != "note"):
            size += sum(1 for _ in original.iter())
            check_limit(size, MAX_NOTES, "copied elements")
            copy.attrib.pop("sameas", None)
            copy.extend([deepcopy(child) for child in original])
            _rename_within(copy, size)


def _rename_within(copy: Element, suffix: int) -> None:
    """Give new ids to what a copy holds, and point its own ties and tuplets at them."""
    renamed = {}
    for element in copy.iterfind(f".//*[@{XML_ID}]"):
        renamed[element.get(XML_ID)] = name = f"{element.get(XML_ID)}-copy{suffix}"
        element.set(XML_ID, name)
    for element in copy.iterdescendants():
        for pointer in ("startid", "endid"):
            if target_of(element, pointer) in renamed:
                element.set(pointer, f"#{renamed[target_of(element, pointer)]}")


def _keep_main_text(ossia: Element) -> None:
    main = [part for part in ossia if part.tag in ("staff", "layer")]
    kept = next((part for part in main if "n" in part.attrib), main[0] if main else None)
    for part in list(ossia):
        if part is not kept:
            remove(part)


def _identify(music: Element) -> None:
    taken = set()
    for index, event in enumerate(music.iter(*_EVENTS)):
        check_limit(index, MAX_NOTES, "notes and rests")
        if not event.get(XML_ID) or event.get(XML_ID) in taken:
            event.set(XML_ID, f"motivic-{index}")
        taken.add(event.get(XML_ID))
