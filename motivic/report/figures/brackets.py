"""Brackets and labels over occurrences, which tell them apart without colour."""

import re
from collections.abc import Collection, Iterable
from copy import deepcopy
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

from lxml import etree
from markupsafe import Markup

from motivic.report.statements import Statement
from motivic.report.systems import System
from motivic.report.view import Shown, View
from motivic.tables.terminal import printable
from scoreio.notation.xml_file import XML_ID, Element

_MOST_LETTERS = 28  # of a name
_SHORT = {"transposed": "transp.", "inverted": "inv.", "augmented": "aug.", "diminished": "dim."}
_SHORT |= {"extended at the start": "extended", "same rhythm and contour": "same shape"}
_HALF_A_HEAD = 115


class Span(NamedTuple):
    """An occurrence's notes in some music, and whether it ``opens`` and ``closes`` there."""

    shown: Shown
    statement: Statement
    note_ids: list[str]
    opens: bool
    closes: bool


def form_of(shown: Shown, statement: Statement) -> str:
    """A word or two, such as "inv." or "head only"."""
    if shown.motif.is_model(statement.occurrence):
        return "prototype"
    form = statement.occurrence.comparison.form
    return _SHORT.get(form, form)


def short_title(shown: Shown) -> str:
    title = printable(shown.motif.title)
    return title if len(title) <= _MOST_LETTERS else f"{title[: _MOST_LETTERS - 1]}…"


def spans_in(mei: Element, view: View, marked: Iterable[tuple[Shown, Statement]]) -> list[Span]:
    """Those that have notes in ``mei``; once each, though a repeat may be played out."""
    present = set(mei.xpath("music//note/@xml:id"))
    spans: dict[tuple[str, ...], Span] = {}
    for shown, statement in marked:
        every = view.note_ids(statement.written.tolist())
        if names := [name for name in every if name in present]:
            rows = statement.occurrence.rows
            opens = names[0] == every[0] and statement.rows[0] == rows[0]
            closes = names[-1] == every[-1] and statement.rows[-1] == rows[-1]
            span = Span(shown, statement, names, bool(opens), bool(closes))
            spans.setdefault((shown.label, *names), span)
    return list(spans.values())


def add_brackets(mei: Element, spans: Iterable[Span], *, labelled: bool) -> list[str]:
    """Each goes over the staff with most of its notes. Returns the ids of the labels."""
    notes = {note.get(XML_ID): note for note in mei.iterfind("music//note")}
    labels: list[str] = []
    for shown, statement, names, opens, closes in spans:
        staff = mode(_staff_of(notes[name]) for name in names)
        measure = next(notes[names[0]].iterancestors("measure"))
        place = {"staff": staff, "startid": f"#{names[0]}"}
        line = {"func": "phrase", "lform": "solid", "lwidth": "0.3vu", "color": shown.colour}
        bracket = etree.SubElement(measure, "bracketSpan", place | line, endid=f"#{names[-1]}")
        for end, has_hook in (("lstartsym", opens), ("lendsym", closes)):
            if not has_hook:
                bracket.set(end, "none")
        if labelled:
            labels.append(f"bracket-label-{len(labels)}")
            label = etree.SubElement(measure, "dir", place | {XML_ID: labels[-1]}, place="above")
            style = {"color": shown.colour, "fontsize": "85%"}
            name = etree.SubElement(label, "rend", style, fontweight="bold", fontstyle="normal")
            name.text = short_title(shown)
            form = etree.SubElement(label, "rend", style, fontstyle="italic")
            form.text = f"\N{NO-BREAK SPACE}{form_of(shown, statement)}\N{NO-BREAK SPACE}"
    return labels


def with_clear_labels(system: System, labels: Collection[str]) -> System:
    """Labels on top of the music, each in a white rim, since slurs and barlines may cross them."""
    page = etree.fromstring(str(system.shapes))
    for element in page.xpath(".//*[@id]"):
        if element.attrib.pop("id") in labels:
            element.set("transform", "translate(0 -40)")  # clear of its bracket
            rim = deepcopy(element)
            rim.attrib.update({"stroke": "#ffffff", "stroke-width": "80", "aria-hidden": "true"})
            rim.set("stroke-linejoin", "round")
            page.extend([rim, element])
    return replace(system, shapes=Markup(etree.tostring(page, encoding="unicode")))


def head_of(element: Element) -> tuple[int, int]:
    """The middle of an engraved note's head, or of another glyph of that width."""
    x, y = re.findall(r"-?\d+", next(element.iter("use")).get("transform"))[:2]
    return int(x) + _HALF_A_HEAD, int(y)


def _staff_of(note: Element) -> str:
    own = note.get("staff") or note.getparent().get("staff")
    return (own or next(note.iterancestors("staff")).get("n")).split()[0]
