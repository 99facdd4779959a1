"""Where an occurrence starts and ends: trimming and extending it."""

from typing import Literal

import numpy as np

from motivic.editing.draft import DraftMotif, Notes
from rpd.melody.comparison import compare
from scoreio.arrays import Ints
from scoreio.score import Score
from scoreio.voices import voice_lines

End = Literal["start", "end"]

# In crotchets. After a longer rest, a melody is taken to go on in another voice of its staff.
_LONGEST_REST = 4


def neighbours(score: Score) -> dict[End, Ints]:
    """For each row, the note before it in its melody and the note after it, or -1."""
    lines = voice_lines(score)
    is_link = lines.line[1:] == lines.line[:-1]
    earlier, later = lines.row[:-1][is_link], lines.row[1:][is_link]
    rest = score.onset[later] - score.onset[earlier] - score.duration[earlier]
    is_near = (rest <= _LONGEST_REST * score.ticks_per_crotchet) & (earlier < later)
    found: dict[End, Ints] = {}
    ends: tuple[tuple[End, Ints, Ints], ...] = ("start", later, earlier), ("end", earlier, later)
    for end, rows, beside in ends:
        found[end] = _nearest_on_staff(score, end)
        found[end][rows[is_near]] = beside[is_near]
        # Where parts meet in a unison, the melody stays on its own staff.
        is_own = is_near & (score.staff[rows] == score.staff[beside])
        found[end][rows[is_own]] = beside[is_own]
    return found


def _nearest_on_staff(score: Score, end: End) -> Ints:
    """The nearest pitch in the chord before or after each note, on its staff."""
    nearest = np.full(len(score), -1)
    for staff in np.unique(score.staff):
        rows = np.flatnonzero(score.staff == staff)
        chord = np.unique(score.onset[rows], return_inverse=True)[1]
        keys = chord * 512 + score.pitch[rows]
        wanted = keys + (512 if end == "end" else -512)
        above = np.searchsorted(keys, wanted).clip(max=len(rows) - 1)
        below = (above - 1).clip(0)
        best = np.where(wanted - keys[below] < np.abs(keys[above] - wanted), below, above)
        nearest[rows] = np.where(np.abs(keys[best] - wanted) < 128, rows[best], -1)
    return nearest


def trimmed(score: Score, notes: Notes, end: End) -> Notes:
    """Without the note or chord at one end."""
    onset = score.onset[notes[0 if end == "start" else -1]]
    return tuple(row for row in notes if score.onset[row] != onset)


def extended(score: Score, notes: Notes, end: End, beside: dict[End, Ints]) -> Notes:
    """With the next note of its top line, if there is one."""
    outer = max(set(notes) - set(trimmed(score, notes, end)))
    return tuple(sorted({*notes, int(beside[end][outer])} - {-1}))


def like_prototype(motif: DraftMotif, beside: dict[End, Ints]) -> dict[Notes, Notes]:
    """The occurrences that change if their ends are moved as the prototype's were."""
    score, others = motif.score, [x for x in motif.occurrences if x != motif.prototype]
    if not motif.model or not others:
        return {}
    relations = compare(score, np.array(motif.model), [np.array(notes) for notes in others])
    was, now = score.onset[list(motif.model)], score.onset[list(motif.prototype)]
    changed = {}
    for notes, relation in zip(others, relations, strict=True):
        onset = score.onset[list(notes)]
        pairs = zip(onset, relation.partners, strict=True)
        in_model = {own: was[partner] for own, partner in pairs if partner is not None}
        if not (kept := [own for own, time in in_model.items() if time in now]):
            continue
        first = kept[0] if now[0] > was[0] else onset[0]
        last = kept[-1] if now[-1] < was[-1] else onset[-1]
        new = tuple(row for row in notes if first <= score.onset[row] <= last)
        # Other notes may stand for the model's outer ones. A fragment that lacks them gains none.
        gains: dict[End, tuple[int, int, int]] = {
            "start": (sum(now < was[0]), sum(onset < kept[0]), sum(was < in_model[kept[0]])),
            "end": (sum(now > was[-1]), sum(onset > kept[-1]), sum(was > in_model[kept[-1]])),
        }
        for end, (gain, outer, outer_in_model) in gains.items():
            for _ in range(gain + outer_in_model - outer if outer >= outer_in_model else 0):
                new = extended(score, new, end, beside)
        if new != notes and len(new) > 1:
            changed[notes] = new
    return changed
