"""Reading a MIDI file as a Score."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from miditoolkit import TimeSignature

from scoreio.assumptions import noting
from scoreio.build import make_score
from scoreio.errors import InputError, LimitError
from scoreio.estimators.metre import bars_from_signatures
from scoreio.estimators.quantise import RELEASED, SNAPPED
from scoreio.midi.file import parse_midi
from scoreio.midi.parts import parts_of
from scoreio.midi.timing import score_time
from scoreio.score import Score
from scoreio.tables.note_table import MAX_STAVES

MAX_PAUSE = 10_000  # crotchets between one note's start or end and the next

_SHORTEST_BEAT = 64
_UNRELEASED = "A note that is never released was held until it is struck again or its track ends"


def read_midi(path: Path) -> Score:
    """Read every note outside the drum channel. Tempo and pedals play no part."""
    midi = parse_midi(path)
    resolution = midi.ticks_per_beat
    instruments = [each for each in midi.instruments if each.notes]
    if len(instruments) > MAX_STAVES:
        raise LimitError(f"{path}: it is past the limit of {MAX_STAVES} parts; merge some tracks")
    times = sorted(time for each in instruments for n in each.notes for time in (n.start, n.end))
    pause = max(later - time for time, later in zip([0, *times], times, strict=False))
    if pause > MAX_PAUSE * resolution:
        raise InputError(
            f"{path}: it seems damaged: a note or silence lasts over {MAX_PAUSE:,} crotchets"
        )

    parts = parts_of(instruments)
    start, end, pitch = np.concatenate([part.notes for part in parts]).T
    staff = np.repeat(np.arange(len(parts)), [len(part.notes) for part in parts])
    onset, duration, ticks, snapped = score_time(start, end, staff, resolution, path)
    scale = ticks // resolution
    # A difference of one of the file's ticks is only its resolution.
    assumed = {
        SNAPPED: onset[np.abs(onset - start * scale) >= scale],
        RELEASED: onset[np.abs(duration - (end - start) * scale) > scale],
        _UNRELEASED: np.array(midi.unreleased, np.int64) * scale,
    }
    signatures = [
        (tick * scale, *metre)
        for tick, *metre in _signatures(midi.time_signature_changes, resolution, times[-1])
    ]
    needed = [n for tick, top, bottom in signatures for n in (tick, 4 * ticks * top // bottom)]
    unit = math.gcd(ticks, int(np.gcd.reduce(onset)), int(np.gcd.reduce(duration)), *needed)
    onset, duration, ticks = onset // unit, duration // unit, ticks // unit
    bars = [(tick // unit, top, bottom) for tick, top, bottom in signatures]
    score = make_score(
        onset,
        duration,
        pitch,
        ticks,
        staff=staff if len(parts) > 1 else None,
        bars=bars_from_signatures(bars, onset, duration, ticks) if bars else None,
        estimated=frozenset({"onsets"} if snapped else ()),
        source=path,
        assumed=midi.assumed,
    )
    score = noting(score, {words: onsets // unit for words, onsets in assumed.items()})
    names = tuple(part.name for part in parts)
    # A single part may have been shared between two hands.
    return replace(score, staff_names=names if len(parts) > 1 else names * len(score.staff_names))


def _signatures(
    changes: Sequence[TimeSignature], resolution: int, end: int
) -> list[tuple[int, int, int]]:
    """The score's (tick, numerator, denominator), without the short bars that exporters make.

    They write a pickup as one bar in a metre of its own, and likewise each half of a bar that a
    repeat sign divides.
    """
    latest = {
        each.time: (each.time, each.numerator, each.denominator)
        for each in changes
        if each.numerator and each.denominator <= _SHORTEST_BEAT and each.time < end
    }
    stated, ticks = list(latest.values()), [*latest, end]
    lengths = [Fraction(4 * resolution * top, bottom) for _, top, bottom in stated]
    is_pickup = len(stated) > 1 and ticks[1] - ticks[0] == lengths[0] < lengths[1]
    kept, at = [], int(is_pickup)
    while at < len(stated):
        kept.append(stated[at])
        full, at = at, at + 1
        for back in range(at + 1, min(at + 3, len(stated))):
            one_bar = ticks[back] - ticks[at] == lengths[full] > lengths[at]
            if one_bar and stated[back][1:] == stated[full][1:]:
                at = back
                break
    return kept
