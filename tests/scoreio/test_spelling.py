import numpy as np
import pytest

from scoreio.spelling import complete_morphetic, estimate_morphetic, note_name


@pytest.mark.parametrize(
    ("pitch", "names"),
    [
        ([64, 66, 68, 69, 71, 73, 75, 76], "E4 F#4 G#4 A4 B4 C#5 D#5 E5"),
        ([56, 58, 60, 61, 63, 65, 67, 68], "Ab3 Bb3 C4 Db4 Eb4 F4 G4 Ab4"),
        ([62, 64, 65, 67, 69, 70, 73, 74], "D4 E4 F4 G4 A4 Bb4 C#5 D5"),
        ([76, 75, 76, 71, 74, 72, 69], "E5 D#5 E5 B4 D5 C5 A4"),
        ([66, 69, 73, 71, 68, 65, 66], "F#4 A4 C#5 B4 G#4 E#4 F#4"),
    ],
)
def test_tonal_lines_are_spelt_in_their_key(pitch, names):
    assert list(map(note_name, pitch, estimate_morphetic(np.array(pitch)))) == names.split()


def test_transposing_keeps_the_spelt_intervals():
    pitch = np.random.default_rng(0).choice([60, 62, 63, 64, 65, 66, 67, 68, 69, 71], 300)
    for shift in range(1, 12):
        assert np.ptp(estimate_morphetic(pitch + shift) - estimate_morphetic(pitch)) == 0


def test_a_blank_follows_the_files_own_spelling():
    filled = complete_morphetic(np.array([61, 73, 62]), np.array([61, np.nan, np.nan]))
    assert list(map(note_name, [61, 73, 62], filled)) == ["Db4", "Db5", "D4"]


def test_note_names():
    assert [note_name(60, 59), note_name(59, 60), note_name(67, 63)] == ["B#3", "Cb4", "F##4"]
    assert note_name(70, 66, octave=False) == "Bb"
    assert note_name(60, 23) == "C4"
