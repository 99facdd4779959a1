"""What the page's script is told of the score and the patterns. Times are in crotchets."""

import hashlib
from typing import Any

import numpy as np

from motivic.report.view import Panel, Shown, View
from scoreio.arrays import Ints
from scoreio.score import Score

LABELS_AT_A_NOTE = 2
LABEL_LETTERS = 14
USUAL_TEMPO = 100


def score_data(view: View) -> dict[str, Any]:
    score = view.score
    return {
        "onset": crotchets(score, score.onset),
        "duration": crotchets(score, score.duration),
        "pitch": score.pitch.tolist(),
        "staff": score.staff.tolist(),
        "visible": np.flatnonzero(view.visible).tolist() if view.passages else None,
        "rowOfNote": score.written.row.tolist(),
        "barStart": crotchets(score, score.bars.start),
        "barNumber": score.bars.number.tolist(),
        "tempo": round(score.tempo or USUAL_TEMPO),
        "isPlain": score.notation is None,
        "labelsAtANote": LABELS_AT_A_NOTE,
    }


def motif_data(view: View) -> list[dict[str, Any]]:
    """Everything that depends on the patterns, for each result."""
    return [_panel_data(panel) for panel in view.panels]


def crotchets(score: Score, ticks: Ints) -> list[float]:
    return np.round(ticks / score.ticks_per_crotchet, 4).tolist()


def mark_of(shown: Shown) -> str:
    """What is written on the music."""
    title = shown.motif.title
    return title if len(title) <= LABEL_LETTERS else f"{title[: LABEL_LETTERS - 1]}…"


def example_key(shown: Shown) -> str:
    """Changes when the picture on the pattern's card would."""
    return _digest(shown.prototype.written.tobytes())


def chart_key(shown: Shown) -> str:
    notes = (each.written.tobytes() for each in (shown.prototype, *shown.statements))
    return _digest(b"|".join((shown.title.encode(errors="replace"), shown.colour.encode(), *notes)))


def _digest(content: bytes) -> str:
    return hashlib.blake2s(content, digest_size=8).hexdigest()


def _panel_data(panel: Panel) -> dict[str, Any]:
    probability = panel.probability
    return {
        "name": panel.name,
        "summary": panel.summary,
        "remarks": panel.remarks,
        "probability": None if probability is None else probability.astype(float).round(2).tolist(),
        "isBlend": panel.is_blend,
        "patterns": [_pattern_data(shown) for _, group in panel.levels() for shown in group],
    }


def _pattern_data(shown: Shown) -> dict[str, Any]:
    motif = shown.motif
    index_of = {occurrence: index for index, occurrence in enumerate(motif.occurrences)}
    return {
        "label": shown.label,
        "name": motif.name,
        "mark": mark_of(shown),
        "comment": motif.comment,
        "status": motif.status,
        "level": motif.level,
        "colour": shown.colour,
        "isBand": shown.is_band,
        "confidence": motif.confidence,
        "count": len(motif.occurrences),
        "forms": shown.forms,
        "within": motif.within,
        "related": [str(each) for each in motif.related],
        "variants": [
            {
                "label": each.label,
                "count": len(each.occurrences),
                "model": model,
                "names": each.model.names(),
            }
            for each, model in shown.variants
        ],
        "prototype": shown.statements.index(shown.prototype),
        "exampleKey": example_key(shown),
        "chartKey": chart_key(shown),
        "occurrences": [
            {
                "index": index_of[each.occurrence],
                "notes": each.written.tolist(),
                "differing": each.differing.tolist(),
                "closeness": each.occurrence.closeness,
                "status": each.occurrence.status,
                "label": motif.variant_of(each.occurrence).label,
                "anchor": each.anchor,
                "place": each.place,
                "text": f"{each.place} \N{MIDDLE DOT} {shown.description(each)}",
            }
            for each in shown.statements
        ],
    }
