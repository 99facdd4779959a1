"""Opening a MIDI file, with the faults that players put up with."""

import io
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from pathlib import Path

import mido
from miditoolkit import Instrument, MidiFile

from scoreio.build import sentence
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_bytes
from scoreio.midi.events import sifted

MAX_BYTES = 4 * MEGABYTE

_DRUMS = "A note on channel 10 was taken for a drum and left out"
_UNCOUNTED = "A track that the file's header does not count was read"


class ScoreMidi(MidiFile):
    """miditoolkit drops a note that is never released, and has no option to keep it.

    ``unreleased`` has a tick for each such note, and ``assumed`` says what else was put up with.
    """

    def __init__(self, data: bytes, assumed: tuple[str, ...]) -> None:
        self.assumed = assumed
        self.unreleased: list[int] = []
        super().__init__(file=io.BytesIO(data))

    def _load_instruments(self, midi_data: mido.MidiFile) -> list[Instrument]:
        for track in midi_data.tracks:
            track[:] = list(self._with_releases(track))
        return MidiFile._load_instruments(midi_data)

    def _with_releases(self, track: mido.MidiTrack) -> Iterator[mido.Message]:
        """Release a key that lacks a note-off when it is struck again, or as the track ends."""
        held: dict[tuple[int, int], list[int]] = defaultdict(list)
        for event in track:
            if _strikes(event):
                held[event.channel, event.note].append(event.time)
            elif event.type in ("note_on", "note_off") and held[event.channel, event.note]:
                held[event.channel, event.note].pop()
        stuck = {key: ticks for key, ticks in held.items() if ticks}
        self.unreleased += [tick for ticks in stuck.values() for tick in ticks]
        for event in track:
            if stuck and _strikes(event) and (event.channel, event.note) in stuck:
                release = copy(event)
                release.velocity = 0
                yield release
            yield event
        for channel, note in stuck:
            yield mido.Message("note_off", channel=channel, note=note, time=track[-1].time)


def parse_midi(path: Path) -> ScoreMidi:
    """The file's tracks and pitched notes, or one line on why it cannot be read."""
    data = read_bytes(path, MAX_BYTES)
    if not data:
        raise InputError("the file is empty")
    if data.startswith(b"RIFF") and data[8:12] == b"RMID":
        raise InputError("it is MIDI in a RIFF wrapper (.rmi); save it as standard MIDI")
    if not data.startswith(b"MThd"):
        raise InputError("it is not a MIDI file")
    if data[8:10] == b"\0\2" and data[10:12] > b"\0\1":
        raise InputError("it holds separate pieces (MIDI format 2); save it as format 1")
    sound, drum_notes, uncounted_tracks = sifted(data)
    if int.from_bytes(data[12:14], "big", signed=True) <= 0:
        raise InputError("it counts time in seconds (SMPTE), not beats; export it in beats")
    counts = {_DRUMS: drum_notes, _UNCOUNTED: uncounted_tracks}
    assumed = tuple(sentence(words, count) for words, count in counts.items() if count)
    midi = ScoreMidi(sound, assumed) if b"MTrk" in sound else None
    if midi is None or not any(each.notes for each in midi.instruments):
        raise InputError(f"there are no notes{' but drums' if drum_notes else ''}")
    return midi


def _strikes(event: mido.Message) -> bool:
    return event.type == "note_on" and event.velocity > 0
