"""Cutting measures and staves out of an MEI score."""

from collections.abc import Collection, Iterable
from copy import deepcopy

from lxml import etree

from scoreio.notation.mei.markup import target_of
from scoreio.notation.mei.staves import Staves
from scoreio.notation.xml_file import XML_ID, Element, remove

_Settings = dict[str, dict[str, str]]  # for each staff number

_RHYTHM_AND_PHRASING = ("staff", "tie", "slur", "tupletSpan", "beamSpan", "fermata", "trill")


def empty_score() -> Element:
    return etree.fromstring(
        '<mei meiversion="5.1"><meiHead/><music><body><mdiv><score><scoreDef/><section/>'
        "</score></mdiv></body></music></mei>"
    )


class Excerpts:
    """Knows where each note of a score lies, and which clefs, keys and metres hold there."""

    def __init__(self, mei: Element) -> None:
        self._measures: list[Element] = []
        self._before: list[_Settings] = []
        self._after: list[_Settings] = []
        self._place: dict[str, tuple[int, str]] = {}
        self._groups = mei.find("music//scoreDef/staffGrp")
        staves = Staves()

        def settings() -> _Settings:
            return {number: staff.settings for number, staff in staves.by_number.items()}

        for element in mei.find("music").iter("scoreDef", "measure"):
            if element.tag == "scoreDef":
                staves.define(element)
                continue
            self._before.append(settings())
            for staff in element.iterfind("staff"):
                for sign in staff.iter("clef", "keySig", "meterSig"):
                    if "sameas" not in sign.attrib:
                        staves[sign.get("staff") or staff.get("n")].apply(sign)
                for note in staff.iter("note"):
                    self._place[note.get(XML_ID)] = len(self._measures), staff.get("n")
            self._after.append(settings())
            self._measures.append(element)

    def measures_of(self, note_ids: Iterable[str]) -> range:
        """From the first measure that holds one of the notes to the last."""
        found = [self._place[name][0] for name in note_ids if name in self._place]
        return range(min(found), max(found) + 1) if found else range(0)

    def passage(self, measures: range) -> Element:
        """Every staff of some measures, with everything that is written on them."""
        return self._cut(measures, set(self._before[measures[0]]), is_bare=False)

    def example(self, measures: range, note_ids: Iterable[str]) -> Element:
        """Just the staves that hold these notes, without names, words or dynamics."""
        places = [self._place[name] for name in note_ids if name in self._place]
        staves = {staff for index, staff in places if index in measures}
        for index in measures:
            for staff in self._measures[index].iterfind("staff"):
                if staff.get("n") in staves:
                    staves.update(staff.xpath(".//@staff", smart_strings=False))
        return self._cut(measures, staves, is_bare=True)

    def _cut(self, measures: range, staves: set[str], is_bare: bool) -> Element:
        mei = empty_score()
        definition, section = mei.find(".//scoreDef"), mei.find(".//section")
        definition.append(self._staff_groups(self._before[measures[0]], staves, is_bare))
        if is_bare:
            definition.set("mnum.visible", "false")
        for index in measures:
            if index > measures[0]:
                section.extend(_changes(self._after[index - 1], self._before[index], staves))
            section.append(_copy_of(self._measures[index], staves, is_bare))
        _drop_loose_ends(section)
        return mei

    def _staff_groups(self, settings: _Settings, staves: set[str], is_bare: bool) -> Element:
        groups = deepcopy(self._groups)
        etree.strip_elements(groups, "clef", "keySig", "meterSig", "meterSigGrp", "instrDef")
        for definition in list(groups.iter("staffDef")):
            number = definition.get("n")
            if number in staves:
                definition.attrib.clear()
                definition.attrib.update({"n": number, "lines": "5"} | settings[number])
            else:
                remove(definition)
        for group in groups.xpath(".//staffGrp[not(.//staffDef)]"):
            remove(group)
        if is_bare:
            etree.strip_elements(groups, "label", "labelAbbr")
        if len(staves) == 1:
            etree.strip_elements(groups, "grpSym")
            etree.strip_attributes(groups, "symbol")
        return groups


def _changes(old: _Settings, new: _Settings, staves: Collection[str]) -> list[Element]:
    """A <scoreDef> for the signs that change between two measures, if any do."""
    definition = etree.Element("scoreDef")
    group = etree.SubElement(definition, "staffGrp")
    for number in sorted(staves):
        before, now = old.get(number, {}), new.get(number, {})
        kinds = {name.split(".")[0] for name in now if now[name] != before.get(name)}
        changed = {name: value for name, value in now.items() if name.split(".")[0] in kinds}
        if changed:
            etree.SubElement(group, "staffDef", changed, n=number)
    return [definition] if len(group) else []


def _copy_of(measure: Element, staves: set[str], is_bare: bool) -> Element:
    copy = etree.Element("measure", measure.attrib)
    for child in measure:
        own = set(child.get("n" if child.tag == "staff" else "staff", "").split())
        is_wanted = child.tag in _RHYTHM_AND_PHRASING if is_bare else child.tag != "octave"
        if is_wanted and own <= staves:
            copy.append(deepcopy(child))
    if is_bare:
        etree.strip_elements(copy, "verse", "syl")
    # An octave line may start before the excerpt, so its notes are drawn where they sound.
    for note in copy.iterfind(".//note[@oct.ges]"):
        note.set("oct", note.attrib.pop("oct.ges"))
    return copy


def _drop_loose_ends(section: Element) -> None:
    present = {"", *section.xpath(".//@xml:id", smart_strings=False)}
    for sign in section.xpath("measure/*[@startid or @endid]"):
        if not {target_of(sign, "startid"), target_of(sign, "endid")} <= present:
            remove(sign)
