"""Hidden notes that only spell out an ornament for playback."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from fractions import Fraction
from operator import attrgetter

from scoreio.notation.sheet import SheetNote

_WRITTEN_OUT = "A hidden note that only writes out an ornament was left out"

_REACH_STEPS = 2  # from the main note
_SLOWEST_UNMARKED = Fraction(1, 4)

_offset = attrgetter("offset")


def without_ornaments(
    notes: Sequence[SheetNote],
    hidden: Container[str],
    ornamented: Container[str],
    assumed: Counter[str],
) -> list[SheetNote]:
    """One measure's notes, less the runs of hidden ones that play around a printed note.

    ``hidden`` and ``ornamented`` hold ids. Any other hidden note may be all there is of a melody
    note, so it is kept.
    """
    voices: dict[tuple[int, int], list[SheetNote]] = defaultdict(list)
    chords: dict[tuple[int, int, Fraction], list[SheetNote]] = defaultdict(list)
    # The two notes of a tremolo are played in turn all through both.
    marked_steps: dict[tuple[int, int], set[int]] = defaultdict(set)
    for note in sorted(notes, key=_offset):
        if note.id in hidden:
            voices[note.staff, note.voice].append(note)
        else:
            chords[note.staff, note.voice, note.offset].append(note)
            if note.id in ornamented:
                marked_steps[note.staff, note.voice].add(note.morphetic)
    found: set[SheetNote] = set()
    for (staff, voice, start), chord in chords.items():
        length = max(note.duration for note in chord)
        is_marked = any(note.id in ornamented for note in chord)
        near = {
            n.morphetic + step for n in chord for step in range(-_REACH_STEPS, _REACH_STEPS + 1)
        }
        if is_marked:
            near |= marked_steps[staff, voice]
        for line in voices.values():
            first, stop = (bisect_left(line, time, key=_offset) for time in (start, start + length))
            run = line[first:stop]
            if (
                len(run) > 1
                and all(note.morphetic in near and note.duration < length for note in run)
                and (is_marked or (run[0].staff == staff and _is_figure(run, chord)))
            ):
                found.update(run)
    assumed[_WRITTEN_OUT] += len(found)
    return [note for note in notes if note not in found]


def _is_figure(run: list[SheetNote], chord: list[SheetNote]) -> bool:
    """The chord's own notes, as in a tremolo; or quick ones that come back, as in a trill."""
    pitches = {note.pitch for note in run}
    is_quick = all(note.duration <= _SLOWEST_UNMARKED for note in run[:-1])
    return pitches <= {note.pitch for note in chord} or (is_quick and 1 < len(pitches) < len(run))
