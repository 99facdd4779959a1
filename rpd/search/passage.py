"""A query that points at notes of a score."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rpd.search.query import Query
from scoreio.arrays import Ints
from scoreio.errors import ParameterError
from scoreio.score import NO_VOICE, Score
from scoreio.selection import select
from scoreio.voices import top_lines, voice_lines

# Tables print beats to two decimals.
_BEAT_LEEWAY = 0.01


class Place(NamedTuple):
    """A printed bar number, and a beat from 1; without one, the whole bar."""

    bar: int
    beat: Fraction | None


@dataclass(frozen=True)
class Passage:
    """The notes that start from ``first`` to ``last``, both included, as they are first played.

    They are the melody of the ``part``, or of its ``voice`` counted from 1, or with ``chords``
    all its notes.
    """

    first: Place
    last: Place
    part: str = ""
    voice: int | None = None
    chords: bool = False

    def query_in(self, score: Score) -> Query:
        start, stop = self._ticks(score)
        chosen = select(score, [self.part] if self.part else ())
        chosen = chosen.select((chosen.onset >= start) & (chosen.onset <= stop))
        if self.voice and len(chosen):
            chosen = self._voice_of(chosen, self.voice)
        kept = np.arange(len(chosen)) if self.chords else _melody(chosen)
        if len(kept) < 2:
            raise ParameterError(f"{score.name}: the query's passage has fewer than two notes")
        return Query(score, score.rows_at(chosen.onset[kept], chosen.pitch[kept]))

    def _ticks(self, score: Score) -> tuple[float, float]:
        bars = score.bars
        beat = bars.beat_crotchets() * score.ticks_per_crotchet
        first = self._bar(score, self.first, 0)
        last = self._bar(score, self.last, first)
        start = bars.start[first] + ((self.first.beat or 1) - 1 - _BEAT_LEEWAY) * beat[first]
        if self.last.beat is None:
            return start, bars.start[last] + bars.length[last] - 1
        return start, bars.start[last] + (self.last.beat - 1 + _BEAT_LEEWAY) * beat[last]

    def _bar(self, score: Score, place: Place, earliest: int) -> int:
        bars = score.bars
        rows = earliest + np.flatnonzero(bars.number[earliest:] == place.bar)
        if not len(rows):
            raise ParameterError(
                f"{score.name}: the query's bar {place.bar} is not there; "
                f"the bars are {bars.number.min()}-{bars.number.max()}"
            )
        beats = bars.length[rows[0]] / score.ticks_per_crotchet / bars.beat_crotchets()[rows[0]]
        if (place.beat or 1) >= beats + 1:
            raise ParameterError(
                f"{score.name}: bar {place.bar} has {beats:g} beats, so the query cannot name beat "
                f"{float(place.beat or 1):g}"
            )
        return int(rows[0])

    def _voice_of(self, score: Score, number: int) -> Score:
        """Of the file's voices in the passage, or else of those separated, from the top."""
        voice = _voices_from_top(score)
        if number > voice.max() + 1:
            raise ParameterError(
                f"{score.name}: the query's passage has no voice {number}; "
                f"its last is {voice.max() + 1}"
            )
        return score.select_written(voice == number - 1)


def _melody(score: Score) -> Ints:
    """The rows of the top line, less the accompaniment that shows under and between its notes."""
    top = top_lines(score, by_staff=False)
    pitch, end = top.pitch.tolist(), (top.onset + top.duration).tolist()
    kept: list[int] = []
    for at in range(len(top)):
        # The next note of a played legato overlaps too, but it outlasts the one before.
        if not kept or pitch[at] >= pitch[kept[-1]] or end[at] > end[kept[-1]]:
            kept.append(at)
    rows, staff = top.row[kept], score.written.staff[top.note[kept]]
    attacks = np.unique([score.written.staff, score.onset[score.written.row]], axis=1)[0]
    leads = 2 * np.bincount(staff)[staff] > np.bincount(attacks)[staff]
    return rows[score.pitch[rows] >= score.pitch[rows[leads]].min()] if leads.any() else rows


def _voices_from_top(score: Score) -> Ints:
    """For each written note."""
    written = score.written
    if (written.voice != NO_VOICE).all():
        pairs = np.column_stack((written.staff, written.voice))
        return np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
    lines = voice_lines(score)
    height = np.bincount(lines.line, lines.pitch) / np.bincount(lines.line)
    return np.argsort(np.argsort(-height))[lines.line][np.argsort(lines.note)]
