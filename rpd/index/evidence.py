"""How surprising a match is: what it keeps of the query, and how it stands out where it is.

Evidence is a whole number, `BIT` to a bit, so that a scan's bound can equal a match's exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.index.chance import LEAPS, WIDEST, Chance
from rpd.index.sketch import IN_LINE, Sketch
from rpd.melody.alignment import USUAL_STEPS
from rpd.melody.closeness import (
    BEST_VARIED,
    DIATONIC,
    EXACT,
    INVERTED_OR_RESCALED,
    TRANSPOSED,
    alignments,
)
from rpd.search import Query
from rpd.search.outline import Outline
from rpd.search.texture import SAME_TIME
from scoreio.arrays import Ints, Mask, offsets_of
from scoreio.score import Score

BIT = 4

GRADES = EXACT, TRANSPOSED, DIATONIC, INVERTED_OR_RESCALED
SPEEDS = 2, 1 / 2, 4, 1 / 4, 3, 1 / 3, 3 / 2, 2 / 3, 4 / 3, 3 / 4

_SAME_KEY = 3  # bits: about one copy in eight, since some keys are commoner than others
# About one note in eight has a rest beside it, and one in three that or a longer gap.
EDGE = 6
# A figure is found more easily below the top of a staff, or by leaving its line.
INNER_NOTE, OFF_LINE = 2, 12
# And with each liberty that a variant takes.
OTHER_INTERVAL, OTHER_GAP, ADDED_NOTE, INVERTING, RESCALING = 6, 6, 4, 12, 12
LEFT_OUT, MOST_LEFT_OUT = 10, 32  # for the notes missing at its ends
# A rare gap is easily found at another speed, or by passing over notes.
EASY_GAP = 4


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

    def of_matches(
        self, score: Score, sketch: Sketch, matches: Sequence[np.ndarray]
    ) -> tuple[Mask, Ints]:
        """Whether each is a strict copy, and its evidence. Whatever fits an outline is strict."""
        query, offsets = self.query, offsets_of([*map(len, matches)])
        rows = np.concatenate(matches).astype(np.int64)
        owner = np.arange(len(matches)).repeat(np.diff(offsets))
        if isinstance(query, Outline):
            setting = _setting(sketch, rows, owner, len(matches))
            return np.ones(len(matches), bool), self.of_grades[0] + setting
        found = alignments(score, query.rows, rows, offsets, query.score, query.timed)
        index = np.full(len(query.rows) + 1, -1)
        index[query.rows.searchsorted(query.melody)] = np.arange(len(query))
        index, is_strict = index[found.partner], found.closeness > BEST_VARIED
        in_melody = np.where(is_strict[owner], index >= 0, found.is_top)
        setting = _setting(sketch, rows[in_melody], owner[in_melody], len(matches))
        paired = np.flatnonzero(in_melody & (index >= 0))
        kept = self._kept(score, rows[paired], index[paired], owner[paired], found.transform)
        added = np.bincount(owner[in_melody & (index < 0)], minlength=len(matches))
        grade = np.abs(found.closeness[:, None] - GRADES).argmin(axis=1)
        varied = np.minimum(kept - ADDED_NOTE * added, self.of_grades[2])
        return is_strict, np.where(is_strict, self.of_grades[grade], varied) + setting

    def _kept(self, score: Score, row: Ints, index: Ints, owner: Ints, transform: Ints) -> Ints:
        """For each match, the evidence of the links between its notes that are the query's."""
        query, (melody, rhythm) = self.query, self.of_links
        assert isinstance(query, Query)
        at = np.flatnonzero((np.diff(owner) == 0) & (np.diff(index) > 0))
        old, new, (direction, old_ticks, new_ticks) = index[at], index[at + 1], transform.T
        speed = new_ticks / old_ticks * query.score.ticks_per_crotchet / score.ticks_per_crotchet
        is_rescaled = query.timed & (abs(speed - 1) > SAME_TIME)
        leap = np.diff(score.pitch[row])[at] * direction[owner[at]]
        gap = np.diff(score.onset[row])[at] / score.ticks_per_crotchet / speed[owner[at]]
        wanted = query.pitch[new] - query.pitch[old], query.step[new] - query.step[old]
        in_time = np.isclose(gap, query.time[new] - query.time[old], SAME_TIME) & query.timed
        gap_worth = np.where(is_rescaled[owner[at]], rhythm[old].clip(max=EASY_GAP), rhythm[old])
        worth = same_size(*wanted, leap) * (melody[old] + OTHER_INTERVAL)
        worth = worth + in_time * (gap_worth + OTHER_GAP)
        total = np.bincount(owner[at], worth, len(transform)).astype(np.int64)
        spanned = np.bincount(owner[at], new - old, len(transform)).astype(np.int64)
        total -= spanned * (OTHER_INTERVAL + OTHER_GAP * query.timed)
        total -= np.minimum(LEFT_OUT * (len(query) - 1 - spanned), MOST_LEFT_OUT)
        return total - INVERTING * (direction < 0) - RESCALING * is_rescaled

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


def _setting(sketch: Sketch, row: Ints, owner: Ints, count: int) -> Ints:
    """For each melody, the evidence of its being set off, on top, and in one line."""
    notes, is_link = sketch.notes[row], np.diff(owner) == 0
    edges = (notes["edges"] & 3) * np.append(True, ~is_link)
    edges += (notes["edges"] >> 2) * np.append(~is_link, True)
    in_one_part = notes["parts"][:-1] & notes["parts"][1:] > 0
    is_off = is_link & ~(in_one_part & (sketch.kinds(row[:-1], row[1:]) == IN_LINE))
    worth = EDGE * edges.astype(np.int64) - INNER_NOTE * (notes["top"] == 0)
    return np.bincount(owner, worth - OFF_LINE * np.append(is_off, 0), count).astype(np.int64)
