"""Named parts from a MIDI file's tracks and channels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from miditoolkit import Instrument

from scoreio.arrays import Ints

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


class Part(NamedTuple):
    """``notes`` has rows of (start, end, pitch)."""

    name: str
    notes: Ints


def parts_of(instruments: Sequence[Instrument]) -> list[Part]:
    """Parts from the top staff down: in the file's order if it names them, and else by pitch."""
    names = [_track_name(each) for each in instruments]
    notes = [np.array([(n.start, n.end, n.pitch) for n in each.notes]) for each in instruments]
    if len(set(names)) == 1:
        # One name over several instruments is the title of the piece.
        programs = [int(each.program) for each in instruments]
        if len(set(programs)) > 1:
            names = [_PROGRAM_NAMES.get(program, "") for program in programs]
        return sorted(map(Part, names, notes), key=lambda part: -part.notes[:, 2].mean())

    parts: list[Part] = []
    for at, part in enumerate(map(Part, names, notes)):
        # miditoolkit starts a new instrument at a change of program, such as to pizzicato.
        if (
            at
            and part.name
            and part.name == names[at - 1]
            and instruments[at].program != instruments[at - 1].program
            and not np.isin(part.notes[:, 0], parts[-1].notes[:, 0]).any()
        ):
            part = Part(part.name, np.concatenate((parts.pop().notes, part.notes)))
        parts.append(part)
    return parts


def _track_name(instrument: Instrument) -> str:
    text = instrument.name.encode("latin-1").decode(errors="replace")
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
