"""Text and music as blocks of SVG, which are set under and beside each other.

Lengths are in hundredths of a millimetre, as verovio draws. Figures print at `SCALE` of that.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from markupsafe import Markup, escape

from motivic.report.systems import System
from motivic.tables.terminal import printable

SCALE = 0.75
WIDTH = 24_000
ENLARGED = 1.15  # for short examples, whose staves are then 6.2 mm high
INK = "#1a1a1a"
GREY = "#555555"
# The first is built into the PDF writer. All have about the same widths.
FONTS = "'Libertinus Serif', Times, 'Times New Roman', serif"
_X_HEIGHT = 0.43  # theirs, so that a browser makes a wider substitute smaller


class Style(NamedTuple):
    size: int
    weight: str = "normal"
    slant: str = "normal"


TITLE = Style(800, "bold")
HEADING = Style(580, "bold")
SUBHEADING = Style(470, "bold")
BODY = Style(470)
SMALL = Style(400)
SMALL_BOLD = Style(400, "bold")
SMALL_ITALIC = Style(400, slant="italic")


@dataclass(frozen=True)
class Block:
    """What a page break never cuts. One that ``leads`` stays on the page of the next."""

    height: int = 0
    shapes: Markup = Markup()  # noqa: RUF009
    leads: bool = False

    def leading(self) -> "Block":
        return replace(self, leads=True)

    def moved(self, x: int, y: int, scale: float = 1) -> "Block":
        shapes = f'<g transform="translate({x} {y}) scale({scale:.4g})">{self.shapes}</g>'
        return Block(round(y + self.height * scale), Markup(shapes), self.leads)


def overlaid(blocks: Iterable[Block]) -> Block:
    blocks = list(blocks)
    height = max((each.height for each in blocks), default=0)
    return Block(height, Markup().join(each.shapes for each in blocks))


def stacked(blocks: Iterable[Block]) -> Block:
    placed = [Block()]
    for block in blocks:
        placed.append(block.moved(0, placed[-1].height))
    return overlaid(placed)


def music(system: System, scale: float = 1) -> Block:
    left, top, _, height = system.box
    template = Markup('<g class="engraving" color="{}" transform="translate({} {})">{}</g>')
    block = Block(height, template.format(INK, -left, -top, system.shapes))
    return block.moved(0, 0, scale)


def rule(dashes: str = "none") -> Block:
    template = Markup(
        '<path d="M0 150h{}" stroke="#888888" stroke-width="16" stroke-dasharray="{}"/>'
    )
    return Block(300, template.format(WIDTH, dashes))


def lines(words: str, style: Style, colour: str = INK, width: int = WIDTH) -> list[Block]:
    """A block for each line of some text, which is wrapped to ``width``."""
    start = (
        f'<text y="{style.size}" font-size="{style.size}" font-weight="{style.weight}" '
        f'font-style="{style.slant}" font-family="{FONTS}" fill="{escape(colour)}" '
        f'font-size-adjust="{_X_HEIGHT}">'
    )
    return [
        Block(round(1.27 * style.size), Markup(f"{start}{escape(line)}</text>"))
        for paragraph in words.splitlines()
        for line in _wrapped(printable(paragraph), style, width)
    ]


def text(words: str, style: Style, colour: str = INK, width: int = WIDTH) -> Block:
    return stacked(lines(words, style, colour, width))


def _wrapped(paragraph: str, style: Style, width: int) -> Iterator[str]:
    """Break at spaces, or anywhere in a word that is longer than a line."""
    line, used = "", 0.0
    for word in re.findall(r"\S+ ?", paragraph):
        for piece in [word] if width_of(word, style) <= width else word:
            if used + width_of(piece.rstrip(), style) > width:
                yield line.rstrip()
                line, used = "", 0.0
            line, used = line + piece, used + width_of(piece, style)
    yield line.rstrip()


def width_of(words: str, style: Style) -> float:
    """A generous estimate of the width, since the font that shows an SVG is the reader's."""
    total = 0.0
    for letter in words:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "MW":
            total += 1
        elif letter.isupper() or letter in "mw":
            total += 0.78
        else:
            total += 0.3 if letter in " ,.:;'fijlt" else 0.5 if letter.isascii() else 0.6
    return total * style.size * (1.08 if style.weight == "bold" else 1)
