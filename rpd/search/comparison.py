"""Each path beside the figure: what it keeps, and whether chance could explain that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.search.paths import OTHER_VOICE, Paths
from rpd.search.query import Query
from rpd.search.texture import SAME_TIME, Crotchets, Texture
from scoreio.arrays import Ints, Mask

_SURE_BITS = 8
_BITS_PER_COST = 6
_SURE_COST = 0.2  # for each note

_SURE_WITH_A_FLAW, _ONE_FLAW = 8, 0.8  # notes, cost


@dataclass(frozen=True, eq=False)
class Comparison:
    """Paths beside the figure that they follow.

    Arrays have a value for each note of the paths. Those that describe the link from the note
    before are 0 or False at the start of a path.
    """

    texture: Texture
    figure: Query
    paths: Paths

    def rows_of(self, path: int) -> Ints:
        """The notes of a path, with those that ornament it and those of the figure's chords."""
        if self.is_itself[path]:
            return self.figure.rows
        rows, below = self.paths.filled_rows(path, self.texture), self.rows_below[path]
        return np.union1d(rows, below[below >= 0]) if len(below) else rows

    @cached_property
    def is_strict(self) -> Mask:
        """For each path, whether it has the whole figure, changed by no more than its form."""
        paths = self.paths
        flaws = (self._step_error > 0) | (paths.added > 0)
        if self.figure.timed:
            flaws |= self._rhythm_error > 0
        in_one_voice = self._per_link(paths.added == OTHER_VOICE) <= 0.25
        is_whole = (paths.sizes == len(self.figure)) & (self.chords_missing == 0)
        return (is_whole & in_one_voice & (paths.total(flaws) == 0)) | self.is_itself

    @cached_property
    def is_itself(self) -> Mask:
        """For each path, whether it is the very rows of a figure from this score."""
        same = self.paths.total(self.paths.row == self.figure.melody[self.paths.index])
        return (same == len(self.figure)) & self._is_own

    @cached_property
    def is_chromatic(self) -> Mask:
        """For each path, whether every interval has the figure's number of semitones."""
        return self.paths.total(self._leap != self._wanted(self.figure.pitch)) == 0

    @cached_property
    def is_exact(self) -> Mask:
        """For each path, whether its notes have the figure's pitches."""
        paths = self.paths
        return (
            paths.total(self.texture.graph.pitch[paths.row] != self.figure.pitch[paths.index]) == 0
        )

    @cached_property
    def evidence(self) -> np.ndarray:
        """For each path, the bits by which it is more like the figure than chance would make it."""
        rhythm, melody = self._matched_bits
        bits = melody + rhythm * self.figure.timed - _BITS_PER_COST * self.paths.cost
        return bits - np.log2(len(self.texture.score))

    @cached_property
    def is_sure(self) -> Mask:
        """For each path, whether its notes alone make it a match, whatever surrounds them."""
        paths, figure = self.paths, self.figure
        is_near = (paths.cost <= _SURE_COST * len(figure)) & (self.chords_missing < 0.25)
        is_literal = self.is_chromatic & ~paths.is_altered
        is_literal &= (len(figure.rows) > 3) | self.is_exact | (self.evidence > 0)
        is_wanted = self.is_strict & (is_literal | (not figure.timed))
        # A figure that fills its piece makes its own intervals common, and so its evidence weak.
        if figure.is_distinctive:
            is_whole = (self.chords_missing == 0) & (len(figure) >= _SURE_WITH_A_FLAW)
            is_wanted |= self.is_strict | (is_whole & (paths.cost <= _ONE_FLAW))
        bits = _SURE_BITS * np.where(paths.is_altered & ~self.is_strict, 2, 1)
        return is_wanted | (is_near & (self.evidence >= bits))

    @cached_property
    def rows_below(self) -> Ints:
        """For each path and each note below the figure's melody, its row or -1."""
        figure, paths, score = self.figure, self.paths, self.texture.score
        source, below = figure.score, figure.below
        if not len(below):
            return np.empty((len(paths), 0), np.int64)
        index = np.searchsorted(source.onset[figure.melody], source.onset[below], "right") - 1
        tops = paths.table(paths.row, len(figure), -1)[:, index]
        delay = (
            source.onset[below] - source.onset[figure.melody[index]]
        ) / source.ticks_per_crotchet
        ticks = np.outer(paths.speed, delay * score.ticks_per_crotchet).round().astype(np.int64)
        onset = score.onset[tops] + ticks
        rows = np.full(tops.shape, -1)
        semitones = source.pitch[below] - figure.pitch[index]
        steps = source.morphetic[below] - figure.step[index]
        for accidental in (-1, 1, 0):
            found = score.rows_at(onset, score.pitch[tops] + semitones + accidental)
            fits = (score.morphetic[found] - score.morphetic[tops] == steps) | (accidental == 0)
            rows = np.where((found >= 0) & (tops >= 0) & fits, found, rows)
        return rows

    @cached_property
    def chords_missing(self) -> np.ndarray:
        return (self.rows_below < 0).sum(axis=1) / len(self.figure.rows)

    @cached_property
    def model(self) -> Ints:
        """The rows of the figure's own melody, or for another score's of the nearest path."""
        if self._is_own:
            return self.figure.melody
        paths = self.paths
        notes = slice(*paths.offsets[[self.nearest, self.nearest + 1]])
        at = np.searchsorted(paths.index[notes], np.arange(len(self.figure)))
        return paths.row[notes].take(at, mode="clip")

    @cached_property
    def nearest(self) -> int:
        """The cheapest path; among equals, one at the figure's own pitch, on top, and early."""
        paths, texture = self.paths, self.texture
        first = paths.row[paths.first]
        cost = paths.cost + self.chords_missing + 0.5 * paths.is_altered
        is_moved = texture.score.pitch[first] != self.figure.pitch[0]
        return int(np.lexsort((first, ~texture.is_top[first], is_moved, cost))[0])

    @cached_property
    def time(self) -> Crotchets:
        """The figure's rhythm, which without one of its own is the model's."""
        if self.figure.timed:
            return self.figure.time
        gaps = np.diff(self.texture.graph.time[self.model]).clip(1e-3)
        return np.concatenate(([0], np.cumsum(gaps)))

    @property
    def _is_own(self) -> bool:
        return self.figure.score is self.texture.score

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
        return self.paths.total(values) / max(len(self.figure) - 1, 1)

    def _per_note(self, values: np.ndarray) -> np.ndarray:
        return self.paths.total(values) / len(self.figure)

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
        error = np.abs(self._step - self._wanted(self.figure.step))
        return error * (self._leap != self._wanted(self.figure.pitch))

    @cached_property
    def _rhythm_error(self) -> np.ndarray:
        """Crotchets by which a gap is further from the figure's than rounding explains."""
        wanted = self._wanted(self.time) * self._speed
        return (np.abs(self._found(self.texture.graph.time) - wanted) - SAME_TIME * wanted).clip(0)

    @cached_property
    def _bits(self) -> tuple[np.ndarray, np.ndarray]:
        rhythm, melody = self.texture.surprise(np.diff(self.time), np.diff(self.figure.step))
        return rhythm * self.figure.novelty, melody * self.figure.novelty

    @cached_property
    def _matched_bits(self) -> tuple[np.ndarray, np.ndarray]:
        paths = self.paths
        is_next = self._wanted(np.arange(len(self.figure))) == 1
        rhythm, melody = (np.append(0, bits)[paths.index] * is_next for bits in self._bits)
        # A rare gap is easily found at another speed, or by passing over notes.
        is_easy = paths.is_rescaled[paths.owner] | (paths.added != 0)
        rhythm = np.where(is_easy, np.minimum(rhythm, 1), rhythm)
        return paths.total(rhythm * (self._rhythm_error == 0)), paths.total(
            melody * (self._step_error == 0)
        )
