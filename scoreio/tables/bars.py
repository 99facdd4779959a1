"""Bars from whichever of a note table's bar columns are there."""

import re
from fractions import Fraction
from statistics import mode

import numpy as np

from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.errors import InputError
from scoreio.estimators.metre import bars_from_signatures, fill_bars, number_bars, signature_of
from scoreio.tables.columns import Columns
from scoreio.tables.times import TableTimes

_SIGNATURE = re.compile(r"'?([1-9]\d{0,5}) */ *([1-9]\d{0,5})")
_BARS_AHEAD = 8
_BARS_PER_REPEAT = 8


def signatures_of_table(columns: Columns) -> Ints | None:
    """A (numerator, denominator) for each note, if the table has time signatures."""
    if "time_signature" in columns:
        texts, which = columns.labels("time_signature")
        signatures = []
        for index, text in enumerate(texts):
            if not (match := _SIGNATURE.fullmatch(text)):
                raise columns.error(
                    (which == index).argmax(),
                    f"time_signature {text[:30]!r} is not like 3/4; "
                    "if a spreadsheet made it a date, format that column as text",
                )
            signatures.append(match.groups())
        return np.array(signatures).astype(np.int64)[which]
    if "ts_beats" in columns and "ts_beat_type" in columns:
        parts = [columns.whole_numbers(name, 1, 999) for name in ("ts_beats", "ts_beat_type")]
        return np.column_stack(parts)
    return None


def bars_of_table(columns: Columns, table: TableTimes, signatures: Ints | None) -> Bars | None:
    """The bars that the table states, or None if it says too little."""
    onset, duration, since_barline, ticks_per_crotchet, *_ = table
    order = np.argsort(onset, kind="stable")
    order = order[np.diff(onset[order], prepend=onset.min() - 1) > 0]
    times = onset[order]
    number = _bar_numbers(columns, onset)[order] if "measure" in columns else None
    if since_barline is not None:
        first, start = _stated_downbeats(times, since_barline[order])
        if since_barline.min() == ticks_per_crotchet and (start == times[first]).any():
            raise InputError("beat_in_measure must count crotchets from 0, not 1")
    elif number is not None and _counts_bars(number):
        first, start = _downbeats_from_numbers(times, number)
    elif signatures is not None:
        changes = _signature_changes(times, signatures[order])
        return bars_from_signatures(changes, onset, duration, ticks_per_crotchet)
    else:
        return None

    numbers = None if number is None else number[first]
    if signatures is not None:
        signatures = signatures[order[first]]
    elif len(start) > 1:
        signatures = _signatures_from_gaps(start, numbers, ticks_per_crotchet)
    else:
        return None
    stated = _bars_with_notes(times, start, numbers, signatures, ticks_per_crotchet)
    return fill_bars(stated, onset, duration)


def _bar_numbers(columns: Columns, onset: Ints) -> Ints:
    number = columns.whole_numbers("measure")
    order = np.lexsort((number, onset))
    is_new_onset = np.diff(onset[order]) > 0
    in_another_bar = ~is_new_onset & (np.diff(number[order]) > 0)
    if in_another_bar.sum() > is_new_onset.sum():
        raise InputError(
            "its onsets start again in each bar; count them from the start of the piece"
        )
    return number


def _bars_with_notes(
    times: Ints, start: Ints, numbers: Ints | None, signatures: Ints, ticks_per_crotchet: int
) -> Bars:
    """A bar has its signature's length, unless its notes or the next bar's number say more."""
    length = np.maximum(4 * ticks_per_crotchet * signatures[:, 0] // signatures[:, 1], 1)
    gap = np.diff(start, append=times[-1] + ticks_per_crotchet)
    overfull = times[np.searchsorted(times, start + gap) - 1] - start >= length
    if numbers is not None:
        overfull[:-1] |= np.diff(numbers) == 1
    length = np.where(overfull, gap, length)
    if numbers is None:
        numbers = number_bars(start, length, times[0])
    return Bars(start, length, numbers, *signatures.T)


def _signature_changes(times: Ints, signatures: Ints) -> list[tuple[int, int, int]]:
    """Time 0 is taken for a downbeat, as is the first note under each new signature."""
    changes = np.flatnonzero(np.diff(signatures, axis=0).any(axis=1) & (times[1:] > 0)) + 1
    return [(0, *signatures[0]), *((times[at], *signatures[at]) for at in changes)]


def _stated_downbeats(times: Ints, since_barline: Ints) -> tuple[Ints, Ints]:
    """For each bar that has a note, the index of its first onset, and its downbeat."""
    downbeat = times - np.maximum(since_barline, 0)
    first = np.flatnonzero(np.diff(downbeat, prepend=downbeat[0] - 1))
    # An upbeat in mid-piece cannot be counted as a full bar: it would take notes from the last.
    intrudes = (first > 0) & (downbeat[first] <= times[first - 1])
    return first, np.where(intrudes, times[first], downbeat[first])


def _counts_bars(number: Ints) -> bool:
    """Whether there are three bars or more, and they go back no more often than repeats would."""
    steps = np.diff(number)
    repeats = int((steps < 0).sum())
    return 2 + _BARS_PER_REPEAT * max(repeats - 1, 0) <= int(np.count_nonzero(steps))


def _downbeats_from_numbers(times: Ints, number: Ints) -> tuple[Ints, Ints]:
    """As `_stated_downbeats`, from bar numbers alone, which may jump back at a repeat.

    A barline lies after the last note of one number and no later than the first of the next.
    Regular bars are kept up unless the barlines ahead agree far better with a fresh start, which
    passes over misnumbered notes and the upbeat of a repeat.
    """
    first = np.flatnonzero(np.diff(number, prepend=number[0] - 1))
    latest, room = times[first].tolist(), (times[first] - times[first - 1]).tolist()
    gap, bars_on = np.diff(latest), np.maximum(np.diff(number[first]), 1)
    gaps = np.where(gap % bars_on, gap, gap // bars_on).tolist()

    def usual_length(bar: int) -> int:
        return mode(reversed(gaps[max(bar - 1, 0) : bar + _BARS_AHEAD]))

    def agreeing(bar: int, downbeat: int, length: int) -> list[bool]:
        ahead = range(bar, min(bar + _BARS_AHEAD, len(first)))
        return [(latest[each] - downbeat) % length < room[each] for each in ahead]

    length = usual_length(0)
    phase = mode(tick % length for tick in latest[1 : _BARS_AHEAD + 1])
    kept, starts = [0], [latest[0] - (latest[0] - phase) % length]
    for bar in range(1, len(first)):
        length = usual_length(bar - 1)
        start = latest[bar] - (latest[bar] - starts[-1]) % length
        old, new = (agreeing(bar, downbeat, length) for downbeat in (start, latest[bar]))
        if not old[0] and (sum(new) - sum(old) >= _BARS_AHEAD / 2 or not any(old)):
            start = latest[bar]
        if start > starts[-1]:
            kept.append(bar)
            starts.append(start)
    return first[kept], np.array(starts)


def _signatures_from_gaps(start: Ints, numbers: Ints | None, ticks_per_crotchet: int) -> Ints:
    """A gap of several usual bars is taken for empty bars, unless the numbers say it is one."""
    gap = np.diff(start)
    usual = mode(gap.tolist())
    is_one_bar = False if numbers is None else np.diff(numbers) == 1
    length = np.where((gap % usual > 0) | is_one_bar, gap, usual)
    lengths, which = np.unique(np.append(length, length[-1]), return_inverse=True)
    signatures = [signature_of(Fraction(each, ticks_per_crotchet)) for each in lengths.tolist()]
    return np.array(signatures)[which]
