"""Cutting measures and staves out of an MEI score."""

from collections import Counter
from collections.abc import Collection, Iterable
from copy import deepcopy
from itertools import pairwise

from lxml import etree

from scoreio.notation.mei.markup import target_of
from scoreio.notation.mei.staves import Staves
from scoreio.notation.xml_file import XML_ID, Element, remove

_Settings = dict[str, dict[str, str]]  # for each staff number

_RHYTHM_AND_PHRASING = ("staff", "tie", "slur", "tupletSpan", "beamSpan", "fermata", "trill")
_BARS_TO_SEEK_A_CUT = 4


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

    def __len__(self) -> int:
        return len(self._measures)

    def note_ids(self, measures: range) -> list[str]:
        return [note.get(XML_ID) for at in measures for note in self._measures[at].iter("note")]

    def staff_bars(self, measures: range) -> int:
        return sum(len(self._measures[at].findall("staff")) for at in measures)

    def divided(self, measures: range, notes: int) -> list[range]:
        """Runs of about so many notes, cut at the nearby barline that fewest lines cross."""
        crossings: Counter[int] = Counter()
        for at in measures:
            for line in self._measures[at].iterchildren("tie", "slur"):
                end, _ = self._place.get(target_of(line, "endid"), (at, ""))
                crossings.update(range(at + 1, min(end, at + _BARS_TO_SEEK_A_CUT) + 1))
        cuts, count = [measures.start], 0
        for at in measures[: -2 * _BARS_TO_SEEK_A_CUT]:
            count += len(self.note_ids(range(max(at, cuts[-1]), at + 1)))
            if count >= notes:
                nearby = range(at + 1, at + 1 + _BARS_TO_SEEK_A_CUT)
                cuts.append(min(nearby, key=crossings.__getitem__))
                count = 0
        return [range(*ends) for ends in pairwise([*cuts, measures.stop])]

    def measures_of(self, note_ids: Iterable[str]) -> range:
        """From the first measure that holds one of the notes to the last."""
        found = [self._place[name][0] for name in note_ids if name in self._place]
        return range(min(found), max(found) + 1) if found else range(0)

    def passage(self, measures: range, *, continues: bool = False) -> Element:
        """Every staff of some measures, with everything that is written on them.

        One that ``continues`` another opens as any later system does.
        """
        mei = self._cut(measures, set(self._before[measures[0]]), is_bare=False)
        definition = mei.find(".//scoreDef")
        definition.set("optimize", self._groups.getparent().get("optimize", "false"))
        if continues:
            etree.strip_elements(definition, "label")
            for label in list(definition.iter("labelAbbr")):
                label.addprevious(deepcopy(label))
                label.getprevious().tag = "label"
            if not _changes(self._after[measures[0] - 1], self._before[measures[0]], ["1"]):
                for staff in definition.iter("staffDef"):
                    staff.set("meter.visible", "false")
        return mei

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
            holder, source = section, self._measures[index].getparent()
            if source.tag == "ending" and not is_bare:
                is_open = len(section) and section[-1].get(XML_ID) == source.get(XML_ID, "")
                holder = (
                    section[-1] if is_open else etree.SubElement(section, "ending", source.attrib)
                )
            holder.append(_copy_of(self._measures[index], staves, is_bare))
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
    for sign in section.xpath(".//measure/*[@startid or @endid]"):
        if not {target_of(sign, "startid"), target_of(sign, "endid")} <= present:
            remove(sign)
