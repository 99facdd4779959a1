"""Opening a file with the reader that its extension calls for."""

import os
from pathlib import Path
from typing import Literal

from scoreio.analysis import Analysis
from scoreio.errors import InputError
from scoreio.mirex import read_mirex
from scoreio.note_csv import read_note_csv
from scoreio.score import Score

ANALYSIS_EXTENSIONS = (".json", ".txt")
TABLE_EXTENSIONS = (".csv", ".csv.gz", ".tsv", ".tsv.gz")
MIDI_EXTENSIONS = (".mid", ".midi")
NOTATION_EXTENSIONS = (".musicxml", ".xml", ".mxl", ".krn", ".mei")
SCORE_EXTENSIONS = NOTATION_EXTENSIONS + MIDI_EXTENSIONS + TABLE_EXTENSIONS


def load_score(
    path: str | os.PathLike[str], *, repeats: Literal["written", "expand"] = "written"
) -> Score:
    """Read a score. ``repeats`` matters only for notation; other files have no repeat signs."""
    path = Path(path)
    name = path.name.lower()
    if name.endswith(TABLE_EXTENSIONS):
        return read_note_csv(path)
    if name.endswith(MIDI_EXTENSIONS):
        from scoreio.midi.read import read_midi

        return read_midi(path)
    if name.endswith(NOTATION_EXTENSIONS):
        from scoreio.notation import read_notation

        return read_notation(path, repeats)
    raise InputError(
        f"{path}: a score's name must end in one of {', '.join(SCORE_EXTENSIONS)}; "
        "from a notation program, export MusicXML"
    )


def load_analysis(path: str | os.PathLike[str], score: Score | None = None) -> Analysis:
    """Read result JSON or MIREX text, onto the rows of ``score`` or else a score of its own."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        from scoreio.result_json import read_result_json

        return read_result_json(path, score)
    if path.suffix.lower() == ".txt":
        annotation = read_mirex(path)
        return annotation.on_own_score() if score is None else Analysis(score, annotation.on(score))
    raise InputError(f"{path}: a result's name must end in .json, or .txt for MIREX text")
