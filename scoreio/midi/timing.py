"""Score time from MIDI time: a sequenced file is kept as it is, and a played one is snapped."""

import math

import numpy as np

from scoreio.arrays import Ints, Mask
from scoreio.estimators.quantise import SNAPPED_TICKS, snap_onsets, written_durations

_SCORE_DIVISIONS = (16, 24, 5, 7)
# Shares of notes exactly on the grid, beyond those that chance would put there.
_SEQUENCED_FILE = 0.5
_SEQUENCED_PART = 0.9
_LEAST_PART = 32  # notes


def score_time(
    start: Ints, end: Ints, staff: Ints, resolution: int
) -> tuple[Ints, Ints, int, bool]:
    """Onsets, durations, their ticks per crotchet, and whether the onsets were snapped."""
    ticks = math.lcm(resolution, SNAPPED_TICKS)
    scale = ticks // resolution
    snapped = not _is_sequenced(start, staff, resolution)
    if snapped:
        onset = snap_onsets(start / resolution) * (ticks // SNAPPED_TICKS)
    else:
        onset = _with_exact_triplets(start, resolution, scale)

    duration = written_durations(onset, (end - start) / resolution, staff, ticks)
    # Exact lengths stand, as do those that are one tick short so as to part repeated notes.
    stated = _with_exact_triplets(end - start, resolution, scale)
    stated = np.where(_is_note_value(stated, ticks), stated, (end - start + 1) * scale)
    exact = _is_note_value(stated, ticks)
    if exact.mean() >= 1 / 3:
        duration = np.where(exact, stated, duration)
    return onset, np.maximum(duration, 1), ticks, snapped


def _is_sequenced(start: Ints, staff: Ints, resolution: int) -> bool:
    """Whether most notes, or all of some part, sit exactly where a score would put them.

    Whatever else such a file has off the grid (grace notes, strummed chords) was put there.
    """
    places = np.outer(np.arange(resolution), _SCORE_DIVISIONS)
    distance = np.abs(places - resolution * np.round(places / resolution)) / _SCORE_DIVISIONS
    grid = distance.min(axis=1) < 0.7  # a tuplet may be rounded or cut to a whole tick
    chance = grid.mean()
    for origin in (0, np.bincount(start % resolution).argmax()):
        on_grid = grid[(start - origin) % resolution]
        sizes = np.bincount(staff)
        exact_parts = np.bincount(staff, on_grid) >= sizes * (
            1 - (1 - chance) * (1 - _SEQUENCED_PART)
        )
        if on_grid.mean() >= chance + (1 - chance) * _SEQUENCED_FILE:
            return True
        if (exact_parts & (sizes >= _LEAST_PART)).any():
            return True
    return False


def _with_exact_triplets(times: Ints, resolution: int, scale: int) -> Ints:
    """``times * scale``, with thirds and sixths restored if the resolution had to round them."""
    sixth = resolution * scale // 6
    nearest = (times * scale + sixth // 2) // sixth * sixth
    rounded = (np.abs(nearest - times * scale) < scale) & (resolution >= SNAPPED_TICKS)
    return np.where(rounded, nearest, times * scale)


def _is_note_value(duration: Ints, ticks: int) -> Mask:
    return (duration > 0) & ((8 * duration % ticks == 0) | (6 * duration % ticks == 0))
