"""Reading a MIDI file as a Score."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from miditoolkit import MidiFile, TimeSignature

from scoreio.build import make_score
from scoreio.errors import InputError, LimitError
from scoreio.files import MEGABYTE, read_bytes
from scoreio.metre import bars_from_signatures
from scoreio.midi.parts import parts_of
from scoreio.midi.timing import score_time
from scoreio.note_table import MAX_STAVES
from scoreio.score import Score

MAX_BYTES = 4 * MEGABYTE
MAX_PAUSE = 10_000  # crotchets between one note's start or end and the next

_SHORTEST_BEAT = 64
_HIGH_BITS = bytes(byte >> 7 for byte in range(256))
_ENDLESS_NUMBER = b"\1" * 4096


def read_midi(path: Path) -> Score:
    """Read every note outside the drum channel. Tempo and pedals play no part."""
    midi = _parse(path)
    resolution = midi.ticks_per_beat
    instruments = [each for each in midi.instruments if each.notes and not each.is_drum]
    if not instruments:
        drums = any(each.notes for each in midi.instruments)
        raise InputError(f"{path}: there are no notes{' but drums' if drums else ''}")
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
    signatures = [
        (tick * (ticks // resolution), *metre)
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
    )
    names = tuple(part.name for part in parts)
    # A single part may have been shared between two hands.
    return replace(score, staff_names=names if len(parts) > 1 else names * len(score.staff_names))


def _parse(path: Path) -> MidiFile:
    data = read_bytes(path, MAX_BYTES)
    if not data:
        raise InputError(f"{path}: the file is empty")
    if not data.startswith(b"MThd"):
        raise InputError(f"{path}: it is not a MIDI file")
    if data[8:10] == b"\0\2" and data[10:12] > b"\0\1":
        raise InputError(f"{path}: it holds separate pieces (MIDI format 2); save it as format 1")
    if _ENDLESS_NUMBER in data.translate(_HIGH_BITS):  # mido would take hours to add it up
        raise InputError(f"{path}: it is damaged: a number in it has no end")
    try:
        midi = _load(data, path)
    except InputError:
        raise
    except EOFError as error:
        raise InputError(f"{path}: it is cut short") from error
    except Exception as error:  # mido has no error type of its own, and raises half a dozen
        raise InputError(f"{path}: it is damaged: {str(error)[:100]}") from error
    if midi.ticks_per_beat <= 0:
        raise InputError(
            f"{path}: it counts time in seconds (SMPTE), not beats; export it in beats"
        )
    return midi


def _load(data: bytes, path: Path) -> MidiFile:
    """Like a player, put up with a data byte above 127, unless it may be a pitch."""
    try:
        return MidiFile(file=io.BytesIO(data))
    except OSError:
        midi = MidiFile(file=io.BytesIO(data), clip=True)
    if any(
        note.pitch == 127 for each in midi.instruments if not each.is_drum for note in each.notes
    ):
        raise InputError(f"{path}: it is damaged: a pitch is outside 0-127")
    return midi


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
