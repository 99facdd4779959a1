"""Bars from whichever of a note table's bar columns are there."""

import re
from fractions import Fraction
from statistics import mode

import numpy as np

from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.columns import Columns
from scoreio.metre import bars_from_signatures, fill_bars, signature_of

_SIGNATURE = re.compile(r"'?([1-9]\d{0,5}) */ *([1-9]\d{0,5})")
_BARS_AHEAD = 8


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


def bars_of_table(
    columns: Columns,
    onset: Ints,
    duration: Ints,
    since_barline: Ints | None,
    signatures: Ints | None,
    ticks_per_crotchet: int,
) -> Bars | None:
    """The bars that the table states, or None if it says too little."""
    order = np.argsort(onset, kind="stable")
    onset, duration = onset[order], duration[order]
    signatures = None if signatures is None else signatures[order]
    number = columns.whole_numbers("measure")[order] if "measure" in columns else None
    if since_barline is not None:
        first, start = _stated_downbeats(onset, since_barline[order])
    elif number is not None and (found := _downbeats_from_numbers(onset, number)):
        first, start = found
    elif signatures is not None:
        changes = np.flatnonzero(np.diff(signatures, axis=0).any(axis=1) & (np.diff(onset) > 0)) + 1
        stated = [(0, *signatures[0])] + [(onset[at], *signatures[at]) for at in changes]
        rising = [each for each in stated if each is stated[0] or each[0] > 0]
        return bars_from_signatures(rising, onset, duration, ticks_per_crotchet)
    else:
        return None

    last_onset = onset[np.append(first[1:], len(onset)) - 1]
    numbers = None if number is None else number[first]
    if signatures is not None:
        signatures = signatures[first]
    elif len(start) > 1:
        signatures = _signatures_from_gaps(start, numbers, ticks_per_crotchet)
    else:
        return None
    length = np.maximum(4 * ticks_per_crotchet * signatures[:, 0] // signatures[:, 1], 1)
    gap = np.append(np.diff(start), last_onset[-1] - start[-1] + ticks_per_crotchet)
    overfull = last_onset - start >= length
    if numbers is not None:
        overfull[:-1] |= np.diff(numbers) == 1
    length = np.where(overfull, gap, length)
    if numbers is None:
        numbers = np.cumsum(
            np.append(2 * (onset[0] - start[0]) < length[0], -(-gap // length)[:-1])
        )
    return fill_bars(Bars(start, length, numbers, *signatures.T), onset, duration)


def _stated_downbeats(onset: Ints, since_barline: Ints) -> tuple[Ints, Ints]:
    """The first note and the downbeat of each bar that has a note."""
    distinct = np.flatnonzero(np.diff(onset, prepend=onset[0] - 1))
    downbeat = (onset - np.maximum(since_barline, 0))[distinct]
    changes = np.diff(downbeat, prepend=downbeat[0] - 1) != 0
    first, start = distinct[changes], downbeat[changes]
    # An upbeat in mid-piece cannot be counted as a full bar: it would take notes from the last.
    intrudes = (first > 0) & (start <= onset[first - 1])
    return first, np.where(intrudes, onset[first], start)


def _downbeats_from_numbers(onset: Ints, number: Ints) -> tuple[Ints, Ints] | None:
    """As `_stated_downbeats`, from bar numbers alone, which may jump back at a repeat.

    A barline lies after the last note of one number and no later than the first of the next. It
    goes where the bars around it lead one to expect it, if that is in the gap.
    """
    distinct = np.flatnonzero(np.diff(onset, prepend=onset[0] - 1))
    first = distinct[np.diff(number[distinct], prepend=number[0] - 1) != 0]
    if len(first) < 3:
        return None
    latest, earliest = onset[first].tolist(), (onset[first - 1] + 1).tolist()
    gaps = np.diff(latest).tolist()
    lengths = [mode(gaps[max(at, 1) - 1 : at + _BARS_AHEAD][::-1]) for at in range(len(first))]

    opening = latest[1 : _BARS_AHEAD + 1]
    phase = mode(tick % lengths[0] for tick in opening)
    kept, starts = [0], [latest[0] - (latest[0] - phase) % lengths[0]]
    for at in range(1, len(first)):
        length = lengths[at - 1]
        expected = latest[at] - (latest[at] - starts[-1]) % length
        if expected >= earliest[at]:
            starts.append(expected)
        elif at + 1 < len(first) and earliest[at + 1] <= expected + length <= latest[at + 1]:
            continue  # the upbeat of a repeat, which completes the bar before
        else:
            starts.append(latest[at])
        kept.append(at)
    return first[kept], np.array(starts)


def _signatures_from_gaps(start: Ints, numbers: Ints | None, ticks_per_crotchet: int) -> Ints:
    gap = np.diff(start)
    count = np.ones_like(gap) if numbers is None else np.maximum(np.diff(numbers), 1)
    usual = mode(gap.tolist())
    length = np.where(gap % count, gap, gap // count)
    length = np.where((gap % usual == 0) & ((numbers is None) | (count > 1)), usual, length)
    lengths, which = np.unique(np.append(length, length[-1]), return_inverse=True)
    return np.array([signature_of(Fraction(int(each), ticks_per_crotchet)) for each in lengths])[
        which
    ]
