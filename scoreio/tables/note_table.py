"""Scores from tables of notes: arrays, structured arrays, dicts of columns and data frames."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scoreio.arrays import Ints
from scoreio.build import make_score, noting, voice_ranks
from scoreio.errors import InputError, check_limit, located
from scoreio.files import plain_text
from scoreio.notation.sheet import ZERO, SheetNote
from scoreio.notation.ties import UNSTOPPED, merge_ties
from scoreio.score import NO_VOICE, Score
from scoreio.spelling import LETTERS, MIDDLE_C, complete_morphetic, natural_pitch
from scoreio.tables.bars import bars_of_table, signatures_of_table
from scoreio.tables.columns import Columns, name_columns, with_doublings
from scoreio.tables.times import TableTimes, times_of_table

MAX_NOTES = 1_000_000
MAX_ESTIMATED_NOTES = 300_000  # so that a method's refusal does not wait on long estimates
MAX_STAVES = 1000

_LEAST_VELOCITY = 16
# In a tie column.
_STARTS = ("start", "continue", "1", "0")
_ENDS = ("continue", "stop", "0", "-1")
_NO_DURATION = "A note of no duration was left out"


def score_from_table(table: Any, name: str = "the table") -> Score:
    """Make a Score from notes in memory, with times in crotchets.

    ``table`` is a data frame, a dict of columns, a list of dicts or a structured array, with
    columns named as in a note CSV; or rows of (onset, pitch, duration, staff), of which the last
    two are optional; or JKU-PDD's rows of (onset, pitch, morphetic pitch, duration, staff).
    """
    with located(name):
        return score_from_columns(Columns(_cells_of(table)), title=name)


def _cells_of(table: Any) -> dict[str, Any]:
    if isinstance(table, Sequence) and table and all(isinstance(row, Mapping) for row in table):
        table = {heading: [row.get(heading) for row in table] for heading in table[0]}
    if isinstance(table, Mapping):
        headings = list(table)
    elif isinstance(table, np.ndarray):
        headings = list(table.dtype.names or ())
    else:
        headings = [name for name in getattr(table, "columns", ()) if isinstance(name, str)]
    try:
        columns = [np.asarray(table[each]) for each in headings] or list(np.asarray(table).T)
    except (ValueError, TypeError) as error:
        raise InputError("it is not a table with one row for each note") from error
    if not headings and any(getattr(column, "ndim", 0) != 1 for column in columns):
        raise InputError("it is not a table with one row for each note")
    cells = name_columns(headings, columns) if headings else name_by_order(columns)
    if {np.shape(column) for column in cells.values()} != {(np.size(cells["onset"]),)}:
        raise InputError("its columns must be flat lists of one length")
    return cells


def name_by_order(columns: Sequence[Any]) -> dict[str, Any]:
    """Name the columns of a table without headings, which is in our order or in JKU-PDD's."""
    if not columns or not len(columns[0]):
        raise InputError("there are no notes")
    if len(columns) < 2:
        raise InputError("a note table needs at least two columns, onset and pitch")
    order = ["onset", "pitch", "duration", "staff"]
    if len(columns) > 4:
        order.insert(2, "morphetic_pitch")
    try:
        second, third, *fourth = (np.array(column[:200], np.float64) for column in columns[1:4])
    except (ValueError, TypeError, OverflowError):  # too few columns, or cells to refuse later
        return dict(zip(order, columns, strict=False))
    steps = np.nan_to_num(third).clip(-200, 200).astype(np.int64)
    if np.median(np.abs(natural_pitch(steps) - second)) <= 2:
        order = ["onset", "pitch", "morphetic_pitch", "duration", "staff"]
    elif np.median(third) > 2 * np.median(second):
        raise InputError(
            "its second column does not look like pitch; name the columns (onset, pitch, duration)"
        )
    elif len(columns) == 4 and fourth[0].min() >= _LEAST_VELOCITY:
        order.remove("staff")
    return dict(zip(order, columns, strict=False))


def score_from_columns(columns: Columns, source: Path | None = None, title: str = "") -> Score:
    """Make a Score from named columns, estimating what they leave out."""
    columns = with_doublings(columns)
    check_note_count(len(columns.cells["onset"]), source or title)
    pitch = columns.whole_numbers("pitch", 0, 127)
    staff, staff_names = _staves(columns)
    signatures = signatures_of_table(columns)
    staff_or_zero = 0 * pitch if staff is None else staff
    times = times_of_table(columns, signatures, staff_or_zero)
    assumed = {**times.assumed, _NO_DURATION: times.onset[times.duration == 0]}
    if "tie" in columns:
        duration, assumed[UNSTOPPED] = _tied_durations(columns, times, pitch, staff_or_zero)
        times = times._replace(duration=duration)
    bars = bars_of_table(columns, times, signatures)
    if bars is None or staff is None:
        way_out = "split the piece, or add staff and time_signature columns"
        check_limit(len(pitch), MAX_ESTIMATED_NOTES, "notes without bars or staves", way_out)
    estimated = times.estimated
    morphetic = _morphetic(columns)
    if morphetic is not None and np.isnan(morphetic).any():
        order = np.lexsort((pitch, times.onset))
        morphetic[order] = complete_morphetic(pitch[order], morphetic[order])
        estimated |= {"spelling"}
    score = make_score(
        times.onset,
        times.duration,
        pitch,
        times.ticks_per_crotchet,
        morphetic=morphetic,
        staff=staff,
        voice=None if staff is None else _voices(columns, staff),
        bars=bars,
        staff_names=staff_names,
        estimated=estimated,
        title=title,
        source=source,
    )
    return noting(score, assumed)


def check_note_count(count: int, name: object) -> None:
    """Refuse a piece with no notes, or too many."""
    with located(name):
        if not count:
            raise InputError("there are no notes")
        check_limit(count, MAX_NOTES, "notes")


def _tied_durations(
    columns: Columns, times: TableTimes, pitch: Ints, staff: Ints
) -> tuple[Ints, Ints]:
    """Join a row for each notehead, as in music21's tables. Also gives the onsets of open ties."""
    labels, which = columns.labels("tie")
    marks = [label.lower().removesuffix(".0") for label in labels]
    if not {"stop", "-1"} & set(marks):  # 0 and 1 alone do not say which end is which
        return times.duration, times.onset[:0]
    starts, ends = (np.array([mark in kind for mark in marks])[which] for kind in (_STARTS, _ENDS))
    ties = zip(pitch, staff, starts, ends, strict=True)
    notes = [SheetNote(ZERO, ZERO, key, key, own, 0, "", *tie) for key, own, *tie in ties]
    merged = merge_ties(notes, times.onset, times.duration, times.ticks_per_crotchet)
    return merged.duration, times.onset[merged.unstopped]


def _morphetic(columns: Columns) -> np.ndarray | None:
    """With NaN for the notes that lack one."""
    if "morphetic_pitch" in columns:
        morphetic = columns.numbers("morphetic_pitch", blanks=True).astype(np.float64)
        columns.check_whole("morphetic_pitch", morphetic, 0, 255)
        return morphetic
    if "step" in columns and "octave" in columns:
        letters, which = columns.labels("step")
        steps = {letter: step for step, letter in enumerate(LETTERS)}
        step = np.array([steps.get(letter.upper(), np.nan) for letter in letters], np.float64)
        return MIDDLE_C + 7 * (columns.whole_numbers("octave", -2, 10) - 4) + step[which]
    return None


def _staves(columns: Columns) -> tuple[Ints | None, tuple[str, ...]]:
    """Staves counted from 0, however the table numbers or names them, and their parts."""
    numbered = "staff" in columns and columns.is_numeric("staff")
    naming = "staff" if "staff" in columns and not numbered else "part"
    staff = columns.whole_numbers("staff", 0, MAX_STAVES) if numbered else None
    if staff is not None:
        staff -= staff.min()
    if naming not in columns:
        return staff, ()
    names, part = columns.labels(naming)
    names = [plain_text(name) for name in names]
    check_limit(len(names), MAX_STAVES, "parts", f"remove the {naming} column")
    if staff is None:
        return part, tuple(names)
    pairs, which = np.unique(staff * len(names) + part, return_inverse=True)
    if len(pairs) > len(np.unique(staff)):  # each part counts its own staves
        pairs, which = np.unique(part * (MAX_STAVES + 1) + staff, return_inverse=True)
        return which, tuple(names[pair // (MAX_STAVES + 1)] for pair in pairs)
    name_of = {pair // len(names): names[pair % len(names)] for pair in pairs}
    return staff, tuple(name_of.get(each, "") for each in range(staff.max() + 1))


def _voices(columns: Columns, staff: Ints) -> Ints | None:
    """Voices counted from 0 within each staff."""
    if "voice" not in columns or not columns.is_numeric("voice"):
        return None
    voice = np.nan_to_num(columns.numbers("voice", blanks=True), nan=NO_VOICE)
    columns.check_whole("voice", voice, NO_VOICE, MAX_STAVES)
    given = voice != NO_VOICE
    voice[given] = voice_ranks(staff[given], voice[given])
    return voice.astype(np.int64)
