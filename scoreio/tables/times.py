"""Exact times from the time columns of a note table."""

from typing import NamedTuple

import numpy as np

from scoreio.arrays import Ints
from scoreio.errors import InputError
from scoreio.estimators.exact_time import ROUNDED, to_ticks_with_rounding
from scoreio.estimators.quantise import (
    RELEASED,
    SNAPPED,
    SNAPPED_TICKS,
    snap_onsets,
    written_durations,
)
from scoreio.score import Estimate
from scoreio.tables.columns import Columns

_LEAST_PERFORMANCE = 32  # notes
_LEAST_SHARE_ON_GRID = 0.25
_LONGEST_USUAL_NOTE = 32  # crotchets; a maxima
_LEAST_SAMPLE = 8  # notes


class TableTimes(NamedTuple):
    """In ticks, for each row of the table. ``assumed`` has the onsets that each assumption hit."""

    onset: Ints
    duration: Ints
    since_barline: Ints | None
    ticks_per_crotchet: int
    estimated: frozenset[Estimate]
    assumed: dict[str, Ints]


def times_of_table(columns: Columns, signatures: Ints | None, staff: Ints) -> TableTimes:
    """The table's times, on a grid that also holds the bars of its time signatures."""
    crotchets = {"onset": columns.numbers("onset")}
    if "beat_in_measure" in columns:
        crotchets["beat_in_measure"] = columns.numbers("beat_in_measure")
    if signatures is not None:
        crotchets["bar"] = 4 * signatures[:, 0] / signatures[:, 1]
    ending = next((column for column in ("duration", "end") if column in columns.cells), None)
    if ending:
        crotchets[ending] = columns.numbers(ending)
    converted, crotchet, rounded = to_ticks_with_rounding(*crotchets.values())
    ticks = dict(zip(crotchets, converted, strict=True))

    onset, estimated = ticks["onset"], frozenset[Estimate]()
    if ending is None:
        duration = until_next_onset(onset, crotchet)
        estimated |= {"durations"}
    else:
        stated = crotchets[ending] - (crotchets["onset"] if ending == "end" else 0)
        if (stated < 0).any():
            raise columns.error((stated < 0).argmax(), "the note has a negative duration")
        if len(stated) >= _LEAST_SAMPLE and (usual := np.median(stated)) > _LONGEST_USUAL_NOTE:
            raise InputError(
                f"its notes typically last {usual:g}, which looks like ticks or "
                "milliseconds; give times in crotchets"
            )
        # However short, a note with any duration is kept.
        duration = np.maximum(ticks[ending] - (onset if ending == "end" else 0), stated > 0)
    if not _is_played(onset, crotchet):
        assumed = {ROUNDED: onset[np.any(rounded, axis=0)]}
        since_barline = ticks.get("beat_in_measure")
        return TableTimes(onset, duration, since_barline, crotchet, estimated, assumed)

    onset = snap_onsets(crotchets["onset"].astype(np.float64))
    written = written_durations(onset, duration / crotchet, staff, SNAPPED_TICKS)
    written *= duration > 0
    assumed = {
        SNAPPED: onset[onset * crotchet != ticks["onset"] * SNAPPED_TICKS],
        RELEASED: onset[(written * crotchet != duration * SNAPPED_TICKS) & bool(ending)],
    }
    return TableTimes(onset, written, None, SNAPPED_TICKS, estimated | {"onsets"}, assumed)


def until_next_onset(onset: Ints, ticks_per_crotchet: int) -> Ints:
    """Durations for bare points: up to the next onset, and a semibreve at most."""
    distinct, which = np.unique(onset, return_inverse=True)
    gap = np.diff(distinct, append=distinct[-1] + ticks_per_crotchet)
    return np.minimum(gap, 4 * ticks_per_crotchet)[which]


def _is_played(onset: Ints, ticks_per_crotchet: int) -> bool:
    """Whether the times are those of a performance: few are on any likely division of the beat."""
    if len(onset) < _LEAST_PERFORMANCE:
        return False
    for times in (onset, onset - onset.min()):
        division = ticks_per_crotchet // np.gcd(times, ticks_per_crotchet)
        if np.mean((division <= 16) | (96 % division == 0)) >= _LEAST_SHARE_ON_GRID:
            return False
    return True
