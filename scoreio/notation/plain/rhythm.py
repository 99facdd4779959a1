"""Times as they can be written: beats, the grid in each, two voices, and tied note values."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scoreio.arrays import Ints, offsets_of, ranges
from scoreio.score import Score

CROTCHET = 32 * 3 * 5 * 7
SHORTEST = CROTCHET // 16
_NEAR_ENOUGH = CROTCHET // 64
_SLIGHTEST_REST = CROTCHET // 4

# MEI's @dur and @dots for each length, from the longest.
VALUES = {
    length * (2 + dots) // 2: (name, dots)
    for name, length in [("breve", 8 * CROTCHET)]
    + [(str(2**halvings), 4 * CROTCHET >> halvings) for halvings in range(7)]
    for dots in (1, 0)
    if length > SHORTEST or not dots
}


class Grid(NamedTuple):
    """``actual`` steps stand in the time of ``usual``."""

    step: int
    actual: int = 1
    usual: int = 1


_GRIDS = (  # from the plainest
    Grid(CROTCHET // 4),
    Grid(CROTCHET // 8),
    Grid(CROTCHET // 3, 3, 2),
    Grid(CROTCHET // 6, 3, 2),
    Grid(SHORTEST),
    Grid(CROTCHET // 12, 3, 2),
    Grid(CROTCHET // 5, 5, 4),
    Grid(CROTCHET // 7, 7, 4),
)


@dataclass
class Chord:
    """``notes`` index ``Score.written``, from the top. A rest has none."""

    start: int
    end: int
    notes: list[int]


class Beats:
    """The bars laid end to end, in crotchets or dotted beats. Times count `CROTCHET` to one."""

    def __init__(self, score: Score) -> None:
        self._bars, self._scale = score.bars, CROTCHET / score.ticks_per_crotchet
        steps = np.round(score.bars.length * self._scale / SHORTEST).astype(np.int64)
        self._lengths = steps.clip(min=1) * SHORTEST
        self.barlines = offsets_of(self._lengths)
        beat = score.bars.beat_crotchets()
        is_dotted = (beat == 1.5) | (beat == 0.75) | (self._lengths == 3 * CROTCHET // 2)
        usual = np.where(is_dotted, np.where(beat == 0.75, 0.75, 1.5), 1) * CROTCHET
        counts = np.ceil(self._lengths / usual).astype(np.int64)
        within = ranges(np.zeros_like(counts), counts) * np.repeat(usual.astype(np.int64), counts)
        self.edges = np.append(np.repeat(self.barlines[:-1], counts) + within, self.barlines[-1])

    def time_of(self, ticks: Ints) -> Ints:
        bar = self._bars.index_at(ticks)
        offset = np.round((ticks - self._bars.start[bar]) * self._scale).astype(np.int64)
        return self.barlines[bar] + offset.clip(0, self._lengths[bar])

    def holding(self, times: Ints) -> Ints:
        return np.searchsorted(self.edges[:-1], times, side="right") - 1


class Rhythm:
    """One staff's notes, on the plainest grid that holds the onsets of each beat."""

    def __init__(self, score: Score, beats: Beats, notes: Ints) -> None:
        self._beats, self._edges = beats, beats.edges.tolist()
        rows = score.written.row[notes]
        start = beats.time_of(score.onset[rows])
        end = beats.time_of(score.onset[rows] + score.written.duration[notes])
        beat, lengths = beats.holding(start), np.diff(beats.edges)
        offset = start - beats.edges[beat]
        errors = np.zeros((len(_GRIDS), len(lengths)))
        for error, (step, count, _) in zip(errors, _GRIDS, strict=True):
            np.maximum.at(error, beat, np.abs((offset + step // 2) % step - step // 2))
            error[lengths % (step * count) > 0] = np.inf
        chosen = errors.clip(min=_NEAR_ENOUGH).argmin(axis=0)
        self.grids = [_GRIDS[index] for index in chosen]
        self._steps = np.array([grid.step for grid in _GRIDS])[chosen]

        start = self._snapped(start).clip(max=beats.edges[-1] - self._steps[-1])
        end = np.maximum(self._snapped(end), start + self._steps[beats.holding(start)])
        onsets = np.unique(start)
        following = np.append(onsets, beats.edges[-1])[np.searchsorted(onsets, end)]
        end = np.where(following - end < _SLIGHTEST_REST, following, end)
        pitch = score.pitch[rows]
        order = np.lexsort((-pitch, start))
        self.voices = _two_voices(*(each[order].tolist() for each in (start, end, pitch, notes)))

    def _snapped(self, times: Ints) -> Ints:
        beat = self._beats.holding(times)
        origin, step = self._beats.edges[beat], self._steps[beat]
        return origin + (times - origin + step // 2) // step * step

    def values(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The start, beat and written length of each of the tied values that fill part of a bar."""
        edges = self._edges
        while start < end:
            beat = bisect_right(edges, start) - 1
            _, count, usual = self.grids[beat]
            last = beat + 1
            if count == 1 and start == edges[beat]:
                while edges[last] < end and self.grids[last].actual == 1:
                    last += 1
            stop = min(end, edges[last])
            # A value that outlasts its beat ends with the note, or on a later beat.
            stops = {stop, *edges[beat + 1 : last]}
            for length in VALUES:
                after = start + length * usual // count
                if after <= stop and (after < edges[beat + 1] or after in stops):
                    break
            yield start, beat, length
            start = after


def _two_voices(
    starts: list[int], ends: list[int], pitches: list[int], notes: list[int]
) -> tuple[list[Chord], list[Chord]]:
    """Given notes by onset and from the top. A held note is cut short if its voice is needed."""
    voices: tuple[list[Chord], list[Chord]] = [], []
    held_until, last_pitch = [0, 0], [0, 0]
    for start, group in groupby(range(len(starts)), starts.__getitem__):
        together = list(group)
        upper = [at for at in together if ends[at] == ends[together[0]]]
        lower = [at for at in together if ends[at] != ends[together[0]]]
        free = [voice for voice in (0, 1) if held_until[voice] <= start]
        if lower:
            chords = {0: upper, 1: lower}
        elif free:
            chords = {free[0]: upper}
        else:
            distances = [abs(pitch - pitches[upper[0]]) for pitch in last_pitch]
            chords = {distances.index(min(distances)): upper}
        for voice, members in chords.items():
            if held_until[voice] > start:
                voices[voice][-1].end = start
            held_until[voice] = max(ends[at] for at in members)
            last_pitch[voice] = pitches[members[0]]
            voices[voice].append(Chord(start, held_until[voice], [notes[at] for at in members]))
    return voices
