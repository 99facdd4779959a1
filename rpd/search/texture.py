"""A score prepared for searching: which notes can follow which in a melody."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreio.arrays import Ints, Mask
from scoreio.lines import Lines, classes_of
from scoreio.score import Score
from scoreio.voices import top_lines, voice_lines

Crotchets = NDArray[np.float64]

# Places in different lines are at least this far apart.
LINE_SPACING = 2**32

# Times that differ by no more than this share are the same.
SAME_TIME = 0.02

# A gap of more crotchets sets a figure off no better.
LONGEST_GAP = 8


class Graph(NamedTuple):
    """The rows of a score, as kernels see them.

    A row may lie in four lines: two voices in unison, the top of its staff and the top of the
    score. For each, ``place`` counts along the line and ``successor`` is the next row, or -1.
    Chord c is the rows from ``chord_first[c]`` that start at ``chord_time[c]``.
    """

    time: Crotchets
    length: Crotchets
    pitch: Ints
    step: Ints
    place: Ints
    successor: Ints
    chord: Ints
    chord_first: Ints
    chord_time: Crotchets


class Parts(NamedTuple):
    """For each row, the voices that the file gives it to, as ``bits``, and the ``gap`` until the
    first of them strikes again. The voice ``enters`` from a rest, or ``leaves`` off after the row.
    """

    bits: Ints
    gap: Crotchets
    leaves: Mask
    enters: Mask


class Link(NamedTuple):
    """For each row, the way from it to a neighbour in its line: crotchets and staff steps."""

    gap: Crotchets
    rest: Crotchets
    step: Ints


def is_multiple(time: Crotchets, unit: Crotchets) -> Mask:
    return np.abs((time / unit + 0.5) % 1 - 0.5) <= SAME_TIME


@dataclass(frozen=True, eq=False)
class Texture:
    """The lines of a score, worked out once for any number of searches."""

    score: Score

    @cached_property
    def voices(self) -> Lines:
        return voice_lines(self.score)

    @cached_property
    def staff_tops(self) -> Lines:
        return top_lines(self.score, by_staff=True)

    @cached_property
    def skyline(self) -> Lines:
        return top_lines(self.score, by_staff=False)

    @cached_property
    def is_staff_top(self) -> Mask:
        return np.bincount(self.staff_tops.row, minlength=len(self.score)) > 0

    @cached_property
    def is_top(self) -> Mask:
        return np.bincount(self.skyline.row, minlength=len(self.score)) > 0

    @cached_property
    def is_doubled(self) -> Mask:
        """Whether the octave above each row starts with it."""
        return self.score.rows_at(self.score.onset, self.score.pitch + 12) >= 0

    @cached_property
    def links(self) -> tuple[Link, Link]:
        """To the note before and after, in the top line of the staff or else in the voice."""
        table = np.zeros((2, 3, len(self.score)), np.int64)
        for lines in (self.voices, self.staff_tops):
            rest = np.where(lines.is_last, lines.bar_length, lines.gap - lines.duration).clip(0)
            after = np.where(lines.is_last, rest + lines.duration, lines.gap), rest, lines.step
            table[:, :, lines.row] = np.roll(after, 1, axis=1), after
        crotchet = self.score.ticks_per_crotchet
        before, following = (
            Link(gap / crotchet, rest / crotchet, step) for gap, rest, step in table
        )
        return before, following

    @cached_property
    def metre(self) -> tuple[Crotchets, Crotchets, Crotchets]:
        """For each row, the time since its downbeat, and the lengths of its bar and beat."""
        bars, crotchet = self.score.bars, self.score.ticks_per_crotchet
        bar = bars.index_at(self.score.onset)
        since = (self.score.onset - bars.start[bar]) / crotchet
        return since, (4 * bars.numerator / bars.denominator)[bar], bars.beat_crotchets()[bar]

    @cached_property
    def accent(self) -> Ints:
        """For each row, 3 on a downbeat, 2 on another beat, 1 halfway between and otherwise 0."""
        since, bar, beat = self.metre
        return np.sum([is_multiple(since, unit) for unit in (bar, beat, beat / 2)], axis=0)

    @cached_property
    def thickness(self) -> np.ndarray:
        """For each row, the logarithm of the number of notes that start with it."""
        return np.log(np.diff(self.graph.chord_first))[self.graph.chord]

    def surprise(self, gaps: Crotchets, steps: Ints) -> tuple[np.ndarray, np.ndarray]:
        """In bits, how rare each gap and each interval is among the top lines of the staves."""
        lines, (seen_gaps, seen_steps) = self.staff_tops, self._sorted_links

        def bits(seen: np.ndarray, values: np.ndarray, within: np.ndarray | int) -> np.ndarray:
            stops = np.searchsorted(seen, values + within, side="right")
            return -np.log2(
                (stops - np.searchsorted(seen, values - within) + 3) / (len(lines) + 24)
            )

        return bits(seen_gaps, gaps, SAME_TIME * gaps), bits(seen_steps, steps, 0)

    @cached_property
    def _sorted_links(self) -> tuple[Crotchets, Ints]:
        lines = self.staff_tops
        steps = np.diff(self.score.morphetic[lines.row])
        return np.sort(lines.gap) / self.score.ticks_per_crotchet, np.sort(steps)

    @cached_property
    def parts(self) -> Parts:
        score, written = self.score, self.score.written
        staff = written.staff * ("staves" not in score.estimated)
        part = classes_of(staff * (written.voice.max(initial=0) + 2) + written.voice)
        bits = np.zeros(len(score), np.int64)
        np.bitwise_or.at(bits, written.row, 1 << part % 63)
        # In order of time within each part, with room for a rest after its last note.
        start = score.onset[written.row] + part * 2 * (np.ptp(score.onset) + written.duration.max())
        starts, ends = np.sort(start), np.sort(start + written.duration)
        first = np.diff(written.row, prepend=-1) > 0
        start, end = start[first], (start + written.duration)[first]
        resumes = np.append(starts, 2 * ends[-1])[starts.searchsorted(start, "right")]
        return Parts(
            bits=bits,
            gap=(resumes - start) / score.ticks_per_crotchet,
            leaves=starts.searchsorted(end, "right") == ends.searchsorted(end, "right"),
            enters=starts.searchsorted(start) == ends.searchsorted(start),
        )

    @cached_property
    def graph(self) -> Graph:
        score, crotchet = self.score, self.score.ticks_per_crotchet
        place = np.repeat(-LINE_SPACING * np.arange(1, len(score) + 1), 4).reshape(-1, 4)
        successor = np.full((len(score), 4), -1)
        for layer, lines in enumerate((self.voices, self.voices, self.staff_tops, self.skyline)):
            # Of the notes that share a row, one layer takes the first and the others the last.
            order = np.arange(len(lines))[:: 1 if layer else -1]
            rows, first = np.unique(lines.row[order], return_index=True)
            at = order[first]
            place[rows, layer] = at + LINE_SPACING * lines.line[at]
            successor[rows, layer] = np.where(lines.is_last, -1, np.roll(lines.row, -1))[at]
        ticks, first, chord = np.unique(score.onset, return_index=True, return_inverse=True)
        times = (ticks - ticks[:1]) / crotchet
        return Graph(
            time=times[chord],
            length=score.duration / crotchet,
            pitch=score.pitch.copy(),
            step=score.morphetic.copy(),
            place=place,
            successor=successor,
            chord=chord,
            chord_first=np.append(first, len(score)),
            chord_time=times,
        )
