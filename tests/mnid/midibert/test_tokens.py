import numpy as np
import pytest

from mnid.midibert.tokens import cut, pad_word, tokenise, transposed
from pipelines.datasets import load_dataset
from tests.mnid.scores import score_of


def test_bps_motif_gives_the_words_and_windows_of_the_original(shared):
    words = [tokenise(piece.score) for piece in load_dataset("bps-motif", shared / "data")]
    assert words[0][:6].tolist() == [
        [0, 12, 38, 7],
        [0, 0, 43, 7],
        [1, 4, 46, 7],
        [1, 8, 50, 7],
        [1, 12, 55, 7],
        [0, 0, 58, 11],
    ]
    assert words[4][:2].tolist() == [[0, 0, 26, 15], [1, 0, 29, 15]]
    assert sum(len(cut(piece, 512, 0, pad_word(4))) for piece in words) == 262


@pytest.mark.parametrize(
    ("note", "metre", "word"),
    [
        ((0, 48, 22), (4, 4), [0, 0, 0, 7]),
        ((48, 48, 107), (3, 4), [0, 5, 85, 10]),
        ((18, 9, 60), (4, 4), [0, 1, 38, 0]),  # the lower on a tie
        ((191, 1000, 60), (4, 4), [0, 15, 38, 63]),  # both at their limits
        ((0, 1, 21), (4, 4), [0, 0, 11, 0]),  # an octave up
        ((0, 48, 127), (4, 4), [0, 0, 81, 7]),  # two octaves down
    ],
)
def test_one_word(note, metre, word):
    assert tokenise(score_of([note], 48, metre)).tolist() == [word]


def test_bars_can_be_joined_or_halved():
    score = score_of([(0, 4, 60), (8, 4, 60), (16, 4, 60), (160, 4, 60)])
    bar_position_duration = [tokenise(score, 4, x)[:, [0, 1, 3]].tolist() for x in (1, 2, 0.5)]
    assert bar_position_duration == [
        [[0, 0, 7], [1, 8, 7], [0, 0, 7], [0, 0, 7]],
        [[0, 0, 3], [1, 4, 3], [1, 8, 3], [0, 0, 3]],
        [[0, 0, 15]] * 4,
    ]


def test_six_fields_add_velocity_and_tempo():
    assert tokenise(score_of([(4, 4, 60)]), 6).tolist() == [[0, 4, 38, 32, 7, 29]]
    assert pad_word(6).tolist() == [2, 16, 86, 65, 64, 65]


def test_an_offset_puts_padding_first_and_transposing_leaves_padding_alone():
    word, pad = [0, 0, 38, 7], [2, 16, 86, 64]
    windows = cut(np.array([word] * 2), 2, 1, pad_word(4))
    assert windows.tolist() == [[pad, word], [word, pad]]
    moved = transposed(np.tile(windows[:1], (99, 1, 1)), 2, np.random.default_rng(0))
    assert (moved[:, 0] == pad).all()
    assert set(moved[:, 1, 2]) == {36, 37, 38, 39, 40}
