"""Unisons in a note table that has one row for each onset and pitch.

The row is the first written note. Its ``doubled_by`` cell lists the others, as in
"staff 1 voice 0 duration 1/2 + staff 2 duration 1", so that each part can keep its whole line.
"""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np

from scoreio.score import NO_VOICE, Score
from scoreio.tables.columns import Columns

_DOUBLING = re.compile(
    r"staff (?P<staff>\d+)(?: voice (?P<voice>\d+))? duration (?P<duration>[\d./]+)", re.IGNORECASE
)


def doubling_cells(score: Score) -> list[str]:
    """The ``doubled_by`` cell of each row."""
    written = score.written
    others: list[list[str]] = [[] for _ in range(len(score))]
    for note in np.flatnonzero(np.diff(written.row, prepend=-1) == 0):
        voice = "" if written.voice[note] == NO_VOICE else f" voice {written.voice[note]}"
        duration = Fraction(int(written.duration[note]), score.ticks_per_crotchet)
        others[written.row[note]].append(f"staff {written.staff[note]}{voice} duration {duration}")
    return [" + ".join(each) for each in others]


def with_doublings(columns: Columns) -> Columns:
    """The table with a row added for each note that ``doubled_by`` lists."""
    if "doubled_by" not in columns or "staff" not in columns or not columns.is_numeric("staff"):
        return columns
    staves = columns.whole_numbers("staff").tolist()
    part_of = dict(zip(staves, columns.cells.get("part", ()), strict=False))
    cells = {name: list(column) for name, column in columns.cells.items()}
    origins = list(range(len(staves)))
    for row in columns.filled_rows("doubled_by"):
        for text in str(cells["doubled_by"][row]).split("+"):
            if not (match := _DOUBLING.fullmatch(" ".join(text.split()))):
                cause = f"doubled_by {text[:40]!r} is not like 'staff 1 voice 0 duration 1/2'"
                raise columns.error(row, cause)
            own = match.groupdict("") | {"part": part_of.get(int(match["staff"]), "")}
            for name, column in cells.items():
                column.append(own.get(name, column[row]))
            origins.append(row)
    return replace(columns, cells=cells, place=lambda row: columns.place(origins[row]))
