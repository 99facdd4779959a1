"""The user's own MusicXML, with colours and labels added and nothing else changed."""

from lxml import etree

from motivic.report.coloured_mei import colours_by_id, labels_by_id
from motivic.report.view import Shown, View
from scoreio.notation.musicxml.read import ADDED_ID_PREFIX
from scoreio.notation.xml_file import Element, parse_xml


def write_musicxml(view: View) -> bytes:
    assert view.score.notation
    root = parse_xml(view.score.notation.text.encode())
    colours = colours_by_id(view, view.panels[0])
    labels = labels_by_id(view, view.panels[0].patterns)
    for note in list(root.iter("note")):
        name = note.get("id")
        if name in colours:
            for element in (note, *note.iterchildren("notehead", "accidental", "dot")):
                element.set("color", colours[name].upper())
        for shown in labels.get(name, ()):
            _first_of_chord(note).addprevious(_label(shown, note.findtext("staff")))
        if name.startswith(ADDED_ID_PREFIX):
            del note.attrib["id"]
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)


def _first_of_chord(note: Element) -> Element:
    notes = (note, *note.itersiblings("note", preceding=True))
    return next((each for each in notes if each.find("chord") is None), note)


def _label(shown: Shown, staff: str | None) -> Element:
    direction = etree.Element("direction", placement="above")
    style = {"color": shown.colour.upper(), "font-weight": "bold"}
    if shown.is_band:
        style["enclosure"] = "rectangle"
    etree.SubElement(
        etree.SubElement(direction, "direction-type"), "words", style
    ).text = shown.label
    if staff:
        etree.SubElement(direction, "staff").text = staff
    return direction
