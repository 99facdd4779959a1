"""A score's voices: the file's where it has them, and separated where it does not."""

from typing import NamedTuple

import numpy as np

from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel
from scoreio.lines import Lines
from scoreio.score import Score

# The costs of continuing a voice with a note, in semitones of leap.
_REST = 8.0
_REST_DOUBLING = 4.0
_OUT_OF_REGISTER = 0.25
_NEW_VOICE = 200.0

_REGISTER_MEMORY = 0.7

# A note counts as held if more than this share of it is still to come: a played legato overlaps.
_LEGATO = 0.25


class _Notes(NamedTuple):
    """In order of group, onset and pitch. No voice leaves its group."""

    group: Ints
    onset: Ints
    duration: Ints
    pitch: Ints


def voice_lines(score: Score) -> Lines:
    """Every written note in one line.

    A voice of the file is one line, unless it has chords. Those, and staves without voices, are
    separated by pitch proximity. Estimated staves are ignored.
    """
    written = score.written
    group = written.staff * (written.voice.max(initial=0) + 2) + written.voice + 1
    if "staves" in score.estimated:
        group = written.voice + 1
    order = np.argsort(group, kind="stable")
    row = written.row[order]
    notes = _Notes(group[order], score.onset[row], written.duration[order], score.pitch[row])
    line = _separate(notes, score.ticks_per_crotchet)
    by_line = np.argsort(line, kind="stable")
    return Lines(score, order[by_line], line[by_line])


def top_lines(score: Score, *, by_staff: bool) -> Lines:
    """The highest notes of each staff, or of the score, less those under a note that is held."""
    written = score.written
    group = written.staff * by_staff
    order = np.lexsort((written.duration, written.row, group))
    row = written.row[order]
    top = order[on_top(group[order], score.onset[row], written.duration[order], score.pitch[row])]
    return Lines(score, top, group[top])


def on_top(group: Ints, onset: Ints, duration: Ints, pitch: Ints, legato: float = _LEGATO) -> Mask:
    """Which notes are in the top line of their group. They are in order of group, onset, pitch.

    The last ``legato`` of a note's length hides no lower note.
    """
    return _on_top(_Notes(group, onset, duration, pitch), float(legato))


@inner
def _is_held(notes: _Notes, note: int, time: int, legato: float) -> bool:
    return notes.onset[note] + notes.duration[note] - time > legato * notes.duration[note]


@inner
def _chord_end(notes: _Notes, first: int) -> int:
    stop = first + 1
    while (
        stop < len(notes.onset)
        and notes.onset[stop] == notes.onset[first]
        and notes.group[stop] == notes.group[first]
    ):
        stop += 1
    return stop


@kernel
def _on_top(notes: _Notes, legato: float) -> Mask:
    on_top = np.zeros(len(notes.onset), np.bool_)
    first, latest = 0, -1
    while first < len(on_top):
        first = _chord_end(notes, first)
        top = first - 1
        if (
            latest < 0
            or notes.group[latest] != notes.group[top]
            or notes.pitch[top] >= notes.pitch[latest]
            or not _is_held(notes, latest, notes.onset[top], legato)
        ):
            on_top[top], latest = True, top
    return on_top


@kernel
def _separate(notes: _Notes, crotchet: int) -> Ints:
    """Each note's line. Chord by chord, voices and notes are paired in order of pitch."""
    line = np.empty(len(notes.onset), np.int64)
    register = np.empty(len(line))
    # The last note of each voice, filed by pitch with room for a unison, which bounds their number.
    last_at = np.empty(256, np.int64)
    voices = np.empty(256, np.int64)
    cost = np.empty((257, 257))
    first = lines = 0
    while first < len(line):
        if first == 0 or notes.group[first] != notes.group[first - 1]:
            for slot in range(256):
                last_at[slot] = -1
        stop = min(_chord_end(notes, first), first + 256)
        count = 0
        for slot in range(256):
            last = last_at[slot]
            if last >= 0 and not _is_held(notes, last, notes.onset[first], _LEGATO):
                voices[count], count = slot, count + 1

        for voice in range(count + 1):
            cost[voice, 0] = 0
        for size in range(1, stop - first + 1):
            cost[0, size] = size * _NEW_VOICE
            for voice in range(count):
                last, note = last_at[voices[voice]], first + size - 1
                link = _link_cost(notes, last, note, register[last], crotchet)
                unpaired = min(cost[voice, size], cost[voice + 1, size - 1] + _NEW_VOICE)
                cost[voice + 1, size] = min(cost[voice, size - 1] + link, unpaired)

        for size in range(stop - first, 0, -1):
            note = first + size - 1
            while count and cost[count, size] == cost[count - 1, size]:
                count -= 1
            if count == 0 or cost[count, size] == cost[count, size - 1] + _NEW_VOICE:
                line[note], register[note], lines = lines, notes.pitch[note], lines + 1
                continue
            count -= 1
            last, last_at[voices[count]] = last_at[voices[count]], -1
            line[note] = line[last]
            register[note] = notes.pitch[note] + _REGISTER_MEMORY * (
                register[last] - notes.pitch[note]
            )
        for note in range(first, stop):
            slot = 2 * notes.pitch[note]
            last_at[slot + (last_at[slot] >= 0)] = note
        first = stop
    return line


@inner
def _link_cost(notes: _Notes, last: int, note: int, register: float, crotchet: int) -> float:
    pitch = notes.pitch[note]
    cost = abs(pitch - notes.pitch[last]) + _OUT_OF_REGISTER * abs(pitch - register)
    rest = notes.onset[note] - notes.onset[last] - notes.duration[last]
    if rest > _LEGATO * notes.duration[last]:
        cost += _REST + _REST_DOUBLING * np.log2(1 + min(rest / crotchet, 32))
    return cost
