"""Small engravings of a few notes each, from any number of scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from motivic.report.systems import System, Systems
from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.notation.engraver import engrave
from scoreio.notation.plain.mei import likeliest_key, note_ids, plain_notation
from scoreio.notation.xml_file import XML_ID, Element, parse_xml
from scoreio.score import Score

MOST_BARS = 8
MOST_ONSETS = 32

_CONTEXT = "#a9aeb5"
_UNJUSTIFIED = 20_000  # a page so wide that verovio leaves each system its own width
_UNITS_TO_A_PIXEL = 24
# Verovio loads its fonts anew for each document.
_TO_A_DOCUMENT = 25


class Excerpt(NamedTuple):
    """Rising ``rows`` of a score in ``colour``; those among them that ``differ`` are black."""

    score: Score
    rows: np.ndarray
    colour: str = "#0072b2"
    differ: Sequence[int] = ()


def engrave_excerpts(excerpts: Sequence[Excerpt], shapes: Systems) -> list[Markup]:
    """An inline <svg> for each, on one staff, with the rest of its voice in those bars in grey.

    They are set from the notes alone, so that no whole score is converted. Their glyphs are added
    to ``shapes``.
    """
    key_of, documents = cache(likeliest_key), list[Element]()
    for number, excerpt in enumerate(excerpts):
        mei = _set(excerpt, key_of(excerpt.score), f"e{number}-")
        if number % _TO_A_DOCUMENT:
            documents[-1].find(".//body").append(mei.find(".//mdiv"))
        else:
            documents.append(mei)
    drawn = engrave([(mei, _UNJUSTIFIED) for mei in documents]) if documents else []
    return [_inline(shapes.tidy(svg)) for pages in drawn for svg in pages]


def _set(excerpt: Excerpt, key: int, prefix: str) -> Element:
    score, rows = excerpt.score, excerpt.rows
    alone = _in_its_bars(score, rows)
    notation = plain_notation(alone, key)
    own = score.rows_at(alone.onset, alone.pitch)[alone.written.row].tolist()
    inks = dict.fromkeys(rows.tolist(), excerpt.colour)
    inks |= dict.fromkeys(rows[list(excerpt.differ)].tolist(), "#000000")
    colours = {
        name: inks.get(row, _CONTEXT)
        for head, row in zip(note_ids(alone).tolist(), own, strict=True)
        for name in (head, *notation.tied.get(head, ()))
    }
    mei = parse_xml(notation.text.encode())
    for note in mei.iter("note"):
        note.attrib.update({"color": colours[note.get(XML_ID)], XML_ID: prefix + note.get(XML_ID)})
    for tie in mei.iter("tie"):
        tie.set("color", colours[tie.get("startid")[1:]])
        tie.attrib.update({end: f"#{prefix}{tie.get(end)[1:]}" for end in ("startid", "endid")})
    for beam in mei.iter("beam"):
        if set(beam.xpath(".//@color")) == {_CONTEXT}:
            beam.set("color", _CONTEXT)
    mei.find(".//scoreDef").set("mnum.visible", "false")
    del mei.findall(".//measure")[-1].attrib["right"]
    return mei


def _in_its_bars(score: Score, rows: Ints) -> Score:
    """The opening of the rows, and what their main voice has before and after them."""
    written, onsets = score.written, np.unique(score.onset[rows])[:MOST_ONSETS]
    first, last = score.bars.index_at(onsets[[0, -1]])
    last = min(last, first + MOST_BARS - 1)
    bars = Bars(**{name: column[first : last + 1] for name, column in vars(score.bars).items()})
    start, end = bars.start[0], bars.start[-1] + bars.length[-1]
    low, high = np.searchsorted(written.row, np.searchsorted(score.onset, (start, end)))
    row, staff, voice = (column[low:high] for column in (written.row, written.staff, written.voice))
    is_own, part = np.isin(row, rows), staff * (voice.max() + 2) + voice + 1
    is_main = part == np.bincount(part[is_own]).argmax()
    # Chords would hide the passage, so the context is a top line, and only where it is silent.
    context = np.flatnonzero(is_main & ~np.isin(score.onset[row], score.onset[rows]))
    is_top = np.diff(score.onset[row[context]], append=end) != 0
    order = np.union1d(np.flatnonzero(is_own), context[is_top])
    order = order[np.lexsort((~is_main[order], row[order]))]
    keep = np.zeros(len(written.row), bool)
    keep[low + order[np.unique(row[order], return_index=True)[1]]] = True
    kept = score.select_written(keep)
    # One voice: each chord lasts no longer than until the next.
    following = np.append(kept.onset, end)[np.searchsorted(kept.onset, kept.onset, "right")]
    zeros, duration = np.zeros(len(kept), np.int64), kept.written.duration
    single = replace(
        kept.written, duration=np.minimum(duration, following - kept.onset), staff=zeros
    )
    name = score.staff_names[staff[is_main][0]]
    return replace(kept, written=single, bars=bars, staff_names=(name,))


def _inline(system: System) -> Markup:
    """Verovio's page is far wider than the music, which ends where the staff lines do."""
    _, top, _, height = system.box
    lines = parse_xml(str(system.shapes).encode()).xpath(".//g[@class='staff']/path[1]/@d")
    width = max(int(line.split("L")[1].split()[0]) for line in lines) + 60
    return Markup(
        '<svg class="engraving excerpt" role="img" aria-label="An excerpt" '
        'viewBox="-30 {} {} {}" width="{}" height="{}">{}</svg>'
    ).format(
        top, width, height, width // _UNITS_TO_A_PIXEL, height // _UNITS_TO_A_PIXEL, system.shapes
    )
