"""Compound-word tokens: one word for each note, with an id for each field."""

import numpy as np

from mnid.cnn.roll import within_range
from scoreio.arrays import Ints
from scoreio.score import Score

# The last two ids of every field are PAD and MASK.
FIELD_SIZES = {
    4: (4, 18, 88, 66),  # bar, position, pitch, duration
    6: (4, 18, 88, 67, 66, 67),  # bar, position, pitch, velocity, duration, tempo
}
PITCH_FIELD = 2
LOWEST_PITCH, HIGHEST_PITCH = 22, 107
POSITIONS, DURATION_STEPS = 16, 32

# What the head says of a word.
PADDING, MOTIF, UNUSED, OTHER = CLASSES = range(4)

# A Score has no dynamics or tempo, so six-field words say velocity 64 and 119 beats a minute.
_VELOCITY_ID, _TEMPO_ID = 32, 29
_TIE_MARGIN = 1e-9


def tokenise(score: Score, fields: int = 4, bar_scale: float = 1) -> Ints:
    """A row of ids for each note. Every bar is stretched to 16 positions, whatever its metre.

    Pitches outside the vocabulary move into it by octaves. A ``bar_scale`` of 2 joins the bars in
    pairs, and 0.5 halves them, as if the piece were notated otherwise.
    """
    ticks, bars = score.ticks_per_crotchet, score.bars
    bar = bars.index_at(score.onset)
    # The original truncates times to hundredths of a crotchet.
    onset, duration = (np.sign(x) * (abs(x) * 100 // ticks) for x in (score.onset, score.duration))
    length = 100 * bars.length[bar]
    phase = np.clip((onset * ticks - 100 * bars.start[bar]) / length, 0, 1 - _TIE_MARGIN)
    bar, phase = np.divmod(bar + phase, bar_scale)
    columns = [
        np.diff(bar, prepend=-1) == 0,
        np.minimum(_nearest(POSITIONS * phase / bar_scale), POSITIONS - 1),
        pitch_ids(score.pitch),
        np.clip(_nearest(DURATION_STEPS * (duration * ticks / length) / bar_scale), 1, 64) - 1,
    ]
    if fields == 6:
        columns.insert(3, np.full(len(score), _VELOCITY_ID))
        columns.append(np.full(len(score), _TEMPO_ID))
    return np.stack(columns, axis=1).astype(np.int64)


def pitch_ids(pitch: Ints) -> Ints:
    """The id of each MIDI pitch, or of its nearest octave in the vocabulary."""
    return within_range(pitch, LOWEST_PITCH, HIGHEST_PITCH) - LOWEST_PITCH


def _nearest(values: np.ndarray) -> np.ndarray:
    """The lower on a tie."""
    return np.ceil(values - 0.5 - _TIE_MARGIN)


def pad_word(fields: int) -> Ints:
    """The ids of PAD. Those of MASK are one higher."""
    return np.array(FIELD_SIZES[fields]) - 2


def cut(rows: Ints, size: int, offset: int, filler: Ints | int) -> Ints:
    """Windows of ``size`` rows, with ``offset`` fillers before the first row and more after."""
    count = -(-(offset + len(rows)) // size)
    windows = np.full((count * size, *rows.shape[1:]), filler)
    windows[offset : offset + len(rows)] = rows
    return windows.reshape(count, size, *rows.shape[1:])


def transposed(windows: Ints, most: int, generator: np.random.Generator) -> Ints:
    """Each window moved up or down by at most ``most`` semitones."""
    ids = windows[..., PITCH_FIELD]
    moved = pitch_ids(ids + LOWEST_PITCH + generator.integers(-most, most + 1, (len(ids), 1)))
    windows = windows.copy()
    windows[..., PITCH_FIELD] = np.where(ids > HIGHEST_PITCH - LOWEST_PITCH, ids, moved)
    return windows
