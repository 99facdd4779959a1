"""Sifting a MIDI file's bytes down to the events that make a score.

mido gives up at an event that it cannot decode, even one that no score needs (a key signature with
eight sharps), and is too slow to find damage at the end of a large file.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

import mido
from miditoolkit import Instrument, MidiFile

from scoreio.errors import InputError, check_limit

MAX_NOTES = 200_000
MAX_EVENTS = 500_000

_NOTE_OFF, _NOTE_ON, _PROGRAM, _PRESSURE, _SYSTEM = 0x80, 0x90, 0xC0, 0xD0, 0xF0
_META, _SYSEX = 0xFF, (0xF0, 0xF7)
_TRACK_NAME, _END_OF_TRACK, _TEMPO, _TIME_SIGNATURE = 0x03, 0x2F, 0x51, 0x58
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_DRUM_CHANNEL = 9
_LONGEST_NAME = 1000
_LARGEST_NUMBER = 2**128

# A tick, then the status, first byte and strike of a channel event, or a track's name.
_Event = tuple[int, tuple[int, int, bool] | bytes]


class MidiEvents:
    """A file's pitched notes, programs, track names and time signatures.

    ``signatures`` holds (tick, numerator, denominator). ``unreleased`` has a tick for each note
    that lacks a note-off, once `instruments` has found them.
    """

    def __init__(self, data: bytes) -> None:
        _check_header(data)
        size, _, declared, self.resolution = struct.unpack_from(">L2Hh", data, 4)
        self.signatures: list[tuple[int, int, int]] = []
        self._tempos: list[tuple[int, int]] = []
        self.unreleased: list[int] = []
        self._tracks: list[tuple[list[_Event], int]] = []
        self._notes = self._events = self.drum_notes = 0
        at = 8 + size
        while at + 8 <= len(data):
            kind, size = struct.unpack_from(">4sL", data, at)
            at += 8 + size
            if kind == b"MTrk":
                place = f"track {len(self._tracks) + 1}"
                if at > len(data):
                    raise InputError(f"it is cut short, or {place} states a wrong length")
                has_more = at < len(data) and not data.startswith(b"MTrk", at)
                self._add_track(data[at - size : at], place, must_end=has_more)
        self.uncounted_tracks = len(self._tracks) - declared
        if self.uncounted_tracks < 0:
            raise InputError(
                f"it is damaged: its header's track count is {declared}, "
                f"but it holds {len(self._tracks)}"
            )
        if self.resolution <= 0:
            raise InputError("it counts time in seconds (SMPTE), not beats; export it in beats")

    def tempo_at(self, tick: int) -> float | None:
        """Crotchets a minute, if the file has set them by then."""
        earlier = sorted((each for each in self._tempos if each[0] <= tick), key=itemgetter(0))
        return round(mido.tempo2bpm(earlier[-1][1]), 2) if earlier else None

    def instruments(self) -> list[Instrument]:
        """The notes of each track, channel and program, as miditoolkit pairs them."""
        tracks = [list(self._messages(*track)) for track in self._tracks]
        return MidiFile._load_instruments(mido.MidiFile(tracks=tracks))

    def _messages(self, events: list[_Event], end: int) -> Iterator[mido.Message]:
        """Release a key that lacks a note-off when it is struck again, or as the track ends.

        miditoolkit would drop its note.
        """
        held: dict[tuple[int, int], list[int]] = defaultdict(list)
        for time, event in events:
            if isinstance(event, tuple) and event[0] < _PROGRAM:
                key = event[0] & 0x0F, event[1]
                if event[2]:
                    held[key].append(time)
                elif held[key]:
                    held[key].pop()
        stuck = {key: ticks for key, ticks in held.items() if ticks}
        self.unreleased += [tick for ticks in stuck.values() for tick in ticks]
        for time, event in events:
            if isinstance(event, bytes):
                yield mido.MetaMessage("track_name", name=event.decode(errors="replace"))
                continue
            status, first, strikes = event
            if strikes and (status & 0x0F, first) in stuck:
                yield mido.Message.from_bytes((status, first, 0), time)
            yield mido.Message.from_bytes(event[: 3 if status < _PROGRAM else 2], time)
        for channel, note in stuck:
            yield mido.Message("note_off", channel=channel, note=note, time=end)

    def _add_track(self, data: bytes, place: str, must_end: bool) -> None:
        try:
            self._tracks.append(self._kept(data))
            if must_end and b"\xff\x2f\0" not in data[-8:]:
                raise IndexError
        except IndexError:
            raise InputError(f"it is damaged: {place} does not end where its length says") from None
        check_limit(self._notes, MAX_NOTES, "notes")
        check_limit(self._events, MAX_EVENTS, "events of notes, programs and metres")

    def _kept(self, data: bytes) -> tuple[list[_Event], int]:
        """A track's events, and the tick at which it ends."""
        kept: list[_Event] = []
        at = time = running = 0
        while at < len(data) and self._events <= MAX_EVENTS:
            delta, at = self._number(data, at)
            time += delta
            status = running
            if data[at] >= 0x80:
                status, at = data[at], at + 1
            if status >= _SYSTEM:
                kind, text, at = self._system_event(data, at, status)
                if kind == _TRACK_NAME:
                    kept.append((time, text))
                elif kind == _TIME_SIGNATURE and len(text) >= 2 and text[1] < 8:
                    self.signatures.append((time, text[0], 2 ** text[1]))
                else:
                    if kind == _TEMPO and any(text[:3]):
                        self._tempos.append((time, int.from_bytes(text[:3])))
                    continue
            elif not status:
                raise InputError("it is damaged: a track starts with an event of no kind")
            else:
                running, kind = status, status & 0xF0
                first = data[at]
                at += 1 if kind in (_PROGRAM, _PRESSURE) else 2
                strikes = data[at - 1] > 0 and kind == _NOTE_ON
                if status & 0x0F == _DRUM_CHANNEL or kind not in (_NOTE_OFF, _NOTE_ON, _PROGRAM):
                    self.drum_notes += strikes
                    continue
                if first > 127 and strikes:
                    raise InputError("it is damaged: a pitch is outside 0-127")
                self._notes += strikes
                # Like a player, put up with any other data byte above 127.
                kept.append((time, (status, min(first, 127), strikes)))
            self._events += 1
        return kept, time

    def _system_event(self, data: bytes, at: int, status: int) -> tuple[int | None, bytes, int]:
        """Its kind if it is a meta event, its data, and where the next event starts."""
        kind = data[at] if status == _META else None
        if status == _META or status in _SYSEX:
            size, at = self._number(data, at + (status == _META))
        else:
            size = _SYSTEM_DATA_BYTES.get(status, 0)
        if at + size > len(data) or (kind == _END_OF_TRACK and data.startswith(b"MTrk", at)):
            raise IndexError
        return kind, data[at : at + min(size, _LONGEST_NAME)], at + size

    def _number(self, data: bytes, at: int) -> tuple[int, int]:
        value = data[at] & 0x7F
        while data[at] >= 0x80:
            at += 1
            value = value << 7 | data[at] & 0x7F
            if value > _LARGEST_NUMBER:
                raise InputError("it is damaged: a number in it has no end")
        return value, at + 1


def _check_header(data: bytes) -> None:
    if not data:
        raise InputError("the file is empty")
    if data.startswith(b"RIFF") and data[8:12] == b"RMID":
        raise InputError("it is MIDI in a RIFF wrapper (.rmi); save it as standard MIDI")
    if not data.startswith(b"MThd"):
        raise InputError("it is not a MIDI file")
    if data[8:10] == b"\0\2" and data[10:12] > b"\0\1":
        raise InputError("it holds separate pieces (MIDI format 2); save it as format 1")
    if len(data) < 14:
        raise InputError("it is cut short")
