"""Sifting a MIDI file's bytes down to the events that make a score.

mido gives up at an event that it cannot decode, even one that no score needs (a key signature with
eight sharps), and is too slow to find damage at the end of a large file.
"""

import struct
from typing import NamedTuple

from mido.midifiles.meta import encode_variable_int

from scoreio.errors import InputError, check_limit

MAX_NOTES = 200_000
MAX_EVENTS = 500_000

_NOTE_OFF, _NOTE_ON, _PROGRAM, _PRESSURE, _SYSTEM = 0x80, 0x90, 0xC0, 0xD0, 0xF0
_META, _SYSEX = 0xFF, (0xF0, 0xF7)
_TRACK_NAME, _END_OF_TRACK, _TIME_SIGNATURE = 0x03, 0x2F, 0x58
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_DRUM_CHANNEL = 9
_LONGEST_NAME = 1000
_LARGEST_NUMBER = 2**128


class Sifted(NamedTuple):
    """A sound file of pitched notes, programs, track names and time signatures."""

    data: bytes
    drum_notes: int
    uncounted_tracks: int


def sifted(data: bytes) -> Sifted:
    """From a file that starts with its MThd chunk."""
    if len(data) < 14:
        raise InputError("it is cut short")
    size, _, declared = struct.unpack_from(">L2H", data, 4)
    sieve = _Sieve()
    tracks: list[bytes] = []
    at = 8 + size
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(">4sL", data, at)
        at += 8 + size
        if kind == b"MTrk":
            place = f"track {len(tracks) + 1}"
            if at > len(data):
                raise InputError(f"it is cut short, or {place} states a wrong length")
            has_more = at < len(data) and not data.startswith(b"MTrk", at)
            tracks.append(sieve.track(data[at - size : at], place, must_end=has_more))
    if len(tracks) < declared:
        raise InputError(
            f"it is damaged: its header's track count is {declared}, but it holds {len(tracks)}"
        )
    kept = [struct.pack(">4sL", b"MTrk", len(track)) + track for track in tracks if track]
    check_limit(len(kept), 2**15 - 1, "tracks", "merge some")
    header = struct.pack(">4sL2H", b"MThd", 6, 1, len(kept)) + data[12:14]
    return Sifted(header + b"".join(kept), sieve.drum_notes, len(tracks) - declared)


class _Sieve:
    def __init__(self) -> None:
        self._notes = self._events = self.drum_notes = 0

    def track(self, data: bytes, place: str, must_end: bool) -> bytes:
        try:
            kept = self._kept(data)
            if must_end and b"\xff\x2f\0" not in data[-8:]:
                raise IndexError
        except IndexError:
            raise InputError(f"it is damaged: {place} does not end where its length says") from None
        check_limit(self._notes, MAX_NOTES, "notes")
        check_limit(self._events, MAX_EVENTS, "events of notes, programs and metres")
        return kept

    def _kept(self, data: bytes) -> bytes:
        kept = bytearray()
        at = wait = running = 0
        while at < len(data):
            if data[at] < 0x80:
                wait, at = wait + data[at], at + 1
            else:
                delta, at = self._number(data, at)
                wait += delta
            status = running
            if data[at] >= 0x80:
                status, at = data[at], at + 1
            if status >= _SYSTEM:
                event, at = self._system_event(data, at, status)
            elif not status:
                raise InputError("it is damaged: a track starts with an event of no kind")
            else:
                running, kind = status, status & 0xF0
                first = data[at]
                at += 1 if kind in (_PROGRAM, _PRESSURE) else 2
                last = data[at - 1]
                if kind not in (_NOTE_OFF, _NOTE_ON, _PROGRAM):
                    continue
                strikes = kind == _NOTE_ON and last > 0
                if status & 0x0F == _DRUM_CHANNEL:
                    self.drum_notes += strikes
                    continue
                if first > 127 and strikes:
                    raise InputError("it is damaged: a pitch is outside 0-127")
                self._notes += strikes
                # Like a player, put up with any other data byte above 127.
                event = bytes((status, min(first, 127), strikes)[: 2 if kind == _PROGRAM else 3])
            if event:
                kept.extend(encode_variable_int(wait) if wait > 127 else (wait,))
                kept += event
                wait = 0
                self._events += 1
                if self._events > MAX_EVENTS:
                    break
        ending = bytes((*encode_variable_int(wait), _META, _END_OF_TRACK, 0))
        return bytes(kept) + ending if kept else b""

    def _system_event(self, data: bytes, at: int, status: int) -> tuple[bytes, int]:
        """The event, if it is wanted, and where the next one starts."""
        kind = data[at] if status == _META else None
        if status == _META or status in _SYSEX:
            size, at = self._number(data, at + (status == _META))
        else:
            size = _SYSTEM_DATA_BYTES.get(status, 0)
        if at + size > len(data) or (kind == _END_OF_TRACK and data.startswith(b"MTrk", at)):
            raise IndexError
        if kind == _TRACK_NAME:
            text = data[at : at + min(size, _LONGEST_NAME)]
        elif kind == _TIME_SIGNATURE and size >= 2 and data[at + 1] < 8:
            text = data[at : at + 2] + b"\x18\x08"
        else:
            return b"", at + size
        return bytes((_META, kind, *encode_variable_int(len(text)))) + text, at + size

    def _number(self, data: bytes, at: int) -> tuple[int, int]:
        value = data[at] & 0x7F
        while data[at] >= 0x80:
            at += 1
            value = value << 7 | data[at] & 0x7F
            if value > _LARGEST_NUMBER:
                raise InputError("it is damaged: a number in it has no end")
        return value, at + 1
