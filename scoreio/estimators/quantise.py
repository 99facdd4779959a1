"""Bringing played onsets and durations back to those that a score would have."""

import numpy as np

from scoreio.arrays import Ints
from scoreio.errors import InputError
from scoreio.estimators.exact_time import Crotchets

SNAPPED_TICKS = 48  # to the crotchet
SNAPPED = "A played onset was moved to the nearest division of the beat"
RELEASED = "A played duration was read as a written note value"

# Ways to divide a crotchet, and how often scores use each.
_DIVISIONS = np.array([1, 2, 3, 4, 6, 8, 12, 16])
_PRIOR = np.array([0.3, 0.3, 0.07, 0.26, 0.025, 0.035, 0.005, 0.005])
_PULSES = np.array([1, 2, 3, 4, 6, 8])
_LEAST_FIT = 0.25  # a free performance reaches 0.1, and jitter of 1/20 crotchet leaves 0.45
_PASSAGE_NOTES = 64
_LEAST_PASSAGE_FIT = 0.15
_ROUNDS = 4

_NOTE_VALUES = np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1, 1.5, 2, 3, 4])
_TRIPLET_VALUES = np.array([1 / 12, 1 / 6, 1 / 3, 2 / 3, 1, 2, 3, 4])
_SAME_LENGTH = 0.02
_SHORTEST_LEGATO = 0.55  # of the time to the next onset; less is a note and a rest


def snap_onsets(onset: Crotchets) -> Ints:
    """Onsets played to a click, as ticks (`SNAPPED_TICKS`); refuses a free-tempo performance.

    Each crotchet takes the division that best explains its notes, given how exact the playing is
    and which divisions the rest of the piece uses.
    """
    onset = onset - _lateness(onset)
    from_beat = np.abs(onset - np.round(onset))
    near_beat = from_beat[from_beat < 0.1]
    spread = max(1.5 * np.median(near_beat), 0.004) if len(near_beat) else 0.02

    _, beat = np.unique(np.floor(onset + 1 / 32), return_inverse=True)
    steps = np.round(onset[:, None] * _DIVISIONS)
    # Each note costs its distance from the grid, and its choice among the grid's points.
    cost = 0.5 * ((steps / _DIVISIONS - onset[:, None]) / spread) ** 2 + 0.5 * np.log(_DIVISIONS)
    beat_cost = np.column_stack([np.bincount(beat, column) for column in cost.T])
    share = _PRIOR
    for _ in range(_ROUNDS):
        chosen = (beat_cost - np.log(share)).argmin(axis=1)
        share = np.bincount(chosen, minlength=len(_DIVISIONS)) + _PRIOR
    division = chosen[beat]
    ticks = steps[np.arange(len(onset)), division] * (SNAPPED_TICKS // _DIVISIONS[division])
    return ticks.astype(np.int64)


def _lateness(onset: Crotchets) -> float:
    """How far behind the click the playing is on average, if it follows the click at all."""
    times = np.sort(onset)
    phases = np.exp(2j * np.pi * np.outer(times % 1, _PULSES))
    fit = phases.mean(axis=0)
    best = np.abs(fit).argmax()
    lateness = np.angle(fit[best]) / (2 * np.pi * _PULSES[best])
    aligned = (phases * np.exp(-2j * np.pi * _PULSES * lateness)).real
    passages = np.array_split(aligned, max(len(times) // _PASSAGE_NOTES, 1))
    fitting = np.mean([passage.mean(axis=0).max() >= _LEAST_PASSAGE_FIT for passage in passages])
    by_chance = min(2.5 / np.sqrt(len(times)), 0.8)
    if np.abs(fit[best]) < max(_LEAST_FIT, by_chance) or fitting < 0.75:
        raise InputError(
            "its onsets fit no grid of beats, as in a free-tempo performance; "
            "use a score, or quantise it in a notation program first"
        )
    return float(lateness)


def written_durations(onset: Ints, played: Crotchets, staff: Ints, ticks_per_crotchet: int) -> Ints:
    """Durations in ticks for notes that playback has cut short or run together.

    A note that lasts most of the way to a later onset on its staff is taken to reach it; any other
    gets the next note value up. ``ticks_per_crotchet`` must be a multiple of 48.
    """
    start = onset / ticks_per_crotchet
    reach = _to_next_onset(start, played, staff)
    legato = (played / reach)[played >= _SHORTEST_LEGATO * reach]
    # Notation programs play every note at a fixed share of its length, often 95%.
    meant = played / (np.median(legato).clip(0.9, 1) if len(legato) else 1)
    reach = _to_next_onset(start, meant, staff)

    least = _less_overlap(meant)
    in_triplet = (16 * onset % ticks_per_crotchet > 0) & (12 * onset % ticks_per_crotchet == 0)
    value = np.where(in_triplet, _next_up(_TRIPLET_VALUES, least), _next_up(_NOTE_VALUES, least))
    is_value = np.abs(meant / value - 1) < _SAME_LENGTH
    reaches = (meant >= _SHORTEST_LEGATO * reach) & (reach - meant < 1) & ~is_value | (
        reach < value
    )
    return np.round(np.where(reaches, reach, value) * ticks_per_crotchet).astype(np.int64)


def _less_overlap(played: Crotchets) -> Crotchets:
    return np.maximum(played - np.minimum(played / 5, 1 / 8), 1e-6)


def _to_next_onset(start: Crotchets, played: Crotchets, staff: Ints) -> Crotchets:
    """Time from each note to the first onset on its staff that is not well before its end."""
    reach = np.zeros(len(start))
    for each in np.unique(staff):
        notes = np.flatnonzero(staff == each)
        times = np.append(np.unique(start[notes]), np.inf)
        ends = start[notes] + _less_overlap(played[notes])
        reach[notes] = times[np.searchsorted(times, ends, side="right")] - start[notes]
    return reach


def _next_up(values: Crotchets, least: Crotchets) -> Crotchets:
    place = np.searchsorted(values, least)
    return np.where(place < len(values), values.take(place, mode="clip"), np.ceil(least))
