import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scoreio.build import make_score
from scoreio.voices import top_lines, voice_lines

NOTES = st.lists(
    st.tuples(st.integers(0, 20), st.integers(1, 6), st.integers(55, 70), st.integers(0, 2)),
    min_size=1,
    max_size=40,
)


def score_of(notes, **columns):
    """From (onset, duration, pitch) triples."""
    return make_score(*np.array(notes).T, 1, **columns)


def pitches(lines):
    return sorted(lines.pitch[lines.line == line].tolist() for line in np.unique(lines.line))


CROSSING = [(0, 1, 64), (1, 1, 62), (2, 1, 60), (0, 1, 60), (1, 1, 62), (2, 1, 65)]


def test_the_files_staves_may_cross_and_share_a_unison():
    lines = voice_lines(score_of(CROSSING, staff=[0, 0, 0, 1, 1, 1]))
    assert pitches(lines) == [[60, 62, 65], [64, 62, 60]]


def test_the_files_voices_are_followed_within_a_staff():
    lines = voice_lines(score_of(CROSSING, staff=0, voice=[0, 0, 0, 1, 1, 1]))
    assert pitches(lines) == [[60, 62, 65], [64, 62, 60]]


def test_a_held_voice_is_not_continued():
    notes = [(0, 4, 72), (4, 1, 71), (0, 1, 67), (1, 1, 69), (2, 1, 71), (3, 1, 67), (4, 1, 65)]
    assert pitches(voice_lines(score_of(notes, staff=0))) == [[67, 69, 71, 67, 65], [72, 71]]


def test_a_voice_resumes_after_a_rest():
    upper, lower = [(0, 1, 76), (3, 1, 77)], [(at, 1, 60 + at) for at in range(4)]
    assert pitches(voice_lines(score_of(upper + lower, staff=0))) == [[60, 61, 62, 63], [76, 77]]


def test_estimated_staves_do_not_cut_a_line():
    score = score_of([(at, 1, 36 + 2 * at) for at in range(30)])
    assert pitches(voice_lines(score)) == [list(range(36, 96, 2))]


def test_a_played_legato_is_one_voice():
    notes = [(10 * at, 11, 60 + at) for at in range(5)]
    assert pitches(voice_lines(score_of(notes, staff=0))) == [[60, 61, 62, 63, 64]]


def test_the_top_line_passes_over_notes_under_a_held_one():
    score = score_of(
        [(0, 2, 72), (0, 1, 60), (1, 1, 64), (2, 1, 67), (2, 1, 48)], staff=[0, 1, 1, 0, 1]
    )
    assert pitches(top_lines(score, by_staff=False)) == [[72, 67]]
    assert pitches(top_lines(score, by_staff=True)) == [[60, 64, 48], [72, 67]]


@given(NOTES)
def test_every_note_is_in_one_line_that_moves_forward_in_one_staff(notes):
    *columns, staff = np.array(notes).T
    score = make_score(*columns, 1, staff=staff)
    lines = voice_lines(score)
    assert sorted(lines.note) == list(range(len(notes)))
    goes_on = ~lines.is_last[:-1]
    assert (np.diff(lines.onset)[goes_on] > 0).all()
    assert not np.diff(score.written.staff[lines.note])[goes_on].any()
