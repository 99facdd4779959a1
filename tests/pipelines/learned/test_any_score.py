"""What holds for the default method on every score."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motivic
from benchmarks.planted import fugue
from scoreio.build import make_score


@st.composite
def scores(draw):
    """A few phrases, with chords and rests, played in any order and key with silences between."""
    note = st.tuples(st.integers(0, 4), st.integers(1, 8), st.integers(40, 80), st.integers(0, 2))
    phrases = draw(st.lists(st.lists(note, min_size=1, max_size=30), min_size=1, max_size=3))
    playing = st.tuples(st.sampled_from(phrases), st.sampled_from([0, 0, 7]), st.integers(0, 2))
    time, notes = draw(st.integers(-3, 3)), []
    for phrase, shift, silence in draw(st.lists(playing, min_size=1, max_size=12)):
        for gap, duration, pitch, staff in phrase:
            time += gap
            notes.append((time, duration, pitch + shift, staff))
        time += 64 * silence
    onset, duration, pitch, staff = np.array(notes).T
    return make_score(onset, duration, pitch, 2, staff=staff if draw(st.booleans()) else None)


def as_lists(result):
    return [[rows.tolist() for rows in pattern] for pattern in result.analysis.patterns]


@settings(max_examples=60)
@given(scores())
def test_any_valid_score_gives_a_valid_result(tmp_path_factory, score):
    result = motivic.discover(score, level="all")
    for pattern, motif in zip(as_lists(result), result.motifs, strict=True):
        assert len({tuple(rows) for rows in pattern}) == len(pattern) > 1
        assert all(rows and rows[0] >= 0 and rows[-1] < len(score) for rows in pattern)
        assert 0 <= motif.confidence <= 1
        assert motif.prototype.relation == "exact"
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.unlink(missing_ok=True)
    result.save(path)
    assert as_lists(motivic.load_result(path, score)) == as_lists(result)


def test_a_section_is_not_carried_into_a_long_rest():
    rng = np.random.default_rng(0)
    verse, chorus = rng.integers(60, 75, (2, 64))
    starts = [(0, verse), (64, chorus), (192, verse), (256, chorus), (320, chorus)]
    onset = np.concatenate([start + np.arange(64) for start, _ in starts])
    pitch = np.concatenate([tune for _, tune in starts])
    onset, pitch = np.append(onset, [191, 383 + 64]), np.append(pitch, [60, 60])
    sections = as_lists(
        motivic.discover(make_score(onset, 1 + 0 * onset, pitch, 2), level="section")
    )
    assert sections
    assert min(len(rows) for section in sections for rows in section) >= 60


@pytest.mark.parametrize("seed", range(3))
def test_top_gives_the_start_of_one_list(seed):
    score = fugue(seed)[0]
    longest = as_lists(motivic.discover(score, top=30))
    for top in (None, 1, 2, 5):
        some = as_lists(motivic.discover(score, top=top))
        assert some == longest[: len(some)]
