"""Patterns as bare (onset, pitch) points, and matching them with the notes of a score."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from scoreio.analysis import Analysis
from scoreio.arrays import Ints, offsets_of
from scoreio.build import make_score
from scoreio.errors import InputError
from scoreio.estimators.exact_time import MAX_CROTCHETS, Crotchets, to_ticks
from scoreio.patterns import Details, Patterns
from scoreio.score import Score
from scoreio.tables.note_table import check_note_count
from scoreio.tables.times import until_next_onset

TOLERANCE = 0.0075  # crotchets: enough for an onset rounded or cut to two decimals


@dataclass(frozen=True, eq=False)
class Annotation:
    """Patterns that are not yet tied to a score.

    It is laid out like `Patterns`, but ``notes`` indexes ``points``, the distinct rows of (onset
    in crotchets, MIDI pitch). ``name`` is for messages.
    """

    points: Crotchets
    notes: np.ndarray
    occurrence_offsets: Ints
    pattern_offsets: Ints
    name: str
    details: tuple[Details, ...] = ()

    def __post_init__(self) -> None:
        onset, pitch = self.points.T
        if (wrong := ~(np.abs(onset) <= MAX_CROTCHETS)).any():
            raise InputError(f"{self.name}: onset {onset[wrong][0]:g} is not a possible time")
        if (wrong := ~np.isin(pitch, np.arange(128))).any():
            raise InputError(f"{self.name}: pitch {pitch[wrong][0]:g} is not a MIDI number, 0-127")
        if (empty := np.diff(self.pattern_offsets) == 0).any():
            raise InputError(f"{self.name}: pattern {empty.argmax() + 1} has no occurrences")
        if (empty := np.diff(self.occurrence_offsets) == 0).any():
            raise InputError(f"{self.name}: {self._occurrence_name(empty.argmax())} has no notes")

    @classmethod
    def from_lists(cls, patterns: Iterable[Iterable[ArrayLike]], name: object) -> Self:
        """From patterns of occurrences of (onset in crotchets, pitch) pairs."""
        index: dict[tuple[float, ...], int] = {}
        sizes: list[int] = []
        notes, counts = [np.zeros(0, np.int32)], []
        for pattern in patterns:
            occurrences = [
                [index.setdefault(tuple(point), len(index)) for point in _as_list(occurrence)]
                for occurrence in pattern
            ]
            notes.append(np.array([note for each in occurrences for note in each], np.int32))
            sizes.extend(map(len, occurrences))
            counts.append(len(occurrences))
        points = np.array(list(index), np.float64).reshape(len(index), 2)
        return cls(points, np.concatenate(notes), offsets_of(sizes), offsets_of(counts), str(name))

    def on(self, score: Score) -> Patterns:
        """These patterns over the rows of ``score``, which must have every note."""
        rows = nearest_rows(score, self.points[:, 0], self.points[:, 1].astype(np.int64))
        if (missing := rows < 0).any():
            first = missing[self.notes].argmax()
            onset, pitch = self.points[self.notes[first]]
            occurrence = np.searchsorted(self.occurrence_offsets, first, side="right") - 1
            raise InputError(
                f"{self.name}: {missing.sum()} of its {len(rows)} notes are not in {score.name}, "
                f"such as pitch {pitch:g} at onset {onset:.10g} in "
                f"{self._occurrence_name(occurrence)}; check that the two have the same piece, "
                "starting time and repeats"
            )
        return self._over(rows)

    def on_own_score(self) -> Analysis:
        """These patterns over a score that is made of their notes."""
        (onset,), ticks_per_crotchet = to_ticks(self.points[:, 0], name=self.name)
        pitch = self.points[:, 1].astype(np.int64)
        score = _score_of_points(onset, pitch, ticks_per_crotchet, self.name)
        return Analysis(score, self._over(score.rows_at(onset, pitch)))

    def _over(self, rows: Ints) -> Patterns:
        notes, offsets = rows.astype(np.int32)[self.notes], self.occurrence_offsets
        rising = np.diff(notes) > 0
        rising[offsets[1:-1] - 1] = True
        if not rising.all():
            span = rows.max() + 1
            keys = np.unique(
                np.repeat(np.arange(len(offsets) - 1) * span, np.diff(offsets)) + notes
            )
            notes = (keys % span).astype(np.int32)
            offsets = np.searchsorted(keys, np.arange(len(offsets)) * span)
        return Patterns(notes, offsets, self.pattern_offsets, self.details)

    def _occurrence_name(self, occurrence: np.integer) -> str:
        pattern = np.searchsorted(self.pattern_offsets, occurrence, side="right") - 1
        return (
            f"occurrence {occurrence - self.pattern_offsets[pattern] + 1} of pattern {pattern + 1}"
        )


def patterns_on(
    score: Score, patterns: Iterable[Iterable[ArrayLike]], name: object = "the annotation"
) -> Patterns:
    """Patterns over ``score``, from occurrences listed as (onset in crotchets, pitch) pairs."""
    return Annotation.from_lists(patterns, name).on(score)


def nearest_rows(score: Score, onset: Crotchets, pitch: Ints) -> Ints:
    """The row of that pitch nearest to each onset, or -1 if none is within `TOLERANCE`."""
    rows = np.full(len(onset), -1)
    for each in np.intersect1d(pitch, score.pitch):
        candidates, wanted = np.flatnonzero(score.pitch == each), np.flatnonzero(pitch == each)
        times = score.onset[candidates] / score.ticks_per_crotchet
        nearest = _nearest(times, onset[wanted])
        close = np.abs(times[nearest] - onset[wanted]) <= TOLERANCE
        rows[wanted[close]] = candidates[nearest[close]]
    return rows


def on_common_score(first: Analysis, second: Analysis) -> tuple[Analysis, Analysis]:
    """Both sets of patterns over one score, which has the notes of either, for comparing them."""
    if first.score is second.score:
        return first, second
    scores = first.score, second.score
    ours, theirs = (score.onset / score.ticks_per_crotchet for score in scores)
    if len(ours) and len(theirs):
        # One side may have rounded a tuplet past recognition.
        match = ours[_nearest(ours, theirs)]
        mutual = theirs[_nearest(theirs, match)] == theirs
        theirs = np.where(mutual & (np.abs(match - theirs) <= TOLERANCE), match, theirs)
    onsets, ticks_per_crotchet = to_ticks(ours, theirs, name=first.score.name)
    pitch = np.concatenate([score.pitch for score in scores])
    common = _score_of_points(np.concatenate(onsets), pitch, ticks_per_crotchet, first.score.name)

    def moved(analysis: Analysis, onset: Ints) -> Analysis:
        patterns = analysis.patterns.renumbered(common.rows_at(onset, analysis.score.pitch))
        return replace(analysis, score=common, patterns=patterns, probability=None, rejected=None)

    return moved(first, onsets[0]), moved(second, onsets[1])


def _score_of_points(onset: Ints, pitch: Ints, ticks_per_crotchet: int, name: str) -> Score:
    if not len(onset):
        return make_score([0], [1], [60], 1, source=Path(name)).select(np.zeros(1, bool))
    check_note_count(len(np.unique(onset * 128 + pitch)), name)
    duration = until_next_onset(onset, ticks_per_crotchet)
    return make_score(
        onset,
        duration,
        pitch,
        ticks_per_crotchet,
        estimated=frozenset({"durations"}),
        source=Path(name),
    )


def _nearest(rising: Crotchets, wanted: Crotchets) -> Ints:
    return np.searchsorted((rising[:-1] + rising[1:]) / 2, wanted)


def _as_list(points: ArrayLike) -> list:
    return points if isinstance(points, list) else np.asarray(points).tolist()
