"""The comparison of passages with a prototype, from their alignment to a `Relation`."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from rpd.melody.changes import Pairing, Partners, TopLine
from rpd.melody.closeness import BEST_VARIED, Transform, alignments
from rpd.melody.relation import Change, Kind, Relation
from scoreio.arrays import offsets_of
from scoreio.score import Score


class _NoteLists(NamedTuple):
    """All the notes of a passage, as plain lists."""

    onset: list[int]
    pitch: list[int]
    step: list[int]
    is_top: list[bool]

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
    columns = (column[prototype] for column in (source.onset, source.pitch, source.morphetic))
    model = _NoteLists(*(column.tolist() for column in (*columns, found.is_top_of_prototype)))
    notes = np.column_stack(
        (
            score.onset[rows] - score.onset[rows[offsets[:-1]]].repeat(np.diff(offsets)),
            score.pitch[rows],
            score.morphetic[rows],
            found.is_top,
            found.partner,
            found.level,
        )
    )
    crotchets = Fraction(int(source.ticks_per_crotchet), int(score.ticks_per_crotchet))
    known: dict[bytes, Relation] = {}  # most occurrences of a pattern repeat one another
    relations = []
    for number, (start, stop) in enumerate(pairwise(offsets.tolist())):
        if (key := notes[start:stop].tobytes()) not in known:
            *copy, partner, level = notes[start:stop].T.tolist()
            direction, old_ticks, new_ticks = found.transform[number].tolist()
            known[key] = _relation(
                model,
                _NoteLists(*copy),
                partner,
                level,
                Transform(direction, old_ticks * timed, new_ticks * timed),
                float(found.closeness[number]),
                crotchets * new_ticks / old_ticks if timed else Fraction(1),
            )
        relations.append(known[key])
    return relations


def _relation(
    model: _NoteLists,
    copy: _NoteLists,
    partner: list[int],
    level: list[int],
    transform: Transform,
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
        model.melody(old_top, transform.new_ticks, transform.direction),
        copy.melody(top, transform.old_ticks, 1),
        [Partners(place[partner[n]], at, level[n]) for at, n in enumerate(top) if partner[n] >= 0],
        inverted=transform.direction < 0,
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
