"""Small scores and results for the tests of scoreio."""

import numpy as np

from scoreio.analysis import Analysis
from scoreio.patterns import Details, Encoding, Patterns
from scoreio.tables.note_table import score_from_table


def notes_of(score):
    """(onset, pitch, duration) in crotchets."""
    crotchet = score.ticks_per_crotchet
    columns = score.onset / crotchet, score.pitch, score.duration / crotchet
    return list(zip(*(column.tolist() for column in columns), strict=True))


def bars_of(score):
    """(start, length, number, time signature), in crotchets."""
    bars, crotchet = score.bars, score.ticks_per_crotchet
    signatures = map("{}/{}".format, bars.numerator, bars.denominator)
    columns = bars.start / crotchet, bars.length / crotchet, bars.number
    return list(zip(*(column.tolist() for column in columns), signatures, strict=True))


def everything_in(score):
    columns = score.morphetic, score.staff, score.voice
    return notes_of(score), bars_of(score), score.staff_names, [each.tolist() for each in columns]


def points_of(analysis):
    """Patterns of occurrences of (onset, pitch)."""
    notes = [note[:2] for note in notes_of(analysis.score)]
    return [[[notes[row] for row in rows] for rows in pattern] for pattern in analysis.patterns]


def waltz(bars=32):
    """Rows of (onset, pitch, duration, staff): a tune with an upbeat, over bass and two chords."""
    harmonies = [(48, 55, 64), (43, 53, 59), (43, 53, 62), (48, 55, 60)]
    tunes = [(76, 79), (77, 74), (71, 74), (72, 79)]
    rows = [(-1, 79, 1, 0)]
    for bar in range(bars):
        (bass, *chord), (long, short) = harmonies[bar % 4], tunes[bar % 4]
        rows += [(3 * bar, long, 2, 0), (3 * bar + 2, short, 1, 0), (3 * bar, bass, 1, 1)]
        rows += [(3 * bar + beat, pitch, 1, 1) for beat in (1, 2) for pitch in chord]
    return np.array(sorted(rows), float)


def duet_analysis():
    """Two patterns with every kind of detail, in a score with a pickup, triplets and odd names."""
    onset = np.array([-1, 0, 0, 1 / 3, 2 / 3, 2, 3, 3, 10 / 3, 11 / 3])
    staff = [0, 1, 0, 0, 0, 0, 1, 0, 0, 0]
    score = score_from_table(
        {
            "onset": onset,
            "pitch": [67, 48, 72, 74, 75, 69, 50, 74, 76, 77],
            "morphetic_pitch": [64, 53, 67, 68, 69, 65, 54, 68, 69, 70],
            "duration": [1, 3, 1 / 3, 1 / 3, 1 / 3, 1, 3, 1 / 3, 1 / 3, 1 / 3],
            "staff": staff,
            "part": np.take(["=Flûte, solo", "Cello"], staff),
            "measure": onset // 3 + 1,
            "beat_in_measure": onset % 3,
            "time_signature": ["3/4"] * 10,
        },
        name='A "duet"',
    )
    details = Details("motif", 0.75, 1), Details("theme")
    listed = Patterns.from_lists([[[0, 2, 3, 4], [5, 7, 8, 9]], [[1], [6]]], details)
    shapes = np.array([[-3, 67], [0, 72], [1, 74], [2, 75]]), np.array([[0, 48]])
    encoding = Encoding(shapes, (np.array([[0, 0], [9, 2]]),) * 2, "midi", 1.25)
    patterns = Patterns(**vars(listed) | {"encoding": encoding})
    probability = np.linspace(0, 0.9, 10, dtype=np.float32)
    return Analysis(score, patterns, {"method": "csa", "settings": {"window": 12}}, probability)
