"""Occurrences as they are drawn: their written notes, their place, and how they vary."""

from dataclasses import dataclass

import numpy as np

from motivic.motifs import Motif, Occurrence
from scoreio.arrays import Ints, Mask, Rows, ranges
from scoreio.estimators.metre import bar_and_beat
from scoreio.score import Score
from scoreio.spelling import ordinal


@dataclass(frozen=True, eq=False)
class Statement:
    """``written``, ``differing`` and ``anchor``, which has the label, index ``Score.written``."""

    occurrence: Occurrence
    rows: Rows
    written: Ints
    differing: Ints
    anchor: int
    place: str
    is_prototype: bool

    @property
    def is_whole(self) -> bool:
        """Whether all of it lies in the chosen bars."""
        return len(self.rows) == len(self.occurrence.rows)


class StatementMaker:
    def __init__(self, score: Score, visible: Mask) -> None:
        self._score, self._visible = score, visible
        written = score.written
        self._first_written = np.searchsorted(written.row, np.arange(len(score) + 1))
        self._bar, self._beat = bar_and_beat(score, score.onset)
        self._part_names = _part_names(score.staff_names)
        self._passes = _passes(score)
        # Labels that start together on one staff share an anchor.
        moment = np.unique(score.onset, return_inverse=True)[1][written.row]
        _, first, group = np.unique(
            moment * len(score.staff_names) + written.staff, return_index=True, return_inverse=True
        )
        self._anchor = first[group]

    def statements(self, motif: Motif, most: int, most_notes: int) -> tuple[list[Statement], int]:
        """The visible occurrences in order of time, and how many more were past the limits."""
        visible = [each for each in motif.occurrences if self._visible[each.rows].any()]
        statements: list[Statement] = []
        notes = 0
        for occurrence in sorted(visible, key=lambda each: each.rows[0])[:most]:
            if notes > most_notes:
                break
            rows = occurrence.rows[self._visible[occurrence.rows]]
            notes += len(rows)
            written = self._written(rows)
            changed = set(occurrence.rows[list(occurrence.comparison.differing)].tolist())
            differing = written[[x in changed for x in self._score.written.row[written].tolist()]]
            anchor, is_prototype = self._anchor_of(written), occurrence is motif.prototype
            place = self._place(anchor)
            statements.append(
                Statement(occurrence, rows, written, differing, anchor, place, is_prototype)
            )
        return statements, len(visible) - len(statements)

    def _written(self, rows: Rows) -> Ints:
        """Of notes in unison, those on the staves that play most of the occurrence.

        So a doubling is coloured in both parts, and a chance meeting in one.
        """
        starts, stops = self._first_written[rows], self._first_written[rows + 1]
        written = ranges(starts, stops)
        if len(written) == len(rows):
            return written
        staff, row = self._score.written.staff[written], self._score.written.row[written]
        share = np.bincount(np.unique([row, staff], axis=1)[1])[staff]
        best = np.maximum.reduceat(share, np.flatnonzero(np.diff(row, prepend=-1)))
        return written[share == np.repeat(best, stops - starts)]

    def _anchor_of(self, written: Ints) -> int:
        onset = self._score.onset[self._score.written.row[written]]
        opening = written[onset == onset[0]]
        return int(self._anchor[opening[self._score.written.staff[opening].argmin()]])

    def _place(self, anchor: int) -> str:
        row, staff = self._score.written.row[anchor], self._score.written.staff[anchor]
        beat = round(self._beat[row], 2)
        part, time = self._part_names[staff], int(self._passes[anchor])
        return (
            f"bar {self._bar[row]}"
            + f" ({ordinal(time)} time)" * bool(time)
            + f", beat {beat:g}" * bool(beat != 1)
            + f", {part}" * bool(part)
        )


def _part_names(staff_names: tuple[str, ...]) -> list[str]:
    """What to call each staff in a place; nothing if the score is for one player."""
    if len(set(staff_names)) == 1 and len(staff_names) <= 2:
        return [""] * len(staff_names)
    return [
        f"{name} (staff {number})"
        if name and staff_names.count(name) > 1
        else name or f"staff {number}"
        for number, name in enumerate(staff_names, 1)
    ]


def _passes(score: Score) -> Ints:
    """For each written note that is played more than once, which time this is; otherwise 0."""
    ids = score.written.note_id
    if not score.notation:
        return np.zeros(len(ids), np.int64)
    _, head, counts = np.unique(ids, return_inverse=True, return_counts=True)
    passes = np.empty(len(ids), np.int64)
    passes[np.argsort(head, kind="stable")] = ranges(np.ones_like(counts), counts + 1)
    return passes * (counts[head] > 1)
