"""Brackets and labels over occurrences, which tell them apart without colour."""

from collections.abc import Iterable

from lxml import etree

from motivic.report.statements import Statement
from motivic.report.view import Shown, View
from scoreio.notation.xml_file import XML_ID, Element

_MOST_LETTERS = 28  # of a name
_SHORT = {"transposed": "transp.", "inverted": "inv.", "augmented": "aug.", "diminished": "dim."}


def form_of(shown: Shown, statement: Statement) -> str:
    """A word or two, such as "inv." or "head only"."""
    if shown.motif.is_model(statement.occurrence):
        return "prototype"
    form = statement.occurrence.comparison.form
    return _SHORT.get(form, form)


def short_title(shown: Shown) -> str:
    title = shown.motif.title
    return title if len(title) <= _MOST_LETTERS else f"{title[: _MOST_LETTERS - 1]}…"


def add_brackets(
    mei: Element, view: View, marked: Iterable[tuple[Shown, Statement]], labelled: bool = True
) -> None:
    """A bracket is open at an end that lies outside ``mei``. That of a band is dashed."""
    notes = {note.get(XML_ID): note for note in mei.iterfind("music//note")}
    done = set()  # a repeat that is played out has the same notes twice
    for shown, statement in marked:
        tied = [view.note_ids([note]) for note in statement.written.tolist()]
        present = [name for names in tied for name in names if name in notes]
        if not present or (key := (shown.label, present[0], present[-1])) in done:
            continue
        done.add(key)
        staves = [_staff_of(notes[name]) for name in present]
        staff = min(staves, key=int) if shown.is_band else max(staves, key=staves.count)
        measure = next(notes[present[0]].iterancestors("measure"))
        place = {"staff": staff, "startid": f"#{present[0]}"}
        bracket = etree.SubElement(measure, "bracketSpan", place, endid=f"#{present[-1]}")
        line = "dashed" if shown.is_band else "solid"
        bracket.attrib.update({"func": "phrase", "lform": line, "color": shown.colour})
        bracket.set("lwidth", "0.3vu")
        rows = statement.occurrence.rows
        if tied[0][0] not in notes or statement.rows[0] != rows[0]:
            bracket.set("lstartsym", "none")
        if tied[-1][0] not in notes or statement.rows[-1] != rows[-1]:
            bracket.set("lendsym", "none")
        if labelled:
            _add_label(etree.SubElement(measure, "dir", place, place="above"), shown, statement)


def _add_label(label: Element, shown: Shown, statement: Statement) -> None:
    style = {"color": shown.colour, "fontsize": "small"}
    name = etree.SubElement(label, "rend", style, fontweight="bold", fontstyle="normal")
    name.text = short_title(shown)
    form = etree.SubElement(label, "rend", style, fontstyle="italic")
    form.text = f"\N{NO-BREAK SPACE}{form_of(shown, statement)}\N{NO-BREAK SPACE}"


def _staff_of(note: Element) -> str:
    own = note.get("staff") or note.getparent().get("staff")
    return (own or next(note.iterancestors("staff")).get("n")).split()[0]
