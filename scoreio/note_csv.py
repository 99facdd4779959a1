"""Note tables as CSV."""

import csv
from pathlib import Path

import numpy as np

from scoreio.build import make_score
from scoreio.exact_time import to_ticks
from scoreio.files import MEGABYTE, read_text
from scoreio.score import Score

ALIASES = {"midi_number": "pitch", "morphetic_number": "morphetic_pitch", "staff_number": "staff"}


def read_note_csv(path: Path) -> Score:
    """Read a note table."""
    rows = list(csv.reader(read_text(path, 100 * MEGABYTE).splitlines()))
    names = ["onset", "pitch", "morphetic_pitch", "duration", "staff"]
    if "onset" in rows[0]:
        names = [ALIASES.get(name, name) for name in rows.pop(0)]
    cells = dict(zip(names, zip(*rows, strict=False), strict=False))

    def column(name: str) -> np.ndarray | None:
        if name not in cells or not all(map(str.strip, cells[name])):
            return None
        return np.array(cells[name], float)

    (onset, duration), ticks = to_ticks(column("onset"), column("duration"), name=path)
    return make_score(
        onset,
        duration,
        column("pitch"),
        ticks,
        morphetic=column("morphetic_pitch"),
        staff=column("staff"),
        source=path,
    )
