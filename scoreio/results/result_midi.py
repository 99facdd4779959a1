"""Patterns as a MIDI file, with a track for each."""

import io
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from scoreio.analysis import Analysis
from scoreio.arrays import Ints
from scoreio.errors import LimitError
from scoreio.estimators.metre import signature_of
from scoreio.results import outline
from scoreio.results.listing import numbered_blocks
from scoreio.score import Score

MAX_TRACKS = 100
MAX_TRACK_NOTES = 100_000

_MAX_TICK = 2**28 - 1
_MAX_RESOLUTION = 2**15 - 1
_USUAL_RESOLUTION = 480
_VELOCITY = 80


def check_midi(score: Score) -> None:
    """Refuse a score that lasts longer than a MIDI file can."""
    if _midi_ticks(score, score.onset + score.duration).max(initial=0) > _MAX_TICK:
        raise LimitError(
            f"{score.name}: it lasts past MIDI's limit of {_MAX_TICK // _resolution(score):,} "
            "crotchets; write another format"
        )


def write_midi(analysis: Analysis) -> Iterator[bytes]:
    """A track for each pattern."""
    from miditoolkit import Instrument, MidiFile, Note, TempoChange, TimeSignature

    score = analysis.score
    check_midi(score)
    start, end = _midi_ticks(score, score.onset), _midi_ticks(score, score.onset + score.duration)
    midi = MidiFile(ticks_per_beat=_resolution(score))
    if score.tempo:
        midi.tempo_changes = [TempoChange(score.tempo, 0)]
    downbeats = _midi_ticks(score, score.bars.start).tolist()
    midi.time_signature_changes = [
        TimeSignature(numerator, denominator, downbeats[bar])
        for bar, numerator, denominator in _signature_changes(score)
    ]
    for name, rows in _tracks(analysis):
        rows = rows[np.lexsort((start[rows], score.pitch[rows]))]
        pitch, begins, ends = score.pitch[rows], start[rows], end[rows]
        # A key that is struck again must have been let go.
        again = np.flatnonzero(np.diff(pitch) == 0)
        ends[again] = np.minimum(ends[again], begins[again + 1])
        notes = zip(
            pitch.tolist(), begins.tolist(), np.maximum(ends, begins + 1).tolist(), strict=True
        )
        midi.instruments.append(
            Instrument(0, name=name, notes=[Note(_VELOCITY, *n) for n in notes])
        )
    file = io.BytesIO()
    midi.dump(file=file)
    yield file.getvalue()


def _resolution(score: Score) -> int:
    resolution = score.ticks_per_crotchet * -(-_USUAL_RESOLUTION // score.ticks_per_crotchet)
    return resolution if resolution <= _MAX_RESOLUTION else 32 * _USUAL_RESOLUTION


def _midi_ticks(score: Score, ticks: Ints) -> Ints:
    """MIDI has no negative time, so a piece with a pickup before 0 starts a bar later."""
    origin, scale = min(score.bars.start[0], 0), _resolution(score) / score.ticks_per_crotchet
    return np.round((ticks - origin) * scale).astype(np.int64)


def _tracks(analysis: Analysis) -> Iterator[tuple[str, np.ndarray]]:
    """The name and rows of each track. Patterns past the limits share the last one."""
    patterns, budget = analysis.patterns, MAX_TRACK_NOTES
    labels = outline.labels(patterns)
    for index, label in enumerate(labels):
        if index < len(patterns) - 1 and (index == MAX_TRACKS - 1 or budget < 0):
            shared = np.zeros(len(analysis.score), bool)
            for indices, block in numbered_blocks(patterns):
                skipped = min(max(index - indices.start, 0), len(block))
                shared[block.notes[block.note_counts()[:skipped].sum() :]] = True
            yield f"{label}-{labels[-1]}", np.flatnonzero(shared)
            return
        rows = np.unique(patterns.take([index]).notes)
        budget -= len(rows)
        yield label, rows


def _signature_changes(score: Score) -> Iterator[tuple[int, int, int]]:
    """Bar, numerator and denominator, so that a sequencer's barlines fall on the score's."""
    bars, current = score.bars, None
    for bar in range(len(bars)):
        numerator, denominator = int(bars.numerator[bar]), int(bars.denominator[bar])
        semibreves = Fraction(int(bars.length[bar]), 4 * score.ticks_per_crotchet)
        if semibreves != Fraction(numerator, denominator):
            numerator, denominator = signature_of(4 * semibreves)
        possible = numerator < 256 and denominator.bit_count() == 1
        if possible and (numerator, denominator) != current:
            current = numerator, denominator
            yield bar, *current
