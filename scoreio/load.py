"""Opening a file with the reader that its extension calls for."""

import os
from pathlib import Path
from typing import Literal

from scoreio.analysis import Analysis
from scoreio.errors import InputError
from scoreio.results.mirex import read_mirex
from scoreio.score import Score
from scoreio.tables.note_csv import read_note_csv

ANALYSIS_EXTENSIONS = (".json", ".txt")
TABLE_EXTENSIONS = (".csv", ".csv.gz", ".tsv", ".tsv.gz")
MIDI_EXTENSIONS = (".mid", ".midi")
NOTATION_EXTENSIONS = (".musicxml", ".xml", ".mxl", ".krn", ".mei")
SCORE_EXTENSIONS = NOTATION_EXTENSIONS + MIDI_EXTENSIONS + TABLE_EXTENSIONS

_MUSICXML_MENU = "open it in {} and export MusicXML (File > Export)"
_HOW_TO_EXPORT = {
    (".mscz", ".mscx"): _MUSICXML_MENU.format("MuseScore")
    + ", or run: mscore -o NAME.musicxml FILE",
    (".abc",): "export MusicXML from EasyABC, or convert it with abc2xml",
    (".sib",): _MUSICXML_MENU.format("Sibelius"),
    (".mus", ".musx"): _MUSICXML_MENU.format("Finale"),
    (".dorico",): _MUSICXML_MENU.format("Dorico"),
    (".cap", ".capx"): _MUSICXML_MENU.format("capella or MuseScore"),
    (".gp", ".gpx", ".gp3", ".gp4", ".gp5"): _MUSICXML_MENU.format("Guitar Pro or MuseScore"),
    (".nwc", ".nwctxt"): "open it in NoteWorthy Composer and export MIDI",
    (".ly",): "add a \\midi block to its \\score, and run LilyPond to export MIDI",
}


def export_advice(path: Path) -> str | None:
    """For a score in a format that is not read, how to get one that is."""
    suffix = path.suffix.lower()
    ways = (way for suffixes, way in _HOW_TO_EXPORT.items() if suffix in suffixes)
    return next((f"{suffix} files are not read; {way}" for way in ways), None)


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
        from scoreio.notation.read import read_notation

        return read_notation(path, repeats)
    if advice := export_advice(path):
        raise InputError(f"{path}: {advice}")
    raise InputError(
        f"{path}: a score's name must end in one of {', '.join(SCORE_EXTENSIONS)}; "
        "from a notation program, export MusicXML"
    )


def load_analysis(path: str | os.PathLike[str], score: Score | None = None) -> Analysis:
    """Read result JSON or MIREX text, onto the rows of ``score`` or else a score of its own."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        from scoreio.results.result_json import read_result_json

        return read_result_json(path, score)
    if path.suffix.lower() == ".txt":
        annotation = read_mirex(path)
        return annotation.on_own_score() if score is None else Analysis(score, annotation.on(score))
    raise InputError(f"{path}: a result's name must end in .json, or .txt for MIREX text")
