"""The columns of a user's note table: finding them by name, and turning cells into numbers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from scoreio.arrays import Ints
from scoreio.errors import InputError
from scoreio.score import NO_VOICE, Score

# Our name for a column, then those of BPS-Motif, partitura, music21 and others, best first.
HEADINGS = {
    "onset": ("onset_quarter", "onset", "onset_crotchets", "ontime", "quarterbeats", "start"),
    "pitch": ("midi_number", "midi_pitch", "midi_note", "midi_note_number", "midi", "pitch"),
    "duration": ("duration_quarter", "duration_qb", "duration", "duration_crotchets", "dur"),
    "end": ("end",),
    "morphetic_pitch": ("morphetic_pitch", "morphetic_number", "morphetic"),
    "step": ("step",),
    "octave": ("octave",),
    "staff": ("staff", "staff_number"),
    "part": ("part",),
    "voice": ("voice",),
    "doubled_by": ("doubled_by",),
    "tie": ("tie", "tied"),
    "measure": ("measure", "bar", "measure_number"),
    "beat_in_measure": ("beat_in_measure",),
    "time_signature": ("time_signature", "timesig"),
    "ts_beats": ("ts_beats",),
    "ts_beat_type": ("ts_beat_type",),
}
# "offset" is a note's start in music21 and its end elsewhere, so it needs its partner.
_MUSIC21 = {"offset": "onset", "quarterlength": "duration"}
REQUIRED = ("onset", "pitch", "duration")
_LARGEST_WHOLE_NUMBER = 10**12

_DOUBLING = re.compile(
    r"staff (?P<staff>\d+)(?: voice (?P<voice>\d+))? duration (?P<duration>[\d./]+)", re.IGNORECASE
)


def match_headings(headings: Iterable[object]) -> dict[str, list[int]]:
    """For each column that we know, the positions of its best heading, in any case and spacing."""
    plain = ["_".join(re.findall(r"[^\W_]+", str(heading).lower())) for heading in headings]
    if _MUSIC21.keys() <= set(plain):
        plain = [_MUSIC21.get(heading, heading) for heading in plain]
    found = {}
    for column, names in HEADINGS.items():
        if best := next((name for name in names if name in plain), None):
            found[column] = [at for at, heading in enumerate(plain) if heading == best]
    return found


@dataclass(frozen=True)
class Columns:
    """Cells under our column names. ``place`` says where a row is, for messages."""

    cells: Mapping[str, Any]
    place: Callable[[int], str] = lambda row: f"row {row}"

    def __contains__(self, column: str) -> bool:
        """Whether the column is there and has something in it."""
        return not all(map(_is_blank, self.cells.get(column, ())))

    def filled_rows(self, column: str) -> list[int]:
        return [row for row, cell in enumerate(self.cells[column]) if not _is_blank(cell)]

    def error(self, row: int | np.integer, cause: str) -> InputError:
        return InputError(f"{self.place(int(row))}: {cause}")

    def numbers(self, column: str, *, blanks: bool = False) -> np.ndarray:
        """Finite floats, or NaN for an empty cell if ``blanks`` allows it."""
        cells = self.cells[column]
        if isinstance(cells, np.ndarray) and cells.dtype == np.float32:
            values = cells
        else:
            try:
                values = np.array(cells, np.float64)
            except (ValueError, TypeError, OverflowError):
                values = np.array([_number(cell) for cell in cells])
        for row in np.flatnonzero(~np.isfinite(values)):
            if not (blanks and _is_blank(cells[row])):
                text = str(cells[row]).strip()
                cause = f"{text[:30]!r} is not a number" if text else "is empty"
                raise self.error(row, f"{column} {cause}")
        return values

    def whole_numbers(
        self, column: str, low: int = -_LARGEST_WHOLE_NUMBER, high: int = _LARGEST_WHOLE_NUMBER
    ) -> Ints:
        values = self.numbers(column)
        self.check_whole(column, values, low, high)
        return values.astype(np.int64)

    def check_whole(self, column: str, values: np.ndarray, low: int, high: int) -> None:
        for wrong, cause in (
            ((values < low) | (values > high), f"is outside {low}-{high}"),
            (values % 1 > 0, "is not a whole number"),
        ):
            if wrong.any():
                raise self.error(wrong.argmax(), f"{column} {values[wrong][0]:g} {cause}")

    def labels(self, column: str) -> tuple[list[str], Ints]:
        """The column's distinct texts in order of appearance, and which of them each row has.

        "Viola", "VIOLA" and "Viola." are one text.
        """
        texts = [str(cell).strip() for cell in self.cells[column]]
        firsts: dict[str, tuple[int, str]] = {}
        codes = {}
        for text in dict.fromkeys(texts):
            key = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
            codes[text], _ = firsts.setdefault(key, (len(firsts), text))
        return [text for _, text in firsts.values()], np.array([*map(codes.get, texts)], np.int64)

    def is_numeric(self, column: str) -> bool:
        return not np.isnan(_number(self.cells[column][0]))


def name_columns(headings: Sequence[object], columns: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """The columns that we know, under our names."""
    found = match_headings(headings)
    for column, positions in found.items():
        if len(positions) > 1:
            raise InputError(f"two columns are headed {column}; remove or rename one")
    # Beside other columns, a missing duration is likelier to be one under a name we do not know.
    bare_points = len([heading for heading in headings if str(heading).strip()]) == 2
    for column in ("onset", "pitch") if bare_points or "end" in found else REQUIRED:
        if column not in found:
            present = ", ".join(repr(str(heading)[:20]) for heading in headings[:12])
            raise InputError(
                f"no column is headed {column} (found {present}); "
                "a note table needs onset and duration, in crotchets, and pitch"
            )
    return {column: columns[at] for column, (at,) in found.items()}


def _is_blank(cell: object) -> bool:
    return str(cell).strip().lower() in ("", "nan", "none", "na", "<na>")


def _number(cell: Any) -> float:
    """A decimal or a fraction such as "1/3"; NaN for anything else."""
    try:
        return float(cell.replace("\N{MINUS SIGN}", "-") if isinstance(cell, str) else cell)
    except (ValueError, TypeError, OverflowError):
        fraction = re.fullmatch(r"\s*(-?\d{1,12})/([1-9]\d{0,8})\s*", str(cell))
        return int(fraction[1]) / int(fraction[2]) if fraction else np.nan


def doubling_cells(score: Score) -> list[str]:
    """The ``doubled_by`` cell of each row, so that each part can keep its whole line.

    A row is the first written note of a unison. Its cell lists the others, as in
    "staff 1 voice 0 duration 1/2 + staff 2 duration 1".
    """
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
