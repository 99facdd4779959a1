"""Themes and sections as dashed brackets in lanes over each system.

They span many systems, and verovio would run them through the motifs' labels.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lxml import etree
from markupsafe import Markup

from motivic.report.figures import blocks
from motivic.report.figures.blocks import WIDTH, Block, overlaid, stacked
from motivic.report.figures.brackets import Span, form_of, head_of, short_title
from motivic.report.systems import System

_STYLE = blocks.Style(340, "bold")
_MOST_LANES = 6
_HOOK = 160
_OVERHANG = 170  # beyond the middle of a notehead


class _Drawn(NamedTuple):
    left: int
    right: int
    block: Block


def lanes_over(system: System, bands: Sequence[Span]) -> Block:
    """``system`` must have kept the ids of the bands' notes. The first bands lie lowest."""
    notes = etree.fromstring(str(system.shapes)).xpath(".//*[@id][.//use]") if bands else []
    places = {note.get("id"): head_of(note)[0] - system.box[0] for note in notes}
    lanes: list[list[_Drawn]] = [[] for _ in range(_MOST_LANES)]
    for band in bands:
        if xs := [places[name] for name in band.note_ids if name in places]:
            new = _drawn(band, places, min(xs) - _OVERHANG, max(xs) + _OVERHANG)
            free = (
                lane
                for lane in lanes
                if all(new.right < old.left or old.right < new.left for old in lane)
            )
            next(free, []).append(new)
    return stacked(overlaid(each.block for each in lane) for lane in reversed(lanes))


def _drawn(band: Span, here: Collection[str], left: int, right: int) -> _Drawn:
    opens = band.opens and band.note_ids[0] in here
    closes = band.closes and band.note_ids[-1] in here
    words = short_title(band.shown)
    words = f"{words} {form_of(band.shown, band.statement)}" if opens else f"({words})"
    label = blocks.text(words, _STYLE, band.shown.colour)
    width = round(blocks.width_of(words, _STYLE))
    start, y = min(left, WIDTH - width), label.height
    hooks = "".join(f"M{x} {y}v{_HOOK}" for x in [left] * opens + [right] * closes)
    template = Markup(
        '<g stroke="{}" stroke-width="26"><path d="M{} {}H{}" stroke-dasharray="130 90"/>'
        '<path d="{}"/></g>'
    )
    line = Block(y + _HOOK, template.format(band.shown.colour, left, y, right, hooks))
    return _Drawn(start, max(right, start + width), overlaid([label.moved(start, 0), line]))
