"""Small corpora of note tables, made up for the tests."""

import numpy as np

SCALE = np.array([0, 2, 4, 5, 7, 9, 11])

# C Eb G Ab B G F# F, with the crotchets of each note.
SUBJECT = [(72, 1), (75, 0.5), (79, 0.5), (80, 1), (71, 1.5), (79, 0.5), (78, 1), (77, 2)]
TYPED_SUBJECT = "C5:1 Eb5:1/2 G5 Ab5:1 B4:3/2 G5:1/2 F#5:1 F5:2"


def walk(seed, notes, low=48):
    """A melody in C major that mostly moves by step, as pitches and crotchets."""
    random = np.random.default_rng(seed)
    steps = random.choice([-2, -1, -1, 0, 1, 1, 2], notes).cumsum()
    degree = abs(steps % 28 - 14)
    pitches = low + 12 * (degree // 7) + SCALE[degree % 7]
    return list(zip(pitches.tolist(), random.choice([0.5, 0.5, 1], notes).tolist(), strict=True))


def moved(melody, semitones=0, slower=1):
    return [(pitch + semitones, length * slower) for pitch, length in melody]


def write(path, *staves):
    """Each staff is a list of pitches, or None for a rest, and crotchets."""
    lines = ["onset,pitch,duration,staff"]
    for staff, melody in enumerate(staves):
        onset = 0
        for pitch, length in melody:
            lines += [f"{onset},{pitch},{length},{staff}"] * (pitch is not None)
            onset += length
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def write_corpus(folder, planted, count=12, notes=60):
    """Pieces p00, p01 and so on in two staves. ``planted`` has the melody in some, by number."""
    for number in range(count):
        middle = [(None, 1), *planted[number], (None, 1)] if number in planted else []
        upper = walk(number, notes // 2, 60) + middle + walk(100 + number, notes // 2, 60)
        write(folder / f"p{number:02}.csv", upper, walk(200 + number, notes, 24))
    return folder
