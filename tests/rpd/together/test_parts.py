"""Joining scores, and measuring how unusual a melody is."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import motivic
from pipelines.together.fit_background import fit
from pipelines.together.method import shipped_background
from rpd.melody.passages import Passages
from rpd.together.coincidence import shared_bits
from rpd.together.joined import Joined
from rpd.together.surprise import Surprise
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.voices import voice_lines

TUNE = [60, 67, 65, 62, 71, 69, 64, 72]


def melody(pitches, lengths=1, start=0):
    lengths = np.broadcast_to(lengths, len(pitches))
    onsets = start + np.cumsum(lengths) - lengths
    return motivic.load(
        {"onset": onsets, "pitch": pitches, "duration": lengths, "staff": [0] * len(pitches)}
    )


def surprise_of(score, background=None):
    return Surprise(voice_lines(score), background or shipped_background().part(""))


def bits(pitches, lengths=1):
    surprise = surprise_of(melody(pitches, lengths))
    return surprise.of(Passages(surprise.lines, np.array([0]), np.array([len(pitches) - 1])))[0]


def test_joined_scores_keep_their_rhythms_and_do_not_meet():
    scores = [melody([60, 62, 64], 1 / 3, start=-1), melody([70, 72], 0.25, start=100)]
    joined = Joined.of(scores, np.array([0.5, 4]))
    crotchets = [
        Fraction(x, joined.score.ticks_per_crotchet) for x in np.diff(joined.score.onset).tolist()
    ]
    assert crotchets[:2] + crotchets[3:] == [Fraction(1, 6), Fraction(1, 6), 1]
    assert crotchets[2] > 1
    assert joined.piece.tolist() == [0, 0, 0, 1, 1]
    assert joined.progress(np.arange(5)).tolist() == [0, 0.5, 1, 0, 1]
    assert joined.parted(voice_lines(joined.score)).is_last.tolist() == [0, 0, 1, 0, 1]
    lines = joined.lines([voice_lines(score) for score in scores])
    assert (lines.pitch.tolist(), lines.line.tolist()) == ([60, 62, 64, 70, 72], [0, 0, 0, 1, 1])


@pytest.mark.parametrize(
    "plain",
    [
        [60, 62, 64, 65, 67, 69, 71, 72],
        [60, 62, 60, 62, 60, 62, 60, 62],
        [48, 55, 52, 55, 48, 55, 52, 55],
        [67] * 8,
    ],
)
def test_stock_figures_have_few_bits(plain):
    assert bits(plain) < 0.7 * bits(TUNE)


def test_bits_ignore_key_and_speed_but_not_rhythm():
    assert bits(np.add(TUNE, 5), 0.25) == pytest.approx(bits(TUNE))
    assert bits(TUNE, [1, 0.5, 2, 0.25, 1, 3, 0.5, 1]) > bits(TUNE) + 10


def test_the_background_has_the_frequencies_of_its_scores(tmp_path):
    steps = np.random.default_rng(0).choice([-2, 2, -7, 7], 3000, p=[0.4, 0.4, 0.1, 0.1])
    pitches = 30 + np.abs((steps.cumsum() + 35) % 140 - 70)
    rows = "".join(
        f"{at},{pitch},{1 + at % 7 / 8},0\n"
        for at, pitch in zip(range(0, 6000, 2), pitches, strict=True)
    )
    (path := tmp_path / "walk.csv").write_text("onset,pitch,duration,staff\n" + rows)
    fit([path], tmp_path / "background.safetensors")
    background = read_checkpoint(tmp_path / "background.safetensors").part("")
    figures = {tuple(np.diff(pitches[at : at + 8])) for at in range(len(pitches) - 7)}
    last_leaps = Counter(figure[-1] for figure in figures)
    for leap in 2, -7:
        surprise = surprise_of(melody([60, 60 + leap]), background)
        (found,) = surprise.of_moves("steps", np.array([0]), np.array([0]))
        assert 2**-found == pytest.approx(last_leaps[leap] / len(figures), rel=0.03)


def test_a_likeness_is_worth_more_the_longer_and_the_closer_it_is():
    changed = [*TUNE[:4], 57, *TUNE[5:]]
    unlike = [60, 62, 64, 65, 64, 62, 60, 59]
    # The first three have the same notes before them, but only the second has those after.
    pitches = [*TUNE, 55, 66, 61, 50] * 2 + [
        *TUNE,
        73,
        73,
        73,
        73,
        *changed,
        74,
        74,
        74,
        74,
        *unlike,
    ]
    surprise, first = surprise_of(melody(pitches)), np.arange(0, 60, 12)
    passages = Passages(surprise.lines, first, first + 7)
    longer, same, varied, other = shared_bits(surprise, passages[[0]], passages[[1, 2, 3, 4]])
    assert longer > same > varied > 0 > other
