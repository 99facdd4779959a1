"""Opening a MIDI file, with the faults that players put up with."""

import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import mido
from miditoolkit import Instrument, MidiFile

from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_bytes

MAX_BYTES = 4 * MEGABYTE

_HIGH_BITS = bytes(byte >> 7 for byte in range(256))
_ENDLESS_NUMBER = b"\1" * 4096


def parse_midi(path: Path) -> MidiFile:
    """The file's tracks and notes, or one line on why it cannot be read."""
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
        return _MidiFile(file=io.BytesIO(data))
    except OSError:
        midi = _MidiFile(file=io.BytesIO(data), clip=True)
    if any(
        note.pitch == 127 for each in midi.instruments if not each.is_drum for note in each.notes
    ):
        raise InputError(f"{path}: it is damaged: a pitch is outside 0-127")
    return midi


class _MidiFile(MidiFile):
    """miditoolkit drops a note that is never released, and has no option to keep it."""

    @staticmethod
    def _load_instruments(midi_data: mido.MidiFile) -> list[Instrument]:
        for track in midi_data.tracks:
            track[:] = list(_with_releases(track))
        return MidiFile._load_instruments(midi_data)


def _with_releases(track: mido.MidiTrack) -> Iterator[mido.Message]:
    """Release a key that lacks a note-off when it is struck again, or as the track ends."""
    unreleased: Counter[tuple[int, int]] = Counter()
    for event in track:
        if event.type in ("note_on", "note_off"):
            key = event.channel, event.note
            unreleased[key] = max(unreleased[key] + (1 if _strikes(event) else -1), 0)
    for event in track:
        if _strikes(event) and unreleased[event.channel, event.note]:
            yield event.copy(velocity=0)
        yield event
    for channel, note in +unreleased:
        yield mido.Message("note_off", channel=channel, note=note, time=track[-1].time)


def _strikes(event: mido.Message) -> bool:
    return event.type == "note_on" and event.velocity > 0
