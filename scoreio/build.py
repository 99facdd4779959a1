"""From a reader's columns to a Score: the one place that checks notes and fills in the rest."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.errors import InputError
from scoreio.estimators.metre import estimate_bars
from scoreio.estimators.staves import estimate_staves
from scoreio.score import NO_VOICE, Estimate, Notation, Score, WrittenNotes
from scoreio.spelling import estimate_morphetic


def make_score(
    onset: ArrayLike,
    duration: ArrayLike,
    pitch: ArrayLike,
    ticks_per_crotchet: int,
    *,
    morphetic: ArrayLike | None = None,
    staff: ArrayLike | None = None,
    voice: ArrayLike | None = None,
    note_id: ArrayLike | None = None,
    bars: Bars | None = None,
    staff_names: tuple[str, ...] = (),
    estimated: frozenset[Estimate] = frozenset(),
    title: str = "",
    source: Path | None = None,
    notation: Notation | None = None,
    assumed: tuple[str, ...] = (),
) -> Score:
    """Make a Score from integer columns in any order, with times in ticks.

    Notes of no duration are dropped, and of several at one onset and pitch the first stands for
    the others. Spelling, staves and bars are estimated where they are None.
    """
    onsets, durations, pitches = (np.asarray(x, np.int64) for x in (onset, duration, pitch))
    name = source or title or "the score"
    if (outside := (pitches < 0) | (pitches > 127)).any():
        raise InputError(f"{name}: pitch {pitches[outside][0]} is outside 0-127")
    if (durations < 0).any():
        raise InputError(f"{name}: a note has a negative duration")
    order = np.lexsort((pitches, onsets))
    order = order[durations[order] > 0]
    if not len(order):
        raise InputError(f"{name}: there are no notes")

    def column(values: ArrayLike, kind: type = np.int64) -> np.ndarray:
        return np.broadcast_to(np.asarray(values, kind), onsets.shape)[order]

    is_first = np.ones(len(order), bool)
    is_first[1:] = (np.diff(onsets[order]) != 0) | (np.diff(pitches[order]) != 0)
    row = np.cumsum(is_first) - 1
    points = onsets[order[is_first]], durations[order[is_first]], pitches[order[is_first]]

    if morphetic is None:
        estimated |= {"spelling"}
    if staff is None:
        estimated |= {"staves"}
    if bars is None:
        estimated |= {"bars"}
    staves = estimate_staves(*points, ticks_per_crotchet)[row] if staff is None else column(staff)
    return Score(
        onset=points[0],
        pitch=points[2],
        morphetic=(
            estimate_morphetic(points[2]) if morphetic is None else column(morphetic)[is_first]
        ),
        written=WrittenNotes(
            row=row,
            duration=durations[order],
            staff=staves,
            voice=column(NO_VOICE if voice is None else voice),
            note_id=column("" if note_id is None else note_id, np.str_),
        ),
        ticks_per_crotchet=ticks_per_crotchet,
        bars=estimate_bars(*points, ticks_per_crotchet) if bars is None else bars,
        staff_names=staff_names + ("",) * (int(staves.max()) + 1 - len(staff_names)),
        estimated=estimated,
        title=title,
        source=source,
        notation=notation,
        assumed=assumed,
    )


def noting(score: Score, onsets_by_assumption: Mapping[str, Ints]) -> Score:
    """The score with a sentence for each assumption that was made at any onsets, in its ticks."""
    added = [
        sentence(assumption, len(onsets), score.bars.number[score.bars.index_at(onsets.min())])
        for assumption, onsets in onsets_by_assumption.items()
        if len(onsets)
    ]
    return replace(score, assumed=(*score.assumed, *added)) if added else score


def sentence(assumption: str, count: int, first_bar: object = None) -> str:
    """One sentence for all the places where a reader assumed the same thing."""
    if count == 1:
        return f"{assumption} (once{'' if first_bar is None else f', in bar {first_bar}'})."
    place = "" if first_bar is None else f", first in bar {first_bar}"
    return f"{assumption} ({count:,} times{place})."


def voice_ranks(staff: ArrayLike, voice: ArrayLike) -> Ints:
    """Voices renumbered from 0 within each staff."""
    staves, voices = np.asarray(staff), np.unique(voice, return_inverse=True)[1]
    pairs, rank = np.unique(staves * len(voices) + voices, return_inverse=True)
    return rank - np.searchsorted(pairs, staves * len(voices))
