"""Merging tied notes."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoreio.arrays import Ints
from scoreio.notation.sheet import Note

# A broken chord may be tied across a gap, to the chord that holds it.
LONGEST_GAP_CROTCHETS = 4
_OPEN_TIES_OF_A_PITCH = 64


@dataclass(eq=False)
class _OpenTie:
    head: int
    last: Note
    onset: int
    end: int


def merge_ties(
    notes: Sequence[Note], onset: Ints, duration: Ints, ticks_per_crotchet: int
) -> tuple[Ints, dict[str, tuple[str, ...]]]:
    """New durations, 0 for a note that prolongs another; and the ids that prolong each id.

    A tie needs both its ends. A note that ends a tie which nothing starts (one from a grace note,
    or into a second-time bar) is struck.
    """
    merged = duration.copy()
    prolonging: dict[str, dict[str, None]] = defaultdict(dict)
    open_ties: dict[int, deque[_OpenTie]] = defaultdict(lambda: deque(maxlen=_OPEN_TIES_OF_A_PITCH))
    for index in np.argsort(onset, kind="stable").tolist():
        note, head = notes[index], index
        if not (note.starts_tie or note.ends_tie):
            continue
        start, end = int(onset[index]), int(onset[index] + duration[index])
        if note.ends_tie and (tie := _tie_into(note, start, open_ties, ticks_per_crotchet)):
            open_ties[tie.last.pitch].remove(tie)
            head = tie.head
            merged[head], merged[index] = max(merged[head], end - onset[head]), 0
            prolonging[notes[head].id][note.id] = None
            note = note._replace(pitch=tie.last.pitch)
        if note.starts_tie:
            open_ties[note.pitch].append(_OpenTie(head, note, start, end))
    return merged, {head: tuple(ids) for head, ids in prolonging.items()}


def _tie_into(
    note: Note, onset: int, open_ties: dict[int, deque[_OpenTie]], ticks_per_crotchet: int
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
