"""An SVG handout: engraved examples of each pattern, or the chosen bars with all of them."""

import textwrap
from dataclasses import dataclass, field, replace

from motivic.report.coloured_mei import mark_up
from motivic.report.engraving import Source
from motivic.report.statements import Statement
from motivic.report.systems import System, Systems
from motivic.report.templates import fill
from motivic.report.view import Panel, Shown, View
from motivic.tables.terminal import counted
from scoreio.notation.engraver import engrave
from scoreio.notation.xml_file import Element

EXAMPLES = 4  # of each pattern
EXAMPLE_BARS = 8

# In hundredths of a millimetre, as verovio draws; the page prints at three quarters of that.
_WIDTH = 24_000
_GUTTER = 600
_LETTERS = 116  # of a caption, across the page
_LINE = {"title": 1_000, "heading": 1_100, "caption": 520}


@dataclass
class _Text:
    style: str
    words: str
    colour: str = "#222222"


@dataclass
class _Cell:
    """Text over music. A row holds one cell, or two of half the width."""

    text: _Text | None
    music: Element | None = None
    systems: list[System] = field(default_factory=list)


_Row = list[_Cell]


def write_handout(view: View) -> bytes:
    """Without notation, the piano roll."""
    if view.score.notation is None:
        from motivic.report.roll import write_roll

        return write_roll(view, "svg")
    source = Source(view)
    rows = [[_Cell(_Text("title", view.title))]]
    for panel in view.panels:
        rows += _panel_rows(source, view, panel)
    cells = [
        (cell, _WIDTH // len(row) - _GUTTER)
        for row in rows
        for cell in row
        if cell.music is not None
    ]
    shapes = Systems()
    drawings = engrave([(cell.music, width // 10) for cell, width in cells])
    for (cell, _), drawing in zip(cells, drawings, strict=True):
        cell.systems = [shapes.tidy(svg) for svg in drawing]
    placed, height = _placed(rows)
    return fill("handout.svg", placed=placed, shapes=shapes, width=_WIDTH, height=height)


def _panel_rows(source: Source, view: View, panel: Panel) -> list[_Row]:
    rows = [[_Cell(_Text("heading", panel.name))]] if len(view.panels) > 1 else []
    rows += [[_Cell(_Text("caption", words))] for words in (panel.summary, *panel.remarks)]
    if view.passages:
        for passage in source.passages():
            mark_up(passage, view, panel)
            rows.append([_Cell(None, passage)])
        return rows
    for shown in panel.patterns:
        count = counted(len(shown.motif.occurrences), "occurrence")
        rows.append([_Cell(_Text("heading", f"{shown.label}: {count}", shown.colour))])
        examples = [
            _Cell(
                _Text("caption", f"{each.place}: {shown.description(each)}"),
                source.example(each, shown.colour, EXAMPLE_BARS),
            )
            for each in _varied(shown)
        ]
        examples += [_Cell(None)] * (len(examples) % 2)
        rows += [examples[at : at + 2] for at in range(0, len(examples), 2)]
    return rows


def _varied(shown: Shown) -> list[Statement]:
    """The prototype, then one occurrence of each kind before a second of any."""
    seen: dict[str, int] = {"exact": 1}
    turns = {}
    for each in shown.statements:
        form = each.occurrence.comparison.form
        turns[each] = seen[form] = seen.get(form, 0) + 1
    turns[shown.prototype] = 0
    return sorted(shown.statements, key=turns.__getitem__)[:EXAMPLES]


def _placed(rows: list[_Row]) -> tuple[list[tuple[int, int, _Text | System]], int]:
    """The left and top of each system, the left and baseline of each text; and the height."""
    placed: list[tuple[int, int, _Text | System]] = []
    bottom = 0
    for row in rows:
        top = bottom
        for column, cell in enumerate(row):
            x, y = _GUTTER // 2 + column * _WIDTH // len(row), top
            if cell.text:
                for line in textwrap.wrap(cell.text.words, _LETTERS // len(row)):
                    y += _LINE[cell.text.style]
                    placed.append((x, y, replace(cell.text, words=line)))
            y += _GUTTER // 4 * bool(cell.systems)
            for system in cell.systems:
                placed.append((x, y, system))
                y += system.box[3]
            bottom = max(bottom, y)
    return placed, bottom + _GUTTER
