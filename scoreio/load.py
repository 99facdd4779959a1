"""Opening a file with the reader that its extension calls for."""

import os
from pathlib import Path
from typing import Literal

from scoreio.errors import InputError
from scoreio.note_csv import read_note_csv
from scoreio.score import Score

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
    if name.endswith(NOTATION_EXTENSIONS):
        from scoreio.notation import read_notation

        return read_notation(path, repeats)
    raise InputError(f"{path}: a score's name must end in one of {', '.join(SCORE_EXTENSIONS)}")
