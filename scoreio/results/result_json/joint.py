"""The motifs that several scores share, as JSON that holds the scores too."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from scoreio.analysis import Analysis, JointAnalysis, JointPattern
from scoreio.errors import InputError
from scoreio.estimators.metre import bar_and_beat
from scoreio.patterns import Patterns
from scoreio.results.annotation import nearest_rows
from scoreio.results.result_json import schema
from scoreio.results.result_json.read import decode_result, stored_score
from scoreio.results.result_json.write import json_text, score_text, time_texts
from scoreio.score import Score


def write_joint_json(
    analysis: JointAnalysis, described: Sequence[Sequence[tuple[str, float]]]
) -> Iterator[bytes]:
    """``described`` has the relation and closeness of each pattern's occurrences."""
    header = {
        "format": schema.JOINT_FORMAT,
        "version": schema.JOINT_VERSION,
        "settings": analysis.settings,
        "failures": [each.encode(errors="replace").decode() for each in analysis.failures],
    }
    fields = "".join(f'  "{key}": {json_text(value)},\n' for key, value in header.items())
    motifs = []
    for rank, (pattern, words) in enumerate(zip(analysis.patterns, described, strict=True), 1):
        lines = ",\n      ".join(
            _occurrence(analysis, piece, rows, at == pattern.prototype, *words[at])
            for at, (piece, rows) in enumerate(pattern.occurrences)
        )
        head = f'"rank": {rank}, "label": "M{rank}", "confidence": {pattern.confidence}'
        motifs.append(f'\n    {{{head}, "occurrences": [\n      {lines}\n    ]}}')
    yield f'{{\n{fields}  "motifs": [{",".join(motifs)}\n  ],\n  "scores": {{'.encode()
    for at, (piece, score) in enumerate(analysis.scores.items()):
        text = score_text(Analysis(score, Patterns.from_lists([])))
        yield f"{',' * bool(at)}\n  {json_text(piece)}: {{\n{text}\n  }}".encode()
    yield b"\n  }\n}\n"


def _occurrence(
    analysis: JointAnalysis,
    piece: str,
    rows: np.ndarray,
    is_prototype: bool,
    relation: str,
    closeness: float,
) -> str:
    score = analysis.scores[piece]
    (bar,), (beat,) = bar_and_beat(score, score.onset[rows[:1]])
    fields = {"piece": piece, "bar": bar, "beat": round(beat, 3)}
    fields |= {"prototype": True} if is_prototype else {}
    fields |= {"relation": relation, "closeness": closeness}
    head = "".join(f'"{key}": {json_text(value)}, ' for key, value in fields.items())
    notes = map("[{}, {}]".format, time_texts(score, score.onset[rows]), score.pitch[rows])
    return f'{{{head}"notes": [{", ".join(notes)}]}}'


def read_joint_json(path: Path) -> JointAnalysis:
    result = decode_result(path, schema.JointResult, schema.JOINT_FORMAT, schema.JOINT_VERSION)
    if empty := [piece for piece, stored in result.scores.items() if not stored.notes]:
        raise InputError(f"{path}: the score {empty[0]!r} has no notes")
    scores = {piece: stored_score(stored, path) for piece, stored in result.scores.items()}
    order, patterns = {piece: at for at, piece in enumerate(scores)}, []
    for rank, motif in enumerate(result.motifs, 1):
        place = f"{path}: motif {rank}"
        if unknown := [each.piece for each in motif.occurrences if each.piece not in scores]:
            raise InputError(f"{place}: there is no score {unknown[0]!r}")
        listed = sorted(motif.occurrences, key=lambda each: order[each.piece])
        occurrences = [(each.piece, _rows(scores[each.piece], each, place)) for each in listed]
        prototype = next((at for at, each in enumerate(listed) if each.prototype), 0)
        patterns.append(JointPattern(occurrences, prototype, motif.confidence))
    return JointAnalysis(scores, patterns, result.settings, result.failures)


def _rows(score: Score, stored: schema.JointOccurrence, place: str) -> np.ndarray:
    onset, pitch = np.array(stored.notes).T
    if (rows := nearest_rows(score, onset, pitch.astype(np.int64))).min() < 0:
        time, key = stored.notes[rows.argmin()]
        raise InputError(f"{place}: {stored.piece!r} has no note at onset {time:g}, pitch {key}")
    return np.unique(rows)
