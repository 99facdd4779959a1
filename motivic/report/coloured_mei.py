"""MEI with colours and labels."""

from collections.abc import Iterable, Mapping

from lxml import etree

from motivic.report.view import Panel, Shown, View
from scoreio.notation.engraver import as_mei
from scoreio.notation.xml_file import XML_ID, Element, mei_text


def write_mei(view: View) -> bytes:
    assert view.score.notation
    mei = as_mei(view.score.notation)
    mark_up(mei, view, view.panels[0])
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{mei_text(mei)}\n'.encode()


def mark_up(mei: Element, view: View, panel: Panel) -> None:
    """Colour a result's notes, and label each of its occurrences."""
    colour_notes(mei, colours_by_id(view, panel))
    labels = {
        anchor: [(shown.label, shown.colour) for shown in patterns]
        for anchor, patterns in labels_by_id(view, panel.patterns).items()
    }
    add_labels(mei, labels)


def colours_by_id(view: View, panel: Panel) -> dict[str, str]:
    return {
        name: colour for note, colour in panel.colours().items() for name in view.note_ids([note])
    }


def labels_by_id(view: View, patterns: Iterable[Shown]) -> dict[str, list[Shown]]:
    """The patterns that start at each note, best first."""
    starting: dict[str, dict[str, Shown]] = {}
    for shown in patterns:
        for statement in shown.statements:
            anchor = str(view.notated.written.note_id[statement.anchor])
            starting.setdefault(anchor, {})[shown.label] = shown
    return {anchor: list(patterns.values()) for anchor, patterns in starting.items()}


def colour_notes(mei: Element, colours: Mapping[str, str]) -> None:
    for note in mei.iter("note"):
        if colour := colours.get(note.get(XML_ID)):
            note.set("color", colour)


def add_labels(mei: Element, labels: Mapping[str, list[tuple[str, str]]]) -> None:
    """Write (text, colour) pairs by notes: over the staff, but under the lowest of several."""
    for measure in mei.find("music").iter("measure"):
        staves = measure.findall("staff")
        for staff in staves:
            for note in staff.iter("note"):
                if (name := note.get(XML_ID)) not in labels:
                    continue
                number = note.get("staff") or note.getparent().get("staff") or staff.get("n")
                is_below = len(staves) > 1 and number == staves[-1].get("n")
                place = "below" if is_below else "above"
                sign = etree.SubElement(
                    measure, "dir", staff=number, startid=f"#{name}", place=place, type="motif"
                )
                sign.set(XML_ID, label_id(name))
                for text, colour in labels[name]:
                    style = {"color": colour, "fontweight": "bold", "fontstyle": "normal"}
                    etree.SubElement(sign, "rend", style).text = f"{text}\N{NO-BREAK SPACE}"


def label_id(note_id: str) -> str:
    return f"label-{note_id}"
