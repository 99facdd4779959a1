"""How surprising a match is: what it keeps of the query, and how it stands out where it is.

Evidence is a whole number, `BIT` to a bit, so that a scan's bound can equal a match's exactly.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.index.chance import LEAPS, WIDEST, Chance
from rpd.index.sketch import IN_LINE, Sketch
from rpd.melody.alignment import USUAL_STEPS
from rpd.melody.closeness import (
    DIATONIC,
    EXACT,
    INVERTED_OR_RESCALED,
    TRANSPOSED,
)
from rpd.search import Query
from rpd.search.outline import Outline
from scoreio.arrays import Ints, Mask

BIT = 4

GRADES = EXACT, TRANSPOSED, DIATONIC, INVERTED_OR_RESCALED
SPEEDS = 2, 1 / 2, 4, 1 / 4, 3, 1 / 3, 3 / 2, 2 / 3, 4 / 3, 3 / 4

_SAME_KEY = 3  # bits: about one copy in eight, since some keys are commoner than others
# About one note in eight has a rest beside it, and one in three that or a longer gap.
EDGE = 6
# A figure is found more easily below the top of a staff, or by leaving its line.
INNER_NOTE, OFF_LINE = 2, 12


def same_size(leap: np.ndarray, step: np.ndarray, found: np.ndarray) -> Mask:
    """Whether ``found`` semitones may be a 3rd, say, as the query's ``leap`` and ``step`` are."""
    is_tritone = (np.minimum(abs(leap), abs(found)) % 12 == 6) & (abs(found - leap) == 1)
    is_usual = (USUAL_STEPS[found] == USUAL_STEPS[leap]) | (USUAL_STEPS[found] == step)
    return (abs(found - leap) <= 2) & (is_usual | is_tritone)


@dataclass(frozen=True, eq=False)
class Weigher:
    """Weighs the matches of one query against the ``chance`` of one corpus."""

    query: Query | Outline
    chance: Chance

    def expected(self, evidence: float) -> float:
        """How many places in the corpus chance would give with so much evidence."""
        return self.chance.notes * 2.0 ** -float(max(evidence, 0) / BIT)

    @cached_property
    def of_grades(self) -> Ints:
        """Of a strict copy that is at least as close as each of `GRADES`."""
        query, chance = self.query, self.chance
        if isinstance(query, Outline):
            return np.full(len(GRADES), round(BIT * _outline_bits(query, chance)))
        leaps = np.diff(query.pitch).clip(-WIDEST, WIDEST)
        semitones = chance.melody_bits(leaps[:, None] == LEAPS) @ query.novelty
        upright, inverted = (self._melody_bits(way).sum() for way in (1, -1))
        rhythms = [self._rhythm_bits(speed).sum() for speed in (1, *SPEEDS * query.timed)]
        melodies = [upright, inverted][: 1 + leaps.any()]
        bits = (
            _SAME_KEY + semitones + rhythms[0],
            semitones + rhythms[0],
            upright + rhythms[0],
            -np.logaddexp2.reduce(-np.add.outer(melodies, rhythms), axis=None),
        )
        return np.maximum.accumulate((BIT * np.array(bits[::-1])).round().astype(np.int64))[::-1]

    @cached_property
    def of_links(self) -> tuple[Ints, Ints]:
        """Of a variant's keeping each interval, and each gap."""
        bits = self._melody_bits(1).clip(max=6), self._rhythm_bits(1).clip(max=3)
        melody, rhythm = (BIT * np.array(bits)).round().astype(np.int64)
        return melody, rhythm

    def of_copies(self, sketch: Sketch, melodies: Ints, closeness: np.ndarray) -> Ints:
        """Of strict copies, or places that fit an outline: a table of rows, with one in a line."""
        notes = sketch.notes[melodies]
        edges = (notes["edges"][:, 0] & 3) + (notes["edges"][:, -1] >> 2)
        in_line = sketch.kinds(melodies[:, :-1], melodies[:, 1:]) == IN_LINE
        in_line &= notes["parts"][:, :-1] & notes["parts"][:, 1:] > 0
        prices = INNER_NOTE * (notes["top"] == 0).sum(axis=1) + OFF_LINE * (~in_line).sum(axis=1)
        grade = np.abs(closeness[:, None] - GRADES).argmin(axis=1)
        return self.of_grades[grade] + EDGE * edges - prices

    def _melody_bits(self, direction: int) -> np.ndarray:
        query = self.query
        assert isinstance(query, Query)
        leap, step = (direction * np.diff(x)[:, None] for x in (query.pitch, query.step))
        allowed = same_size(leap.clip(-WIDEST, WIDEST), step, LEAPS)
        return self.chance.melody_bits(allowed) * query.novelty

    def _rhythm_bits(self, speed: float) -> np.ndarray:
        query = self.query
        assert isinstance(query, Query)
        return self.chance.rhythm_bits(np.diff(query.time) * speed) * query.novelty * query.timed


def _outline_bits(outline: Outline, chance: Chance) -> float:
    values = np.array(outline.values)
    if outline.aspect == "rhythm":
        return chance.rhythm_bits(values[:-1]).sum()
    moves = {"intervals": USUAL_STEPS[LEAPS], "contour": np.sign(LEAPS)}.get(outline.aspect, LEAPS)
    return chance.melody_bits(values.clip(moves[0], moves[-1])[:, None] == moves).sum()
