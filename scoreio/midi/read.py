"""Reading a MIDI file as a Score."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from miditoolkit import Instrument

from scoreio.arrays import Ints
from scoreio.build import make_score, noting, sentence
from scoreio.errors import InputError, check_limit, located
from scoreio.estimators.metre import bars_from_signatures
from scoreio.estimators.quantise import RELEASED, SNAPPED
from scoreio.files import MEGABYTE, read_bytes
from scoreio.midi.events import MidiEvents
from scoreio.midi.timing import score_time
from scoreio.score import Score
from scoreio.tables.note_table import MAX_STAVES

MAX_BYTES = 4 * MEGABYTE
MAX_PAUSE = 10_000  # crotchets between one note's start or end and the next

_SHORTEST_BEAT = 64
_DRUMS = "A note on channel 10 was taken for a drum and left out"
_UNCOUNTED = "A track that the file's header does not count was read"
_UNRELEASED = "A note that is never released was held until it is struck again or its track ends"

# General MIDI's names for the programs that scores use, counted from 0.
_PROGRAM_NAMES = {
    **dict.fromkeys(range(6), "Piano"),
    **dict.fromkeys(range(16, 21), "Organ"),
    **dict.fromkeys(range(24, 32), "Guitar"),
    **dict.fromkeys(range(32, 40), "Bass"),
    **dict.fromkeys((44, 45, 48, 49, 50, 51), "Strings"),
    **dict.fromkeys(range(52, 55), "Voice"),
    **dict.fromkeys(range(64, 68), "Saxophone"),
    **dict(enumerate(("Violin", "Viola", "Cello", "Double bass"), 40)),
    **dict(enumerate(("Harp", "Timpani"), 46)),
    **dict(enumerate(("Trumpet", "Trombone", "Tuba", "Trumpet", "Horn"), 56)),
    **dict(enumerate(("Oboe", "Cor anglais", "Bassoon", "Clarinet", "Piccolo", "Flute"), 68)),
    6: "Harpsichord",
}


class _Part(NamedTuple):
    """``notes`` has rows of (start, end, pitch)."""

    name: str
    notes: Ints


def _parts_of(instruments: Sequence[Instrument]) -> list[_Part]:
    """Parts from the top staff down: in the file's order if it names them, and else by pitch."""
    names = [_track_name(each) for each in instruments]
    notes = [np.array([(n.start, n.end, n.pitch) for n in each.notes]) for each in instruments]
    if len(set(names)) == 1:
        # One name over several instruments is the title of the piece.
        programs = [int(each.program) for each in instruments]
        if len(set(programs)) > 1:
            names = [_PROGRAM_NAMES.get(program, "") for program in programs]
        return sorted(map(_Part, names, notes), key=lambda part: -part.notes[:, 2].mean())

    parts: list[_Part] = []
    for at, part in enumerate(map(_Part, names, notes)):
        # miditoolkit starts a new instrument at a change of program, such as to pizzicato.
        if (
            at
            and part.name
            and part.name == names[at - 1]
            and instruments[at].program != instruments[at - 1].program
            and not np.isin(part.notes[:, 0], parts[-1].notes[:, 0]).any()
        ):
            part = _Part(part.name, np.concatenate((parts.pop().notes, part.notes)))
        parts.append(part)
    return parts


def _track_name(instrument: Instrument) -> str:
    return " ".join(
        "".join(each if each.isprintable() else " " for each in instrument.name).split()
    )


def read_midi(path: Path) -> Score:
    """Read every note outside the drum channel. Tempo and pedals do not change its times."""
    with located(path):
        return _score_of(MidiEvents(read_bytes(path, MAX_BYTES)), path)


def _score_of(midi: MidiEvents, path: Path) -> Score:
    resolution, instruments = midi.resolution, midi.instruments()
    if not instruments:
        raise InputError(f"there are no notes{' but drums' if midi.drum_notes else ''}")
    check_limit(len(instruments), MAX_STAVES, "parts", "merge some tracks")
    times = sorted(time for each in instruments for n in each.notes for time in (n.start, n.end))
    pause = max(later - time for time, later in zip([0, *times], times, strict=False))
    if pause > MAX_PAUSE * resolution:
        raise InputError(f"it seems damaged: a note or silence lasts over {MAX_PAUSE:,} crotchets")

    parts = _parts_of(instruments)
    start, end, pitch = np.concatenate([part.notes for part in parts]).T
    staff = np.repeat(np.arange(len(parts)), [len(part.notes) for part in parts])
    onset, duration, ticks, snapped = score_time(start, end, staff, resolution)
    scale = ticks // resolution
    # A difference of one of the file's ticks is only its resolution.
    assumed = {
        SNAPPED: onset[np.abs(onset - start * scale) >= scale],
        RELEASED: onset[np.abs(duration - (end - start) * scale) > scale],
        _UNRELEASED: np.array(midi.unreleased, np.int64) * scale,
    }
    signatures = [
        (tick * scale, *metre)
        for tick, *metre in _signatures(midi.signatures, resolution, times[-1])
    ]
    needed = [n for tick, top, bottom in signatures for n in (tick, 4 * ticks * top // bottom)]
    unit = math.gcd(ticks, int(np.gcd.reduce(onset)), int(np.gcd.reduce(duration)), *needed)
    onset, duration, ticks = onset // unit, duration // unit, ticks // unit
    bars = [(tick // unit, top, bottom) for tick, top, bottom in signatures]
    counts = {_DRUMS: midi.drum_notes, _UNCOUNTED: midi.uncounted_tracks}
    score = make_score(
        onset,
        duration,
        pitch,
        ticks,
        staff=staff if len(parts) > 1 else None,
        bars=bars_from_signatures(bars, onset, duration, ticks) if bars else None,
        estimated=frozenset({"onsets"} if snapped else ()),
        source=path,
        assumed=tuple(sentence(words, count) for words, count in counts.items() if count),
    )
    score = noting(score, {words: onsets // unit for words, onsets in assumed.items()})
    names = tuple(part.name for part in parts)
    # A single part may have been shared between two hands.
    names *= 1 if len(parts) > 1 else len(score.staff_names)
    return replace(score, staff_names=names, tempo=midi.tempo_at(times[0]))


def _signatures(
    changes: Sequence[tuple[int, int, int]], resolution: int, end: int
) -> list[tuple[int, int, int]]:
    """The score's (tick, numerator, denominator), without the short bars that exporters make.

    They write a pickup as one bar in a metre of its own, and likewise each half of a bar that a
    repeat sign divides.
    """
    latest = {
        tick: (tick, top, bottom)
        for tick, top, bottom in sorted(changes, key=itemgetter(0))
        if top and bottom <= _SHORTEST_BEAT and tick < end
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
