"""Blocks as a file: one SVG or PNG of any height, or a PDF in pages. Typst writes the last two."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from motivic.report.figures.blocks import FONTS, SCALE, WIDTH, Block, stacked
from motivic.report.systems import Systems
from motivic.report.templates import fill
from scoreio.errors import OutputError

DOTS_PER_INCH = 300
MOST_PNG_MILLIMETRES = 3_000

_BORDER = 400
_PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}  # in millimetres
_TOP, _BOTTOM = 12, 16
_LEAST_SHRUNK = 0.8  # if that keeps a tall system with its heading

# Users' text reaches Typst only within the pictures and as a string, never as markup.
_DOCUMENT = b"""
#let job = json(bytes(sys.inputs.job))
#set document(title: job.title, date: none)
#set text(size: 9pt, fill: luma(80))
#set page(
  width: job.width * 1mm, height: job.height * 1mm, margin: (top: job.top * 1mm, rest: 0mm),
  foreground: if job.pages.len() > 1 {
    context place(bottom + center, dy: -9mm, counter(page).display("1 / 1", both: true))
  },
)
#for (at, svg) in job.pages.enumerate() {
  if at > 0 { pagebreak() }
  place(top + center, image(bytes(svg), format: "svg", width: job.picture * 1mm))
}
"""


def svg(blocks: Sequence[Block], shapes: Systems) -> bytes:
    whole = stacked(blocks).moved(_BORDER, _BORDER)
    size = {"width": WIDTH + 2 * _BORDER, "height": whole.height + _BORDER}
    return fill(
        "figure.svg", block=whole, shapes=shapes, fonts=FONTS, millimetres=_millimetres, **size
    )


def png(blocks: Sequence[Block], shapes: Systems) -> bytes:
    height = _millimetres(sum(block.height for block in blocks) + 2 * _BORDER)
    if height > MOST_PNG_MILLIMETRES:
        raise OutputError(
            f"the picture would be {height / 1000:.1f} m high, past the limit of "
            f"{MOST_PNG_MILLIMETRES // 1000} m; choose fewer bars or motifs, or write .pdf"
        )
    page = {"width": _millimetres(WIDTH + 2 * _BORDER), "height": height, "top": 0, "title": ""}
    return _typeset("png", [blocks], shapes, page)


def pdf(blocks: Sequence[Block], shapes: Systems, title: str, paper: str) -> bytes:
    width, height = _PAPERS[paper]
    room = round((height - _TOP - _BOTTOM) * 100 / SCALE) - 2 * _BORDER
    page = {"width": width, "height": height, "top": _TOP, "title": title}
    return _typeset("pdf", paginate(blocks, room), shapes, page)


def paginate(blocks: Sequence[Block], room: int) -> list[list[Block]]:
    """No block is cut, or left without what it leads to. One higher than a page is shrunk."""
    pages: list[list[Block]] = [[]]
    group: list[Block] = []
    left = room
    for block in blocks:
        group.append(block)
        height = sum(each.height for each in group)
        if block.leads and height < room / 3 and block is not blocks[-1]:
            continue
        is_nearly_empty = left > _LEAST_SHRUNK * room and left > height - block.height + room / 2
        if height > left and not is_nearly_empty:
            pages.append([])
            left = room
        if height > left:
            scale = (left - height + block.height) / block.height
            group[-1], height = block.moved(round(WIDTH * (1 - scale) / 2), 0, scale), left
        pages[-1] += group
        group, left = [], left - height
    return pages


def _millimetres(length: int) -> float:
    return round(length * SCALE / 100, 2)


def _typeset(
    kind: Literal["pdf", "png"],
    pages: Sequence[Sequence[Block]],
    shapes: Systems,
    page: dict[str, object],
) -> bytes:
    import typst

    from motivic.report.figures.fonts import gathered, with_fonts_named

    pictures = [svg(blocks, shapes).decode() for blocks in pages]
    with TemporaryDirectory() as folder:
        fonts = gathered(Path(folder), shapes)
        width = _millimetres(WIDTH + 2 * _BORDER)
        job = page | {"pages": with_fonts_named(pictures, fonts), "picture": width}
        source = Path(folder, "figure.typ")
        source.write_bytes(_DOCUMENT)
        return typst.compile(
            source,
            font_paths=fonts,
            format=kind,
            pdf_tags=False,
            ppi=DOTS_PER_INCH,
            sys_inputs={"job": json.dumps(job)},
        )
