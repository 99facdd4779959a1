"""The comparison of passages with a prototype, from their alignment to a `Relation`."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from rpd.melody.changes import Pairing, Partners, TopLine
from rpd.melody.closeness import BEST_VARIED, Transform, alignments
from rpd.melody.relation import Change, Kind, Relation
from scoreio.arrays import Mask, offsets_of
from scoreio.score import Score


class _NoteLists(NamedTuple):
    """All the notes of a passage, as plain lists."""

    onset: list[int]
    pitch: list[int]
    step: list[int]
    is_top: list[bool]

    @classmethod
    def of(cls, score: Score, rows: np.ndarray, is_top: Mask) -> "_NoteLists":
        columns = score.onset[rows], score.pitch[rows], score.morphetic[rows], is_top
        return cls(*(column.tolist() for column in columns))

    def melody(self, notes: list[int], stretch: int, direction: int) -> TopLine:
        return TopLine(
            [self.onset[note] * stretch for note in notes],
            [self.pitch[note] * direction for note in notes],
            [self.step[note] * direction for note in notes],
        )


def compare(
    score: Score,
    prototype: np.ndarray,
    passages: Sequence[np.ndarray],
    *,
    source: Score | None = None,
    timed: bool = True,
) -> list[Relation]:
    """How each passage stands to the prototype. All are rising rows of the score.

    The prototype is in ``source``, if that is another score. Unless it is ``timed``, any rhythm is
    as good as its own.
    """
    if not len(passages):
        return []
    source = source or score
    rows, offsets = np.concatenate(passages), offsets_of([len(each) for each in passages])
    found = alignments(score, prototype, rows, offsets, source, timed)
    model = _NoteLists.of(source, prototype, found.is_top_of_prototype)
    columns = (
        *_NoteLists.of(score, rows, found.is_top),
        found.partner.tolist(),
        found.level.tolist(),
    )
    crotchets = Fraction(int(source.ticks_per_crotchet), int(score.ticks_per_crotchet))
    relations = []
    for closeness, fields, (start, stop) in zip(
        found.closeness.tolist(), found.reading.tolist(), pairwise(offsets.tolist()), strict=True
    ):
        *copy, partner, level = (column[start:stop] for column in columns)
        reading = Transform(*fields) if timed else Transform(fields[0], 0, 0)
        speed = crotchets * reading.new_ticks / reading.old_ticks if timed else Fraction(1)
        relations.append(
            _relation(model, _NoteLists(*copy), partner, level, reading, closeness, speed)
        )
    return relations


def _relation(
    model: _NoteLists,
    copy: _NoteLists,
    partner: list[int],
    level: list[int],
    reading: Transform,
    closeness: float,
    speed: Fraction,
) -> Relation:
    is_strict = closeness > BEST_VARIED
    old_top, top = (
        [*range(len(each.onset))] if is_strict else [*compress(range(len(each.onset)), each.is_top)]
        for each in (model, copy)
    )
    place = {note: at for at, note in enumerate(old_top)}
    pairing = Pairing(
        model.melody(old_top, reading.new_ticks, reading.direction),
        copy.melody(top, reading.old_ticks, 1),
        [Partners(place[partner[n]], at, level[n]) for at, n in enumerate(top) if partner[n] >= 0],
        inverted=reading.direction < 0,
    )
    changes = () if is_strict else pairing.changes()
    lower = len(model.onset) - len(old_top) + len(copy.onset) - len(top)
    same_lower = {n for n, old in enumerate(partner) if old >= 0 and not copy.is_top[n]}
    if changes and changes[0].kind in (Kind.SAME_CONTOUR, Kind.VARIED):
        speed = Fraction(1)
    elif lower > 2 * len(same_lower):
        changes += (Change(Kind.LOWER_NOTES),)
    partners = {note: partner[note] for note in same_lower}
    partners |= {top[match.new]: old_top[match.old] for match in pairing.matches}
    same = same_lower | {top[note] for note in pairing.unchanged()}
    return Relation(
        closeness,
        pairing.inverted,
        speed,
        pairing.transposition(),
        changes,
        tuple(map(partners.get, range(len(partner)))),
        tuple(note for note in range(len(partner)) if note not in same),
    )
