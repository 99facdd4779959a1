"""The paradigmatic chart: a motif's occurrences one above another, aligned note by note."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from lxml import etree
from markupsafe import Markup

from motivic.report.engraving import Source
from motivic.report.figures import blocks
from motivic.report.figures.blocks import GREY, WIDTH, Block, overlaid, stacked, text
from motivic.report.figures.brackets import head_of
from motivic.report.figures.paradigm import Paradigm, concert_key, paradigm
from motivic.report.statements import Statement
from motivic.report.systems import System, Systems
from motivic.report.view import Shown, View
from motivic.tables.terminal import counted
from scoreio.notation.engraver import engrave
from scoreio.notation.xml_file import XML_ID, Element

_CAPTION_WIDTHS = 5_600, 9_000  # the least and the most
_OTHER_PLACES = 5
_MARGIN = 330  # over and under a staff's outermost sign
_UNJUSTIFIED = 20_000  # a page so wide that verovio leaves the system its own width
_POINT = re.compile(r"(-?\d+)[ ,]+(-?\d+)")

_Row = list[Statement]  # with the same pitches and rhythm; the first is drawn


@dataclass(frozen=True)
class _Chart:
    shown: Shown
    rows: list[_Row]
    paradigm: Paradigm
    name: str


def charts(
    source: Source | None,
    view: View,
    patterns: Sequence[Shown],
    shapes: Systems,
    most_rows: int = 16,
) -> list[Markup]:
    """An inline <svg> for each pattern, whose glyphs are added to ``shapes``."""
    template = Markup('<svg class="chart" viewBox="0 0 {} {}">{}</svg>')
    wholes = map(stacked, chart_blocks(source, view, patterns, shapes, most_rows))
    return [template.format(WIDTH, whole.height, whole.shapes) for whole in wholes]


def chart_blocks(
    source: Source | None, view: View, patterns: Sequence[Shown], shapes: Systems, most_rows: int
) -> list[list[Block]]:
    """For each pattern, a block for each staff and for each variant's heading."""
    plans = []
    for number, shown in enumerate(patterns):
        rows, name = _rows(shown, most_rows), f"chart-{number}"
        keys = [_key(source, row[0]) for row in rows]
        occurrences = [row[0].occurrence for row in rows]
        plans.append(_Chart(shown, rows, paradigm(occurrences, keys, name), name))
    drawings = engrave([(plan.paradigm.mei, _UNJUSTIFIED) for plan in plans])
    return [
        _blocks(plan, shapes.tidy(drawing[0], _marks(plan, view)))
        for plan, drawing in zip(plans, drawings, strict=True)
    ]


def most_varied(shown: Shown, statements: Sequence[Statement], most: int) -> list[Statement]:
    """The prototype and the variants' models, then each form in turn, and mere repeats last."""
    models = {variant.model for variant in shown.motif.variants}
    seen = Counter({"exact": 1})
    turns, tunes = {}, set()
    for each in sorted(statements, key=lambda each: each.occurrence not in models):
        form, tune = each.occurrence.comparison.form, _tune(each)
        seen[form] += 1
        turns[each] = tune in tunes, (each.occurrence not in models) * seen[form]
        tunes.add(tune)
    turns[shown.prototype] = False, -1
    return sorted(statements, key=turns.__getitem__)[:most]


def _tune(statement: Statement) -> tuple[bytes, bytes]:
    """Equal for the same pitches in the same rhythm."""
    score, rows = statement.occurrence.score, statement.occurrence.rows
    return score.pitch[rows].tobytes(), (score.onset[rows] - score.onset[rows[0]]).tobytes()


def _rows(shown: Shown, most: int) -> list[_Row]:
    """By variant; within one, its model and then the others in order of time."""
    motif = shown.motif
    models = {variant.model for variant in motif.variants}
    alike: dict[tuple[str, bytes, bytes], _Row] = {}
    for each in sorted(shown.statements, key=lambda each: each.occurrence not in models):
        key = motif.variant_of(each.occurrence).label, *_tune(each)
        alike.setdefault(key, []).append(each)
    chosen = set(most_varied(shown, [row[0] for row in alike.values()], most))
    by_variant = sorted(alike.items(), key=lambda item: item[0][0])
    return [row for _, row in by_variant if row[0] in chosen]


def _key(source: Source | None, statement: Statement) -> int:
    example = source.example(statement, blocks.INK, 1) if source else None
    return 0 if example is None else concert_key(example.find(".//staffDef"))


def _marks(chart: _Chart, view: View) -> dict[str, dict[str, str]]:
    marks: dict[str, dict[str, str]] = {}
    for at, line in enumerate(chart.paradigm.lines):
        statement = chart.rows[at][0]
        occurrence = statement.occurrence
        rows = view.score.written.row[statement.written].tolist()
        written = dict(zip(rows, statement.written.tolist(), strict=True))
        marks[f"{chart.name}-{at}"] = {}
        for name, index in line.heads.items():
            marks[f"{name}-tie"] = {}
            marks[name] = {"data-notes": str(written.get(occurrence.rows[index], ""))}
            if index in occurrence.comparison.differing:
                marks[name] |= {"color": chart.shown.colour, "fill": chart.shown.colour}
    return marks


def _blocks(chart: _Chart, system: System) -> list[Block]:
    page = etree.fromstring(str(system.shapes))
    by_id = {element.get("id"): element for element in page.iterfind(".//*[@id]")}
    columns = {
        onset: head_of(by_id[next(sign.iter("note")).get(XML_ID)])[0]
        for line in reversed(chart.paradigm.lines)
        for sign, (onset, later) in line.columns.items()
        if not later
    }
    motif = chart.shown.motif
    result = []
    for variant, group in groupby(
        range(len(chart.rows)), lambda at: motif.variant_of(chart.rows[at][0].occurrence)
    ):
        if len(motif.variants) > 1:
            count = sum(each.occurrence in variant.occurrences for each in chart.shown.statements)
            words = f"{variant.label}: {counted(count, 'occurrence')}"
            heading = text(words, blocks.SUBHEADING, chart.shown.colour)
            result.append(stacked([blocks.rule(), heading, Block(60)]).leading())
        result += [_row_block(chart, at, by_id, [*columns.values()]) for at in group]
    remarks = []
    if left_out := len(chart.shown.statements) - sum(map(len, chart.rows)):
        remarks.append(f"Not shown: {counted(left_out, 'more occurrence')}.")
    if chart.paradigm.is_cut:
        remarks.append("Only the opening is shown.")
    return [*result, text(" ".join(remarks), blocks.SMALL_ITALIC, GREY)]


def _row_block(chart: _Chart, at: int, by_id: dict[str, Element], columns: list[int]) -> Block:
    """One staff, cut out of the system, with its caption on the left."""
    shown, row, line = chart.shown, chart.rows[at], chart.paradigm.lines[at]
    staff = by_id[f"{chart.name}-{at}"]
    staff.extend(by_id[name] for tie in line.ties if (name := tie.get(XML_ID)) in by_id)
    ring = {"rx": "195", "ry": "175", "fill": "none", "stroke-width": "24", "color": shown.colour}
    struck = [by_id[name] for name in line.heads if name in line.struck]
    changed = [note for note in struck if note.get("color")]
    for x, y in map(head_of, changed if len(changed) < len(struck) else []):  # all would be clutter
        etree.SubElement(staff, "ellipse", ring, cx=str(x), cy=str(y))
    outlines = " ".join(staff.xpath(".//@d | .//@points"))
    places = [*_POINT.findall(outlines), *map(head_of, staff.iter("use"))]
    heights = [int(y) for _, y in places]
    (_, first_line), (width, _) = (map(int, each) for each in places[:2])
    top = min(min(heights), first_line - 150) - _MARGIN
    height = max(max(heights), first_line + 870) + _MARGIN - top
    left = min(max(WIDTH - round(width * blocks.ENLARGED), _CAPTION_WIDTHS[0]), _CAPTION_WIDTHS[1])
    scale = min(blocks.ENLARGED, (WIDTH - left) / width)
    drawn = Markup(etree.tostring(staff, encoding="unicode"))
    notation = blocks.music(System((0, top, width, height), drawn), scale)
    caption = _caption(shown, row, left - 300)
    middle = round((first_line + 360 - top) * scale)
    content = overlaid(
        [
            caption.moved(0, max(middle - caption.height // 2, 0)),
            notation.moved(left, 0),
        ]
    )
    guides = "".join(f"M{left + round(x * scale)} 0v{content.height}" for x in columns)
    template = Markup(
        '<g class="chart-row" data-occurrences="{}"><rect width="{}" height="{}" fill-opacity="0"/>'
        '<path d="{}" stroke="#f0f0f0" stroke-width="{:.0f}"/>{}</g>'
    )
    indices = " ".join(str(shown.statements.index(each)) for each in row)
    shapes = template.format(indices, WIDTH, content.height, guides, 300 * scale, content.shapes)
    return replace(content, shapes=shapes)


def _caption(shown: Shown, row: _Row, width: int) -> Block:
    parts = [
        text(row[0].place, blocks.SMALL_BOLD, width=width),
        text(shown.description(row[0]), blocks.SMALL, width=width),
    ]
    if bars := list(dict.fromkeys(str(each.occurrence.bar) for each in row[1:])):
        more = f" and {len(bars) - _OTHER_PLACES} more" * (len(bars) > _OTHER_PLACES)
        words = f"again in bar{'s' * (len(bars) > 1)} {', '.join(bars[:_OTHER_PLACES])}{more}"
        parts.append(text(words, blocks.SMALL_ITALIC, GREY, width))
    return stacked([Block(100), *parts, Block(160)])
