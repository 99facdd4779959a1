"""The engraved figures, as blocks: examples of each pattern, bars with brackets, and charts."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from motivic.report.coloured_mei import colour_notes, colours_by_id
from motivic.report.engraving import Source
from motivic.report.figures import blocks
from motivic.report.figures.bands import lanes_over
from motivic.report.figures.blocks import (
    ENLARGED,
    GREY,
    WIDTH,
    Block,
    lines,
    overlaid,
    stacked,
    text,
)
from motivic.report.figures.brackets import add_brackets, short_title, spans_in, with_clear_labels
from motivic.report.figures.chart import chart_blocks, most_varied
from motivic.report.systems import System, Systems
from motivic.report.view import Panel, Shown, View
from motivic.tables.terminal import counted
from scoreio.notation.engraver import engrave
from scoreio.notation.xml_file import Element

EXAMPLES = 4  # of each pattern
EXAMPLE_BARS = 8
CHART_STAVES = 24  # for each pattern

_GUTTER = 900
_HALF = (WIDTH - _GUTTER) // 2
_INDENT = 200  # half of what verovio leaves for a brace
_LEAST_SCALE = 0.9
_LEGEND_COLUMNS = 3
_KEY = (
    "Notes in one column correspond. Those that differ from the prototype are in colour, "
    "and ringed unless all of them do."
)


def handout(view: View, panel: Panel, shapes: Systems) -> Iterator[Block]:
    """Examples of each pattern, two abreast if they are short."""
    source = Source(view)
    examples = [_examples(source, view, shown) for shown in panel.patterns]
    page = round(WIDTH / ENLARGED / 10)
    drawings = iter(engrave([(mei, page) for own in examples for _, mei in own]))
    for shown, own in zip(panel.patterns, examples, strict=True):
        yield from _introduction(shown, panel)
        drawn = [(words, [shapes.tidy(svg) for svg in next(drawings)]) for words, _ in own]
        widest = max((_width(each) for _, systems in drawn for each in systems), default=WIDTH)
        is_short = widest * _LEAST_SCALE <= _HALF and len(drawn) > 1
        width, scale = (_HALF, min(ENLARGED, _HALF / widest)) if is_short else (WIDTH, ENLARGED)
        cells = [
            [
                text(words, blocks.SMALL, width=width).moved(0, 250).leading(),
                *(blocks.music(system, scale).moved(-_INDENT, 0) for system in systems),
            ]
            for words, systems in drawn
        ]
        if not is_short:
            yield from (block for cell in cells for block in cell)
        for at in range(0, len(cells) * is_short, 2):
            pair = zip((0, WIDTH - _HALF), cells[at : at + 2], strict=False)
            yield overlaid(stacked(cell).moved(x, 0) for x, cell in pair)


def score(view: View, panel: Panel, shapes: Systems) -> Iterator[Block]:
    """The chosen bars, or all, with every occurrence coloured, bracketed and labelled."""
    passages = Source(view).passages()
    colours = colours_by_id(view, panel)
    marked = [(shown, each) for shown in panel.patterns for each in shown.statements]
    bands, labels = [], set()
    for passage in passages:
        colour_notes(passage, colours)
        spans = spans_in(passage, view, marked)
        bands.append([span for span in spans if span.shown.is_band])
        motifs = (span for span in spans if not span.shown.is_band)
        labels.update(add_brackets(passage, motifs, labelled=True))
    kept = labels.union(*(band.note_ids for own in bands for band in own))
    marks: dict[str, dict[str, str]] = {name: {} for name in kept}
    yield from _legend(panel.patterns)
    drawings = engrave([(passage, WIDTH // 10) for passage in passages])
    for at, (passage, drawing) in enumerate(zip(passages, drawings, strict=True)):
        if view.passages:
            gap = blocks.rule("120 160").moved(0, 300) if at else Block(200)
            yield stacked([gap, text(_bars_of(passage, view), blocks.SUBHEADING)]).leading()
        for system in (shapes.tidy(svg, marks) for svg in drawing):
            music = blocks.music(with_clear_labels(system, labels))
            yield stacked([Block(350), lanes_over(system, bands[at]), music])


def chart(view: View, panel: Panel, shapes: Systems) -> Iterator[Block]:
    """Sections are too long to align, so they are charted only if there is nothing else."""
    patterns = [each for each in panel.patterns if each.motif.level != "section"] or panel.patterns
    yield from lines(_KEY, blocks.SMALL_ITALIC, GREY)
    charts = chart_blocks(Source(view), view, patterns, shapes, CHART_STAVES)
    for shown, own in zip(patterns, charts, strict=True):
        yield from _introduction(shown, panel)
        yield from own


def _examples(source: Source, view: View, shown: Shown) -> list[tuple[str, Element]]:
    """A caption and the music for each."""
    examples = []
    first, *others = most_varied(shown, shown.statements, EXAMPLES)
    for statement in (first, *sorted(others, key=shown.statements.index)):
        if (mei := source.example(statement, shown.colour, EXAMPLE_BARS)) is not None:
            add_brackets(mei, spans_in(mei, view, [(shown, statement)]), labelled=False)
            examples.append((f"{statement.place}: {shown.description(statement)}", mei))
    return examples


def _width(system: System) -> int:
    """To the end of its longest line."""
    return max(map(int, re.findall(r"L(\d+) ", system.shapes)), default=0) + _INDENT


def _introduction(shown: Shown, panel: Panel) -> Iterator[Block]:
    motif = shown.motif
    name = f"{motif.name} ({motif.label})" if motif.name else motif.label
    forms = ["the prototype"] * motif.is_model(shown.prototype.occurrence) + [shown.forms]
    facts = [f"{counted(len(shown.statements), 'occurrence')}: {', '.join(filter(None, forms))}"]
    titles = {each.label: each.motif.title for each in panel.patterns}
    for label, relation in motif.related[:1]:
        facts.append(f"Derived from {relation.to(titles.get(label, label))}")
    heading = text(name, blocks.HEADING, shown.colour).moved(0, 500)
    yield stacked([heading, text(". ".join(facts) + ".", blocks.SMALL, GREY)]).leading()
    yield from (line.leading() for line in lines(motif.comment, blocks.BODY))


def _legend(patterns: Sequence[Shown]) -> Iterator[Block]:
    """Patterns with a comment have lines of their own, and the others share them."""
    width = WIDTH // _LEGEND_COLUMNS
    for has_comment, group in groupby(patterns, lambda shown: bool(shown.motif.comment)):
        run = list(group)
        for shown in run if has_comment else []:
            yield _entry(shown, WIDTH)
            yield from lines(shown.motif.comment, blocks.SMALL)
        for at in range(0, 0 if has_comment else len(run), _LEGEND_COLUMNS):
            row = enumerate(run[at : at + _LEGEND_COLUMNS])
            yield overlaid(_entry(shown, width - 300).moved(x * width, 0) for x, shown in row)


def _entry(shown: Shown, width: int) -> Block:
    name = shown.motif.title + f" ({shown.label})" * (short_title(shown) != shown.label)
    words = f"{name}: {counted(len(shown.statements), 'occurrence')}"
    return text(words, blocks.SMALL_BOLD, shown.colour, width).moved(0, 100)


def _bars_of(passage: Element, view: View) -> str:
    notes, bars = view.notated, view.score.bars
    is_here = view.visible & np.isin(notes.note_id, passage.xpath(".//note/@xml:id"))
    first, last = bars.number[bars.index_at(notes.onset[is_here][[0, -1]])]
    return f"Bar {first}" if first == last else f"Bars {first}\N{EN DASH}{last}"
