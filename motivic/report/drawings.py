"""What the page has engraved, as JSON: pieces of the score, cards' examples, and charts."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate
from typing import Any

from motivic.report.coloured_mei import add_labels, label_id, labels_by_id
from motivic.report.engraving import Source
from motivic.report.figures.chart import charts
from motivic.report.page_data import (
    LABELS_AT_A_NOTE,
    chart_key,
    example_key,
    mark_of,
)
from motivic.report.systems import System, Systems
from motivic.report.view import Shown, View
from scoreio.notation.engraver import EngravingError, engrave
from scoreio.notation.xml_file import Element, remove

PAGE_WIDTH = 2_500
CARD_WIDTH = 1_050
CARD_BARS = 5  # an upbeat and four bars
CARD_SYSTEMS = 2
CHART_STAVES = 16
MOST_CHART_NOTES = 3_000  # in a file; a live page has every chart
MOST_ENGRAVERS = 6

_CARD_INK = "#000001"  # page.css gives these notes their pattern's colour

Json = dict[str, Any]


class Drawings:
    """A long score is engraved in pieces, so that the first can be read while others are made."""

    def __init__(self, view: View) -> None:
        self._source = Source(view)
        self._pieces = self._source.pieces()
        self._score = score = view.notated
        assert score.notation
        # A notehead stands for several written notes where repeats are played out.
        self._written: dict[str, list[int]] = defaultdict(list)
        for note, head in enumerate(score.written.note_id.tolist()):
            for name in (head, *score.notation.tied.get(head, ())):
                self._written[name].append(note)
        self._heads = set(score.written.note_id[view.visible[score.written.row]].tolist())

    def __len__(self) -> int:
        return len(self._pieces)

    def everything(self, view: View) -> Json:
        # Verovio runs in processes, so threads suffice.
        with ThreadPoolExecutor(min(1 + (os.cpu_count() or 1), MOST_ENGRAVERS)) as pool:
            pieces = [pool.submit(self.piece, view, index) for index in range(len(self))]
            patterns = _keyed(view, chart_key)
            sizes = accumulate(
                len(shown.prototype.rows) * min(len(shown.statements), CHART_STAVES)
                for shown in patterns.values()
            )
            keys = [k for k, size in zip(patterns, sizes, strict=True) if size <= MOST_CHART_NOTES]
            examples = pool.submit(self.examples, view, _keyed(view, example_key))
            charts = pool.submit(self.charts, view, keys or list(patterns)[:1])
            return {
                "plan": self.plan(),
                "piece": [piece.result() for piece in pieces],
                "examples": _if_drawn(examples),
                "charts": _if_drawn(charts),
            }

    def plan(self) -> Json:
        """The written notes and size of each piece, and how many noteheads are in none."""
        pieces = [
            {"notes": self._notes_of(piece.note_ids), "staffBars": piece.staff_bars}
            for piece in self._pieces
        ]
        lost = self._heads.difference(*(piece.note_ids for piece in self._pieces))
        return {"pieces": pieces, "lost": len(lost)}

    def _notes_of(self, ids: Collection[str]) -> list[int]:
        return sorted({note for name in ids for note in self._written.get(name, ())})

    def piece(self, view: View, index: int) -> Json:
        """Its systems with their written notes, and how many noteheads verovio lost."""
        piece = self._pieces[index]
        mei, spaces = piece.cut(), _label_spaces(view)
        add_labels(mei, spaces)
        names = [name for name in piece.note_ids if name in self._written]
        listed = {name: " ".join(map(str, self._written[name])) for name in names}
        marks = {name: {"data-notes": notes} for name, notes in listed.items()}
        for name in spaces.keys() & listed:
            marks[label_id(name)] = {"class": "label", "data-at": listed[name]}
        shapes, systems, drawn = Systems(), [], set[str]()
        for svg in engrave([(mei, PAGE_WIDTH)], fills_last_line=not piece.is_last)[0]:
            shapes.drawn = set()
            system = _system_data(shapes.tidy(svg, marks))
            systems.append(system | {"notes": self._notes_of(shapes.drawn)})
            drawn |= shapes.drawn
        lost = self._heads.intersection(names) - drawn
        return _shared(shapes) | {"systems": systems, "lost": len(lost)}

    def examples(self, view: View, keys: Collection[str]) -> Json:
        """The opening systems of some prototypes, and how many of their notes those hold."""
        wanted = {
            key: (shown.prototype, mei)
            for key, shown in _keyed(view, example_key).items()
            if key in keys
            if (mei := self._source.example(shown.prototype, _CARD_INK, CARD_BARS)) is not None
        }
        shapes, examples = Systems(), {}
        drawings = engrave([(_own_voices(mei), CARD_WIDTH) for _, mei in wanted.values()])
        for (key, (prototype, _)), drawing in zip(wanted.items(), drawings, strict=True):
            systems, written = drawing[:CARD_SYSTEMS], self._score.written
            rows = {
                written.row[note]
                for note in prototype.written.tolist()
                if any(f'id="{written.note_id[note]}"' in svg for svg in systems)
            }
            drawn = [_system_data(shapes.tidy(svg)) for svg in systems]
            examples[key] = {"systems": drawn, "count": len(rows)}
        return _shared(shapes) | {"drawn": examples}

    def charts(self, view: View, keys: Collection[str]) -> Json:
        wanted = {key: shown for key, shown in _keyed(view, chart_key).items() if key in keys}
        shapes = Systems()
        drawn = charts(self._source, view, list(wanted.values()), shapes, CHART_STAVES)
        return _shared(shapes) | {"drawn": dict(zip(wanted, map(str, drawn), strict=True))}


def _if_drawn(drawing: Future[Json]) -> Json:
    """The score is worth showing without it."""
    try:
        return drawing.result()
    except EngravingError as error:
        return {"error": str(error)}


def _keyed(view: View, key_of: Callable[[Shown], str]) -> dict[str, Shown]:
    patterns = (shown for panel in view.panels for shown in panel.patterns)
    return {key_of(shown): shown for shown in sorted(patterns, key=lambda shown: shown.is_band)}


def _own_voices(example: Element) -> Element:
    """Without the accompaniment that shares a staff, which would leave little room on a card."""
    for layer in example.xpath("//staff[.//note/@color]/layer[not(.//note/@color or .//clef)]"):
        remove(layer)
    return example


def _shared(shapes: Systems) -> Json:
    return {"glyphs": str(shapes.glyphs()), "font": str(shapes.font())}


def _system_data(system: System) -> Json:
    return {"box": system.box, "shapes": str(system.shapes)}


def _label_spaces(view: View) -> dict[str, list[tuple[str, str]]]:
    """Text that keeps room for labels. The page writes them, as they change with the choice."""
    widths: dict[str, int] = defaultdict(int)
    for panel in view.panels:
        coloured = [shown for shown in panel.patterns if not shown.is_band]
        for name, patterns in labels_by_id(view, coloured).items():
            labels = [mark_of(shown) for shown in patterns]
            text = " ".join(labels[:LABELS_AT_A_NOTE]) + "+" * (len(labels) > LABELS_AT_A_NOTE)
            widths[name] = max(widths[name], len(text))
    return {name: [("M" + "0" * (width - 1), "#000000")] for name, width in widths.items()}
