"""Note tables as CSV: with a header or in JKU-PDD's bare form, and as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoreio.errors import InputError, check_limit, located
from scoreio.estimators.exact_time import decimal_text
from scoreio.files import MEGABYTE, read_text, spreadsheet_text
from scoreio.score import NO_VOICE, Score
from scoreio.tables.columns import Columns, doubling_cells, match_headings, name_columns
from scoreio.tables.note_table import MAX_NOTES, name_by_order, score_from_columns

MAX_BYTES = 64 * MEGABYTE
MAX_COLUMNS = 200

_SEPARATORS = ";\t|,"  # the comma last, as it may be a decimal comma
_TITLE_LINES = 50
_LONGEST_LINE = 10_000  # characters looked at for headings
_NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?\s*", re.IGNORECASE)
_GROUPED_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2}[,.]\d{3}([,.]\d+)*\s*")
_TEXT_COLUMNS = ("part", "step", "time_signature", "doubled_by")
_DECIMALS = 9


def read_note_csv(path: Path) -> Score:
    """Read a note table, gzipped or not."""
    with located(path):
        return score_from_columns(_columns_in(read_text(path, MAX_BYTES)), path)


def _columns_in(text: str) -> Columns:
    if not text.strip():
        raise InputError("the file is empty")
    check_limit(max(text.count("\n"), text.count("\r")) - _TITLE_LINES, MAX_NOTES, "rows")
    lines = io.StringIO(text, newline=None).readlines()
    try:
        separator, first_line, headings = _layout(lines)
        # Unless it is strict, the reader takes all after an unclosed quote for one cell.
        # Tuples of text, unlike lists, cost the garbage collector nothing.
        rows = list(map(tuple, _split(lines[first_line:], separator, strict=True)))
    except csv.Error as error:
        raise InputError(
            f"it is cut short, has an unpaired quote or is not CSV ({error})"
        ) from error

    filled = [at for at, row in enumerate(rows) if row and (row[0] or "".join(row).strip())]
    rows = [rows[at] for at in filled]

    def place(row: int) -> str:
        return f"line {first_line + filled[row] + 1}"

    if not rows:
        raise InputError("there are no notes")
    check_limit(len(rows), MAX_NOTES, "notes")
    width = len(headings or rows[0])
    check_limit(width, MAX_COLUMNS, "columns", "remove some")
    if max(map(len, rows)) > width:
        for at, row in enumerate(rows):
            if "".join(row[width:]).strip():
                raise InputError(f"{place(at)} has {len(row)} cells, not {width}")
    cells: list[Sequence[str]] = list(islice(zip_longest(*rows, fillvalue=""), width))
    if headings:
        cells += [("",) * len(rows)] * (width - len(cells))
        named = name_columns(headings, cells)
    else:
        used = [at for at, column in enumerate(cells) if any(column)]
        named = name_by_order(cells[used[0] : used[-1] + 1])
    columns = Columns(named, place)
    return _with_decimal_points(columns) if separator != "," or '"' in text else columns


def write_note_csv(
    score: Score, probability: ArrayLike | None = None, motif: ArrayLike | None = None
) -> str:
    """The score's rows as CSV that reads back as the same notes, staves and bars."""
    bars, crotchet = score.bars, score.ticks_per_crotchet
    bar = bars.index_at(score.onset)
    signatures = np.array(list(map("{}/{}".format, bars.numerator, bars.denominator)), object)
    columns: dict[str, Any] = {
        "onset": decimal_text(score.onset / crotchet, _DECIMALS),
        "pitch": score.pitch,
        "duration": decimal_text(score.duration / crotchet, _DECIMALS),
        "staff": score.staff,
        "morphetic_pitch": score.morphetic,
        "measure": bars.number[bar],
        "beat_in_measure": decimal_text((score.onset - bars.start[bar]) / crotchet, _DECIMALS),
        "time_signature": signatures[bar],
    }
    if (score.voice != NO_VOICE).any():
        columns["voice"] = score.voice
    if any(score.staff_names):
        columns["part"] = np.array([*map(spreadsheet_text, score.staff_names)], object)[score.staff]
    if len(score.written.row) > len(score):
        columns["doubled_by"] = np.array(doubling_cells(score), object)
    if probability is not None:
        columns["probability"] = decimal_text(np.asarray(probability, np.float64), 6)
    if motif is not None:
        columns["motif"] = np.asarray(motif, np.int64)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*(column.tolist() for column in columns.values()), strict=True))
    return text.getvalue()


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _layout(lines: list[str]) -> tuple[str, int, list[str]]:
    """The separator, the index of the first line of notes, and the headings above it, if any."""
    filled = (at for at, line in enumerate(lines) if line.strip(_SEPARATORS + ' "\n'))
    readings = [
        (separator, at + 1, next(iter(_split([lines[at][:_LONGEST_LINE]], separator))))
        for at in islice(filled, _TITLE_LINES)
        for separator in _SEPARATORS
    ]
    for index, (separator, after, row) in enumerate(readings):
        if {"onset", "pitch"} <= match_headings(row[:MAX_COLUMNS]).keys():
            return separator, after, row
        cells = [cell for cell in row if cell.strip()]
        if len(cells) > 1 and all(map(_NUMBER.fullmatch, cells[:2])):
            if index >= len(_SEPARATORS):
                above = readings[index - len(_SEPARATORS)]
                # Cells over every column are a header that we cannot use, not a title.
                if sum(map(bool, above[2])) >= len(cells) or match_headings(above[2]):
                    return above
            return separator, after - 1, []
    opening = max(readings[: len(_SEPARATORS)], key=lambda each: len(each[2]), default=None)
    if opening and match_headings(opening[2]):
        return opening
    raise InputError(
        "it is not a note table: it has neither a header with onset and pitch, nor rows of numbers"
    )


def _with_decimal_points(columns: Columns) -> Columns:
    """Turn decimal commas into points, unless the commas might group thousands."""
    numeric = {name: cells for name, cells in columns.cells.items() if name not in _TEXT_COLUMNS}
    if not any("," in "".join(cells) for cells in numeric.values()):
        return columns
    marked = [
        (row, cell)
        for cells in numeric.values()
        for row, cell in enumerate(cells)
        if ("," in cell or "." in cell) and _NUMBER.fullmatch(cell)
    ]
    unclear = [(row, cell) for row, cell in marked if _GROUPED_THOUSANDS.fullmatch(cell)]
    both_marks = len({mark for _, cell in marked for mark in ",." if mark in cell}) > 1
    if unclear and (both_marks or len(unclear) == len(marked)):
        row, cell = unclear[0]
        raise columns.error(
            row,
            f"in {cell[:30]!r} a mark could part decimals or thousands; "
            "save the numbers with no thousands separator",
        )
    fixed = {name: [cell.replace(",", ".") for cell in cells] for name, cells in numeric.items()}
    return Columns({**columns.cells, **fixed}, columns.place)
