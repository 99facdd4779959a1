"""MIDI files built byte by byte, so that tests can make ones that no library would write.

An event is a tick and its bytes.
"""

import struct


def played(notes, channel=0, resolution=480):
    """Events for rows of (onset, pitch, duration) in crotchets."""
    return [
        (round(time * resolution), bytes([0x90 + channel, int(pitch), velocity]))
        for onset, pitch, duration in notes
        for time, velocity in ((onset, 64), (onset + duration, 0))
    ]


def track_name(name):
    return 0, b"\xff\x03" + bytes([len(name.encode())]) + name.encode()


def signature(crotchets, numerator, denominator):
    return 480 * crotchets, bytes([0xFF, 0x58, 4, numerator, denominator.bit_length() - 1, 24, 8])


def midi_file(*tracks, resolution=480):
    data = b"MThd" + struct.pack(">I3H", 6, 1, len(tracks), resolution)
    for events in tracks:
        body, now = b"", 0
        for tick, message in sorted(events, key=lambda event: event[0]):
            body += _variable_length(tick - now) + message
            now = tick
        body += b"\0\xff\x2f\0"
        data += b"MTrk" + struct.pack(">I", len(body)) + body
    return data


def _variable_length(number):
    shifts = range((number.bit_length() - 1) // 7 * 7, 0, -7)
    return bytes([*(0x80 | number >> shift & 0x7F for shift in shifts), number & 0x7F])
