"""Puts a figure under its title and caption, in the format that is asked for."""

from dataclasses import dataclass

from motivic.report.figures import blocks, handout, pages
from motivic.report.figures.blocks import GREY, Block, lines
from motivic.report.systems import Systems
from motivic.report.view import View
from motivic.tables.terminal import printable

_ENGRAVED = {"handout": handout.handout, "score": handout.score, "chart": handout.chart}


@dataclass(frozen=True)
class Printing:
    """What `motivic.report.render` was asked for."""

    figure: str
    title: str
    caption: str
    paper: str


def write_figure(view: View, extension: str, printing: Printing) -> bytes:
    shapes = Systems()
    if printing.figure == "roll":
        from motivic.report.figures import roll

        if extension != ".pdf":
            return roll.write_roll(view, extension[1:], printing.title, printing.caption)
        parts = [*_head(view, printing), *roll.roll_blocks(view)]
    else:
        parts = _head(view, printing)
        for panel in view.panels:
            if len(view.panels) > 1:
                parts.append(blocks.text(panel.name, blocks.HEADING).moved(0, 600).leading())
            if panel.patterns or printing.figure == "score":
                parts += _ENGRAVED[printing.figure](view, panel, shapes)
            # How the patterns were found is no longer the point once a person has written on them.
            is_own = printing.caption or any(shown.name for shown in panel.patterns)
            remarks = [f"{panel.summary}."] * (not is_own) + panel.remarks
            parts += [Block(300), *lines(" ".join(remarks), blocks.SMALL, GREY)] * bool(remarks)
    if extension == ".pdf":
        return pages.pdf(parts, shapes, printable(printing.title), printing.paper)
    return pages.png(parts, shapes) if extension == ".png" else pages.svg(parts, shapes)


def _head(view: View, printing: Printing) -> list[Block]:
    composer = view.score.notation.composer if view.score.notation else ""
    return [
        *lines(printing.title, blocks.TITLE),
        *lines(composer if printing.title else "", blocks.BODY, GREY),
        Block(150),
        *lines(printing.caption, blocks.BODY),
        Block(150),
    ]
