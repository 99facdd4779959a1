import numpy as np
import pytest

from rpd.melody.relations import relation, relation_between
from scoreio.build import make_score

MODEL = "C4 G4 F4 E4 A4 G4", [0, 2, 3, 4, 6, 8]


def spelt(names):
    steps = ["CDEFGAB".index(name[0]) for name in names]
    octaves = [int(name[-1]) - 4 for name in names]
    pitch = [
        60 + 12 * octave + (0, 2, 4, 5, 7, 9, 11)[step] + name.count("#") - name.count("b")
        for name, step, octave in zip(names, steps, octaves, strict=True)
    ]
    return pitch, [60 + 7 * octave + step for step, octave in zip(steps, octaves, strict=True)]


def melody(names, onsets, ticks_per_crotchet=2):
    pitch, morphetic = spelt(names.split())
    return make_score(
        onsets, np.ones(len(pitch)), pitch, ticks_per_crotchet, morphetic=morphetic, staff=0
    )


def describe(model, names, onsets):
    score = melody(f"{model[0]} {names}", [*model[1], *(100 + np.array(onsets))])
    rows = np.arange(len(score))
    return relation(score, rows[: len(model[1])], rows[len(model[1]) :])


@pytest.mark.parametrize(
    ("names", "onsets", "expected"),
    [
        (*MODEL, "exact"),
        ("G4 D5 C5 B4 E5 D5", MODEL[1], "transposed up a perfect 5th"),
        ("C3 G3 F3 E3 A3 G3", MODEL[1], "transposed down an octave"),
        ("F#4 C#5 B4 A#4 D#5 C#5", MODEL[1], "transposed up an augmented 4th"),
        ("Gb4 Db5 Cb5 Bb4 Eb5 Db5", MODEL[1], "transposed up a diminished 5th"),
        ("A3 E4 D4 C4 F4 E4", MODEL[1], "transposed diatonically down a 3rd"),
        ("C4 G4 F4 Eb4 Ab4 G4", MODEL[1], "altered accidentals"),
        ("G4 C5 C5 B4 E5 D5", MODEL[1], "tonal answer up a 5th"),
        ("G3 C4 C4 B3 E4 D4", MODEL[1], "tonal answer down a 4th"),
        ("G4 C4 D4 E4 B3 C4", MODEL[1], "inverted"),
        ("G4 A4 E4 F4 G4 C4", [0, 2, 4, 5, 6, 8], "retrograde"),
        (MODEL[0], [0, 4, 6, 8, 12, 16], "augmented"),
        ("G4 C4 D4 E4 B3 C4", [0, 4, 6, 8, 12, 16], "augmented, inverted"),
        ("D4 A4 G4 F#4 B4 A4", [0, 1, 2, 3, 4, 5], "varied rhythm, transposed up a major 2nd"),
        ("D4 A4 G4 F#4 B4 D5", MODEL[1], "varied, transposed up a major 2nd"),
        ("G4 C4 D4 E4 B3 G3", MODEL[1], "varied, inverted"),
        ("C4 C4 B4 D4 D4 F5", MODEL[1], "varied"),
        ("G4 D5 C5 B4 D5 E5 D5", [0, 2, 3, 4, 5, 6, 8], "varied, transposed up a perfect 5th"),
        ("D5 C5 B4 E5 D5", [2, 3, 4, 6, 8], "varied, transposed up a perfect 5th"),
        ("C4", [0], "varied"),
    ],
)
def test_names_the_relation(names, onsets, expected):
    assert describe(MODEL, names, onsets) == expected


def test_diminution_is_the_reverse_of_augmentation():
    assert describe((MODEL[0], [0, 4, 6, 8, 12, 16]), *MODEL) == "diminished"


def test_a_mirror_turns_chords_over():
    assert describe(("C4 E4 F4 A4", [0, 0, 1, 2]), "C5 A4 G4 E4", [0, 0, 1, 2]) == "inverted"


def test_scores_with_other_time_units_are_compared_in_crotchets():
    rows = np.arange(6)
    finer = melody(MODEL[0], 3 * np.array(MODEL[1]), ticks_per_crotchet=6)
    assert relation_between(melody(*MODEL), rows, finer, rows) == "exact"
