"""The last step: strict copies that the search passed over, or marked with the wrong ends."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from rpd.melody.closeness import BEST_VARIED, closeness
from rpd.melody.copies import TOGETHER, Holders, is_distinctive, leading, moves_of, strict_copies
from rpd.melody.found import Found
from scoreio.arrays import Mask, offsets_of
from scoreio.lines import Lines
from scoreio.score import Score

# Shorter figures turn up in accompaniments by chance.
_FEWEST_NOTES = 5


def with_inner_voices(voices: Lines, motifs: Sequence[Found], taken: Mask) -> list[Found]:
    """The motifs with their prototypes' strict copies in any voice, added at the end.

    A prototype that is not distinctive gains only its plain copies among notes that are neither
    ``taken`` nor in a better motif. So a motif is the same however many follow it.
    """
    taken, completed = taken.copy(), []
    for motif in motifs:
        taken[motif.rows] = True
        completed.append(_with_copies(voices, motif, taken))
        taken[completed[-1].rows] = True
    return completed


def _with_copies(voices: Lines, motif: Found, taken: Mask) -> Found:
    """A distinctive copy takes the place of a looser reading of the same statement."""
    score = voices.score
    # The part that leads the prototype's doublings is the one that users see, and so the model.
    found, prototype = leading(score, motif.occurrences, motif.prototype)
    melody = found[prototype]
    if len(melody) < _FEWEST_NOTES or not np.diff(score.onset[melody]).all():
        return motif
    is_plain = not is_distinctive(score.pitch[melody])
    known = {tuple(rows.tolist()) for rows in found}
    copies = [
        rows
        for rows in strict_copies(voices, melody, plain=is_plain)
        if not (taken[rows].any() if is_plain else tuple(rows.tolist()) in known)
    ]
    if not copies:
        return motif
    stays = np.ones(len(found), bool)
    if not is_plain and motif.level != "section":  # a section has more than its melody
        flat = np.concatenate(found), offsets_of([*map(len, found)])
        stays = closeness(score, melody, *flat) > BEST_VARIED
    # Of a copy's doublings, that in the part which the search followed leads, or else the highest.
    followed = np.bincount(np.concatenate(found), minlength=len(score)) > 0
    copies.sort(key=lambda rows: (-followed[rows].sum(), -score.pitch[rows].sum()))
    listed, added = _Statements(score, len(melody), compress(found, stays)), []
    for rows in copies:
        if rows not in listed and not (is_plain and listed.notes_in_one(rows)):
            listed.add(rows)
            added.append(rows)
    new = _Statements(score, len(melody), added)
    kept = [at for at, rows in enumerate(found) if stays[at] or rows not in new]
    occurrences = [*(found[at] for at in kept), *added]
    return motif._replace(occurrences=occurrences, prototype=kept.index(prototype))


class _Statements:
    """Statements of a melody of ``size`` notes."""

    def __init__(self, score: Score, size: int, passages: Iterable[np.ndarray]) -> None:
        self._score, self._size, self._count = score, size, 0
        self._notes, self._moves = Holders(), Holders()
        for rows in passages:
            self.add(rows)

    def add(self, rows: np.ndarray) -> None:
        self._notes.add(self._count, rows.tolist())
        self._moves.add(self._count, moves_of(self._score, rows))
        self._count += 1

    def notes_in_one(self, rows: np.ndarray) -> int:
        return self._notes.most_of(rows.tolist())[1]

    def __contains__(self, rows: np.ndarray) -> bool:
        """Whether the passage and a statement share most of the shorter one's notes, or double."""
        if 2 * self.notes_in_one(rows) > min(len(rows), self._size):
            return True
        moves = moves_of(self._score, rows)
        return self._moves.most_of(moves)[1] >= TOGETHER * min(len(moves), self._size - 1) > 0
