"""Each path beside the query: how close it is, and whether chance could explain that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.melody.closeness import BEST_VARIED, EXACT, TRANSPOSED, closeness
from rpd.melody.copies import is_distinctive
from rpd.search.paths import OTHER_VOICE, Paths
from rpd.search.query import Query
from rpd.search.texture import SAME_TIME, Crotchets, Texture, is_multiple
from scoreio.arrays import Ints, Mask

_BITS_PER_COST = 6
_STRICT_COST = 0.2  # the most that a strict copy costs for each note


@dataclass(frozen=True, eq=False)
class Comparison:
    """Paths beside the query that they follow.

    Arrays have a value for each note of the paths. Those that describe the link from the note
    before are 0 or False at the start of a path.
    """

    texture: Texture
    query: Query
    paths: Paths

    def passages(self, chosen: Ints) -> tuple[Ints, Ints]:
        """The rows and offsets of some paths, with their ornaments and the query's chords."""
        size, below = len(self.texture.score), self.rows_below[chosen]
        owner, row = self.paths.take(chosen).filled(self.texture)
        notes = np.union1d(owner * size + row, np.nonzero(below >= 0)[0] * size + below[below >= 0])
        return notes % size, notes.searchsorted(size * np.arange(len(chosen) + 1))

    def closeness(self, chosen: Ints) -> np.ndarray:
        query, score, (rows, offsets) = self.query, self.texture.score, self.passages(chosen)
        return closeness(score, query.rows, rows, offsets, source=query.score, timed=query.timed)

    @cached_property
    def grade(self) -> np.ndarray:
        """For each path, its closeness if it is a strict copy of the query, and otherwise 0."""
        paths, size = self.paths, len(self.query)
        is_whole = (paths.sizes == size) & (paths.total(paths.added > 0) == 0)
        near = np.flatnonzero(is_whole & (paths.cost <= _STRICT_COST * size))
        grade = np.zeros(len(paths))
        grade[near] = self.closeness(near)
        return grade * (grade > BEST_VARIED)

    @cached_property
    def is_strict(self) -> Mask:
        """For each path, whether it is a strict copy that keeps mostly to one line."""
        return (self.grade > 0) & (self._per_link(self.paths.added == OTHER_VOICE) <= 0.25)

    @cached_property
    def differs_at_an_end(self) -> Mask:
        """For each path, whether it copies a distinctive query but for its first or last note.

        That note may also be missing or out of step, if the others are distinctive without it.
        """
        paths, pitch, size = self.paths, self.query.pitch, len(self.query)
        found = np.zeros(len(paths), bool)
        if not self.query.is_distinctive:
            return found
        is_kept = (self._wanted(np.arange(size)) == 1) & (paths.added == 0)
        is_kept &= (self._step_error == 0) & ((self._rhythm_error == 0) | (not self.query.timed))
        for link, others in (1, pitch[1:]), (size - 1, pitch[:-1]):
            has_others = paths.total(is_kept & (paths.index != link)) == size - 2
            found |= has_others & (self.is_in_step | is_distinctive(others))
        return found

    @cached_property
    def is_in_step(self) -> Mask:
        """For each path, whether it has a note for each of the query's, in its line and on time."""
        is_off = (self.paths.added != 0) | ((self._rhythm_error > 0) & self.query.timed)
        return (self.paths.sizes == len(self.query)) & (self.paths.total(is_off) == 0)

    @cached_property
    def is_itself(self) -> Mask:
        """For each path, whether it is the very rows of a query from this score."""
        same = self.paths.total(self.paths.row == self.query.melody[self.paths.index])
        return (same == len(self.query)) & self._is_own

    @cached_property
    def evidence(self) -> np.ndarray:
        """For each path, the bits by which it is more like the query than chance would make it."""
        rhythm, melody = self._matched_bits
        bits = melody + rhythm * self.query.timed - _BITS_PER_COST * self.paths.cost
        return bits - np.log2(len(self.texture.score))

    @cached_property
    def is_sure(self) -> Mask:
        """For each path, whether it is a strict copy that is listed whatever the scorers think."""
        query, paths, (before, after) = self.query, self.paths, self.texture.links
        if query.is_distinctive or not query.timed:
            return self.is_strict | self.is_itself
        if len(query.rows) < 4:
            return (self.is_strict & (self.grade == EXACT)) | self.is_itself
        # An augmentation stands out on top of its staff, unless it is part of a longer run.
        runs_on = (before.step == after.step) & (before.rest + after.rest == 0)
        is_hidden = runs_on[paths.row[paths.first]] | runs_on[paths.row[paths.last]]
        is_hidden |= paths.total(~self.texture.is_staff_top[paths.row]) > 0
        if self._is_own:  # its place in the bar is known, and is augmented too
            (since, _, beat), first = self.texture.metre, paths.row[paths.first]
            is_hidden |= ~is_multiple(since[first] - 2 * since[query.melody[0]], 2 * beat[first])
        stands_out = np.isclose(paths.speed, 2, SAME_TIME) & (paths.direction > 0) & ~is_hidden
        return (self.is_strict & ((self.grade >= TRANSPOSED) | stands_out)) | self.is_itself

    @cached_property
    def rows_below(self) -> Ints:
        """For each path and each note below the query's melody, its row or -1."""
        query, paths, score = self.query, self.paths, self.texture.score
        source, below = query.score, query.below
        if not len(below):
            return np.empty((len(paths), 0), np.int64)
        index = np.searchsorted(source.onset[query.melody], source.onset[below], "right") - 1
        tops = paths.table(paths.row, len(query), -1)[:, index]
        delay = (
            source.onset[below] - source.onset[query.melody[index]]
        ) / source.ticks_per_crotchet
        ticks = np.outer(paths.speed, delay * score.ticks_per_crotchet).round().astype(np.int64)
        onset = score.onset[tops] + ticks
        rows = np.full(tops.shape, -1)
        semitones = source.pitch[below] - query.pitch[index]
        steps = source.morphetic[below] - query.step[index]
        for accidental in (-1, 1, 0):
            found = score.rows_at(onset, score.pitch[tops] + semitones + accidental)
            fits = (score.morphetic[found] - score.morphetic[tops] == steps) | (accidental == 0)
            rows = np.where((found >= 0) & (tops >= 0) & fits, found, rows)
        return rows

    @cached_property
    def chords_missing(self) -> np.ndarray:
        return (self.rows_below < 0).sum(axis=1) / len(self.query.rows)

    @cached_property
    def model(self) -> Ints:
        """The rows of the query's own melody, or for another score's of the nearest path."""
        if self._is_own:
            return self.query.melody
        paths = self.paths
        notes = slice(*paths.offsets[[self.nearest, self.nearest + 1]])
        at = np.searchsorted(paths.index[notes], np.arange(len(self.query)))
        return paths.row[notes].take(at, mode="clip")

    @cached_property
    def nearest(self) -> int:
        """The cheapest path; among equals, one at the query's own pitch, on top, and early."""
        paths, texture = self.paths, self.texture
        first = paths.row[paths.first]
        cost = paths.cost + self.chords_missing + 0.5 * paths.is_altered
        is_moved = texture.score.pitch[first] != self.query.pitch[0]
        return int(np.lexsort((first, ~texture.is_top[first], is_moved, cost))[0])

    @cached_property
    def time(self) -> Crotchets:
        """The figure's rhythm, which without one of its own is the model's."""
        if self.query.timed:
            return self.query.time
        gaps = np.diff(self.texture.graph.time[self.model]).clip(1e-3)
        return np.concatenate(([0], np.cumsum(gaps)))

    @property
    def _is_own(self) -> bool:
        return self.query.score is self.texture.score

    @cached_property
    def _before(self) -> Ints:
        """The note before each, or the note itself at the start of a path."""
        before = np.arange(len(self.paths.row)) - 1
        before[self.paths.first] += 1
        return before

    def _found(self, column: np.ndarray) -> np.ndarray:
        values = column[self.paths.row]
        return values - values[self._before]

    def _wanted(self, column: np.ndarray) -> np.ndarray:
        values = column[self.paths.index]
        return values - values[self._before]

    def _per_link(self, values: np.ndarray) -> np.ndarray:
        return self.paths.total(values) / max(len(self.query) - 1, 1)

    def _per_note(self, values: np.ndarray) -> np.ndarray:
        return self.paths.total(values) / len(self.query)

    @cached_property
    def _speed(self) -> np.ndarray:
        return self.paths.speed[self.paths.owner]

    @cached_property
    def _leap(self) -> Ints:
        return self._found(self.texture.graph.pitch) * self.paths.direction[self.paths.owner]

    @cached_property
    def _step(self) -> Ints:
        return self._found(self.texture.graph.step) * self.paths.direction[self.paths.owner]

    @cached_property
    def _step_error(self) -> Ints:
        error = np.abs(self._step - self._wanted(self.query.step))
        return error * (self._leap != self._wanted(self.query.pitch))

    @cached_property
    def _rhythm_error(self) -> np.ndarray:
        """Crotchets by which a gap is further from the query's than rounding explains."""
        wanted = self._wanted(self.time) * self._speed
        return (np.abs(self._found(self.texture.graph.time) - wanted) - SAME_TIME * wanted).clip(0)

    @cached_property
    def _bits(self) -> tuple[np.ndarray, np.ndarray]:
        rhythm, melody = self.texture.surprise(np.diff(self.time), np.diff(self.query.step))
        return rhythm * self.query.novelty, melody * self.query.novelty

    @cached_property
    def _matched_bits(self) -> tuple[np.ndarray, np.ndarray]:
        paths = self.paths
        is_next = self._wanted(np.arange(len(self.query))) == 1
        rhythm, melody = (np.append(0, bits)[paths.index] * is_next for bits in self._bits)
        # A rare gap is easily found at another speed, or by passing over notes.
        is_easy = paths.is_rescaled[paths.owner] | (paths.added != 0)
        rhythm = np.where(is_easy, np.minimum(rhythm, 1), rhythm)
        return paths.total(rhythm * (self._rhythm_error == 0)), paths.total(
            melody * (self._step_error == 0)
        )
