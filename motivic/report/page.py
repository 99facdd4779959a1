"""The HTML report: one file that needs nothing else."""

import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from motivic.report.coloured_mei import add_labels, label_id, labels_by_id
from motivic.report.engraving import Source
from motivic.report.systems import System, Systems
from motivic.report.templates import fill
from motivic.report.view import Panel, Shown, View
from motivic.tables.terminal import counted
from scoreio.notation.engraver import EngravingError, engrave

PAGE_WIDTH = 2_500
CARD_WIDTH = 1_050
CARD_BARS = 4
LABELS_AT_A_NOTE = 2


@dataclass
class _Engraved:
    """``cards`` has the systems of each prototype, by panel and label."""

    shapes: Systems = field(default_factory=Systems)
    systems: list[System] = field(default_factory=list)
    cards: dict[tuple[int, str], list[System]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def write_page(view: View) -> bytes:
    engraved = _Engraved()
    if view.score.notation:
        try:
            engraved = _engraved(view)
        except EngravingError as error:
            engraved.remarks.append(f"The piano roll stands in for the score: {error}.")
            warnings.warn(f"{view.score.name}: {error}; the page has a piano roll", stacklevel=1)
    if estimated := sorted(view.score.estimated):
        engraved.remarks.append(f"Estimated from the notes: {', '.join(estimated)}.")
    engraved.remarks += [f"Assumed in reading: {each}" for each in view.score.assumed]
    return fill("page.html", view=view, engraved=engraved, data=_data(view))


def _engraved(view: View) -> _Engraved:
    source = Source(view)
    cards = {
        (number, shown.label): example
        for number, panel in enumerate(view.panels)
        for shown in panel.patterns
        if (example := source.example(shown.prototype, shown.colour, CARD_BARS)) is not None
    }
    passages = source.passages()
    spaces = _label_spaces(view)
    for passage in passages:
        add_labels(passage, spaces)
    drawings = engrave(
        [(passage, PAGE_WIDTH) for passage in passages]
        + [(example, CARD_WIDTH) for example in cards.values()]
    )

    notes = _written_by_id(view)
    marks = {name: {"data-notes": " ".join(map(str, written))} for name, written in notes.items()}
    marks |= {
        label_id(name): {"class": "label", "data-at": marks[name]["data-notes"]} for name in spaces
    }
    result = _Engraved()
    for drawing in drawings[: len(passages)]:
        result.systems += [result.shapes.tidy(svg, marks) for svg in drawing]
    for key, drawing in zip(cards, drawings[len(passages) :], strict=True):
        result.cards[key] = [result.shapes.tidy(svg) for svg in drawing]
    heads = set(view.score.written.note_id[view.visible[view.score.written.row]].tolist())
    if lost := heads - result.shapes.drawn:
        result.remarks.append(
            f"The engraving lacks {counted(len(lost), 'note')}; the piano roll has them all."
        )
    return result


def _written_by_id(view: View) -> dict[str, list[int]]:
    """The written notes that each notehead stands for: several where repeats are played out."""
    written = defaultdict(list)
    for note in range(len(view.score.written.row)):
        for name in view.note_ids([note]):
            written[name].append(note)
    return written


def _label_spaces(view: View) -> dict[str, list[tuple[str, str]]]:
    """Text that keeps room for labels. The page writes them, as they change with the choice."""
    widths: dict[str, int] = defaultdict(int)
    for panel in view.panels:
        coloured = [shown for shown in panel.patterns if not shown.is_band]
        for name, patterns in labels_by_id(view, coloured).items():
            labels = [shown.label for shown in patterns]
            text = " ".join(labels[:LABELS_AT_A_NOTE]) + "+" * (len(labels) > LABELS_AT_A_NOTE)
            widths[name] = max(widths[name], len(text))
    return {name: [("M" + "0" * (width - 1), "#000000")] for name, width in widths.items()}


def _data(view: View) -> dict[str, Any]:
    """What the page's script needs. Times are in crotchets."""
    score, bars = view.score, view.score.bars

    def crotchets(ticks: np.ndarray) -> list[float]:
        return np.round(ticks / score.ticks_per_crotchet, 4).tolist()

    return {
        "onset": crotchets(score.onset),
        "duration": crotchets(score.duration),
        "pitch": score.pitch.tolist(),
        "visible": np.flatnonzero(view.visible).tolist() if view.passages else None,
        "rowOfNote": score.written.row.tolist(),
        "barStart": crotchets(bars.start),
        "barNumber": bars.number.tolist(),
        "labelsAtANote": LABELS_AT_A_NOTE,
        "panels": [_panel_data(panel) for panel in view.panels],
    }


def _panel_data(panel: Panel) -> dict[str, Any]:
    probability = panel.probability
    return {
        "name": panel.name,
        "probability": None if probability is None else probability.astype(float).round(2).tolist(),
        "patterns": [_pattern_data(shown) for shown in panel.patterns],
    }


def _pattern_data(shown: Shown) -> dict[str, Any]:
    return {
        "label": shown.label,
        "level": shown.motif.level,
        "colour": shown.colour,
        "isBand": shown.is_band,
        "prototype": shown.statements.index(shown.prototype),
        "occurrences": [
            {
                "notes": each.written.tolist(),
                "differing": each.differing.tolist(),
                "closeness": each.occurrence.closeness,
                "label": shown.motif.variant_of(each.occurrence).label,
                "anchor": each.anchor,
                "text": f"{each.place} \N{MIDDLE DOT} {shown.description(each)}",
            }
            for each in shown.statements
        ],
    }
