"""Merging tied notes."""

from collections import defaultdict, deque
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scoreio.arrays import Ints
from scoreio.notation.sheet import SheetNote

UNSTOPPED = "A tie with no end was taken to reach the next note of its pitch"

# A broken chord may be tied across a gap, to the chord that holds it.
LONGEST_GAP_CROTCHETS = 4
_OPEN_TIES_OF_A_PITCH = 64


@dataclass(eq=False)
class _OpenTie:
    index: int
    last: SheetNote
    onset: int
    end: int


class Merged(NamedTuple):
    """``duration`` is 0 for a note that prolongs another, and ``tied`` has the ids that prolong
    each id. ``unstopped`` lists the notes whose ties had to be given an end.
    """

    duration: Ints
    tied: dict[str, tuple[str, ...]]
    unstopped: list[int]


def merge_ties(
    notes: Sequence[SheetNote],
    onset: Ints,
    duration: Ints,
    ticks_per_crotchet: int,
    turning_points: Container[int] = (),
) -> Merged:
    """Join tied notes.

    A note that ends a tie which nothing starts (one from a grace note, or into a second-time bar)
    is struck. A tie that nothing ends reaches a note of its pitch that follows at once on its
    staff, except at ``turning_points``: ticks where it may lead back to the start of a repeat.
    """
    starts, ends = onset.tolist(), (onset + duration).tolist()
    order = np.argsort(onset, kind="stable").tolist()
    before: dict[int, int] = {}
    open_ties: dict[int, deque[_OpenTie]] = defaultdict(lambda: deque(maxlen=_OPEN_TIES_OF_A_PITCH))
    for index in order:
        note = notes[index]
        if note.ends_tie and (tie := _tie_into(note, starts[index], open_ties, ticks_per_crotchet)):
            open_ties[tie.last.pitch].remove(tie)
            before[index] = tie.index
            note = note._replace(pitch=tie.last.pitch)
        if note.starts_tie:
            open_ties[note.pitch].append(_OpenTie(index, note, starts[index], ends[index]))

    stopped = set(before.values())
    loose = [
        index
        for index in order
        if notes[index].starts_tie
        and index not in stopped
        and starts[index] < ends[index]
        and ends[index] not in turning_points
    ]
    guessed = _next_of_same_pitch(notes, starts, {index: ends[index] for index in loose}, before)
    before |= guessed

    merged = duration.copy()
    heads: dict[int, int] = {}
    prolonging: dict[str, dict[str, None]] = defaultdict(dict)
    for index in sorted(before, key=starts.__getitem__):
        head = heads[index] = heads.get(before[index], before[index])
        merged[head], merged[index] = max(merged[head], ends[index] - starts[head]), 0
        prolonging[notes[head].id][notes[index].id] = None
    tied = {head: tuple(ids) for head, ids in prolonging.items()}
    return Merged(merged, tied, sorted(guessed.values()))


def _next_of_same_pitch(
    notes: Sequence[SheetNote], starts: list[int], loose: dict[int, int], taken: Container[int]
) -> dict[int, int]:
    """Which note each of the ``loose`` ties reaches, by the tick of its end: {later: earlier}."""
    wanted = set(loose.values())
    struck: dict[tuple[int, int, int], dict[int, int]] = defaultdict(dict)
    for index, start in enumerate(starts if loose else ()):
        if start in wanted and index not in taken:
            struck[start, notes[index].staff, notes[index].pitch][notes[index].voice] = index
    before = {}
    for index, end in loose.items():
        note = notes[index]
        if voices := struck.get((end, note.staff, note.pitch)):
            before[voices.pop(note.voice if note.voice in voices else min(voices))] = index
    return before


def _tie_into(
    note: SheetNote, onset: int, open_ties: dict[int, deque[_OpenTie]], ticks_per_crotchet: int
) -> _OpenTie | None:
    reach = LONGEST_GAP_CROTCHETS * ticks_per_crotchet
    candidates = [
        tie
        for tie in open_ties[note.pitch]
        if tie.onset < onset
        and (tie.end == onset or (tie.last.staff == note.staff and onset - tie.end <= reach))
    ]
    # A tie carries its accidental over the barline, where files often leave it out.
    candidates = candidates or [
        tie
        for pitch in range(note.pitch - 2, note.pitch + 3)
        for tie in open_ties[pitch]
        if (tie.end, tie.last.staff, tie.last.morphetic) == (onset, note.staff, note.morphetic)
    ]
    return min(
        candidates,
        key=lambda tie: (
            abs(onset - tie.end),
            abs(tie.last.staff - note.staff),
            tie.last.voice != note.voice,
        ),
        default=None,
    )
