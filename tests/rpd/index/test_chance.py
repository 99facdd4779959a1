import numpy as np
import pytest

from rpd.index.chance import LEAPS, Chance, counts_of
from rpd.index.evidence import Weigher
from rpd.index.sketch import Sketch
from rpd.search import Texture
from rpd.search.typed import parse_query
from scoreio.tables.note_table import score_from_table


def chance_in(pitch, duration):
    onset = np.cumsum(duration) - duration
    score = score_from_table(
        {
            "onset": onset,
            "pitch": pitch,
            "duration": duration,
            "voice": 0 * pitch,
            "staff": 0 * pitch,
        }
    )
    return Chance.of([counts_of(Sketch.of(Texture(score))).tobytes()])


def test_an_interval_that_always_follows_is_no_surprise():
    chance = chance_in(np.tile([60, 62], 2000), np.ones(4000))
    assert chance.melody_bits(np.array([[2], [-2], [2]]) == LEAPS) == pytest.approx(
        [1, 0, 0], abs=0.01
    )


@pytest.mark.parametrize(
    ("query", "leaps", "gaps"),
    [
        ("C4 D4 C#4", [2, -1], None),
        ("semitones: 1 1 -2", [1, 1, -2], None),
        ("C4:1 D4:1/2 C#4", [2, -1], [1, 0.5]),
    ],
)
def test_random_music_has_as_many_copies_as_chance_is_said_to_give(query, leaps, gaps):
    random = np.random.default_rng(0)
    pitch = 30 + abs(random.choice([-2, -1, 1, 2], 20_000).cumsum() % 120 - 60)
    duration = random.choice([0.5, 1], len(pitch))
    windows = np.lib.stride_tricks.sliding_window_view
    is_copy = (windows(np.diff(pitch), len(leaps)) == leaps).all(axis=1)
    if gaps:
        is_copy &= (windows(duration[:-1], len(gaps)) == gaps).all(axis=1)
    weigher = Weigher(parse_query(query), chance_in(pitch, duration))
    assert weigher.expected(weigher.of_grades[1]) == pytest.approx(is_copy.sum(), rel=0.2)
