"""Each note's context, and the matching of one context to another."""

from typing import NamedTuple

import numpy as np

from scoreio.arrays import Ints, Rows
from scoreio.kernels.jit import inner, kernel
from scoreio.score import Score


class Rules(NamedTuple):
    """The settings in ticks, with the similarity threshold as a fraction."""

    window: int
    max_gap: int
    min_distance: int
    onset_tolerance: int
    pitch_tolerance: int
    min_notes: int
    numerator: int
    denominator: int


class Notes(NamedTuple):
    """The notes staff by staff, so that the context of note i is i + 1 up to ``context_end[i]``.

    ``row`` and ``at_row`` convert to and from the Score's rows. ``first_partner`` is the first row
    that is late enough to be matched with a note. Bit k of ``in_view[i]`` says that no note lies
    between notes i and i + k.
    """

    onset: Ints
    pitch: Ints
    context_end: Ints
    first_partner: Ints
    row: Ints
    at_row: Ints
    row_pitch: Ints
    in_view: Ints


def arrange(score: Score, rules: Rules) -> Notes:
    row = np.argsort(score.staff, kind="stable")
    index = np.arange(len(row))
    row_onset = score.onset - score.onset[0]
    onset, staff = row_onset[row], score.staff[row]

    staff_order = staff * (len(row) + 1)
    first_row_outside = np.searchsorted(row_onset, onset + rules.window)
    window_end = np.searchsorted(staff_order + row, staff_order + first_row_outside)
    before_gap = np.append(np.flatnonzero(np.diff(onset) > rules.max_gap), len(row))
    next_gap = before_gap[np.searchsorted(before_gap, index + 1)]
    context_end = np.maximum(np.where(next_gap + 1 < window_end, next_gap, window_end), index + 1)

    first_partner = np.maximum(np.searchsorted(row_onset, onset + rules.min_distance), row + 1)
    by_row = row, row.argsort(), score.pitch.copy()
    notes = Notes(onset, score.pitch[row], context_end, first_partner, *by_row, np.zeros_like(row))
    _fill_in_view(notes, rules)
    return notes


@kernel
def _fill_in_view(notes: Notes, rules: Rules) -> None:
    for note in range(len(notes.row)):
        for later in range(note + 1, min(note + 64, len(notes.row))):
            gap = notes.onset[later] - notes.onset[note]
            if notes.row[later] < notes.row[note] or gap > rules.max_gap:
                break
            notes.in_view[note] |= (not _search_between(notes, note, later)) << (later - note)


@inner
def is_start(notes: Notes, rules: Rules, note: int) -> bool:
    return notes.context_end[note] - note >= rules.min_notes


@inner
def lies_between(notes: Notes, earlier: int, later: int) -> bool:
    """Whether a note of any staff comes, in order and in pitch, between two with no long gap."""
    if later - earlier < 64:
        return not notes.in_view[earlier] >> (later - earlier) & 1
    return _search_between(notes, earlier, later)


@inner
def _search_between(notes: Notes, earlier: int, later: int) -> bool:
    low = min(notes.pitch[earlier], notes.pitch[later])
    high = max(notes.pitch[earlier], notes.pitch[later])
    row = notes.row[earlier] + 1
    while not low <= notes.row_pitch[row] <= high:
        row += 1
    return row < notes.row[later]


@inner
def fitting_intervals(rules: Rules, interval: int) -> tuple[int, int]:
    """The least and greatest interval within the tolerance that do not go the opposite way."""
    low, high = interval - rules.pitch_tolerance, interval + rules.pitch_tolerance
    return max(low, 0) if interval > 0 else low, min(high, 0) if interval < 0 else high


@inner
def match(notes: Notes, rules: Rules, a: int, b: int, rows: Rows) -> tuple[int, int]:
    """List in ``rows`` the notes from start ``a`` that resemble those from start ``b``.

    Returns their number, which is 0 if the match fails, and the steps that it took.
    """
    onset, pitch, end = notes.onset, notes.pitch, notes.context_end[a]
    rows[0] = notes.row[a]
    size, steps, last, earliest = 1, 1, a, a + 1
    ends_in_chord = False
    for y in range(b + 1, notes.context_end[b]):
        due = onset[a] + onset[y] - onset[b]
        while earliest < end and onset[earliest] < due - rules.onset_tolerance:
            earliest += 1
        if earliest == end:
            break
        if size < rules.min_notes and onset[earliest] - onset[last] > rules.max_gap:
            break
        interval = pitch[y] - pitch[b]
        low, high = fitting_intervals(rules, interval)
        best, least_error, x = -1, rules.pitch_tolerance + 1, earliest
        while x < end and onset[x] <= due + rules.onset_tolerance:
            error = abs(pitch[x] - pitch[a] - interval)
            if error < least_error and low <= pitch[x] - pitch[a] <= high:
                best, least_error = x, error
            x += 1
        steps += 1 + x - earliest
        if best < 0:
            continue
        if onset[best] - onset[last] > rules.max_gap:
            # The method drops the note before a gap too.
            size, ends_in_chord = size - 1, False
            break
        if ends_in_chord or lies_between(notes, last, best):
            break
        ends_in_chord = onset[best] == onset[last]
        rows[size] = notes.row[best]
        size, last, earliest = size + 1, best, best + 1
    return 0 if ends_in_chord or size < rules.min_notes else size, steps
