import numpy as np
import pytest

from scoreio.build import make_score
from scoreio.lines import staff_lines
from scoreio.parts import split_into_parts

TIME = np.arange(8)
TUNE, BASS = np.array([72, 74, 76, 79, 77, 76, 74, 72]), np.array([48, 55, 52, 48, 53, 55, 43, 48])


def score_of(*parts):
    """Each part is (pitches, staff, voice)."""
    pitch, staff, voice = zip(*parts, strict=True)
    onset, staff, voice = np.tile(TIME, len(parts)), np.repeat(staff, 8), np.repeat(voice, 8)
    return make_score(onset, 1 + 0 * onset, np.concatenate(pitch), 1, staff=staff, voice=voice)


def pitches_by_staff(score):
    pitch, staff = score.pitch[score.written.row], score.written.staff
    return [pitch[staff == each].tolist() for each in np.unique(staff)]


def test_each_voice_gets_a_staff():
    parts = split_into_parts(score_of((TUNE, 0, 0), (TUNE - 4, 0, 1), (BASS, 1, 0)))
    assert pitches_by_staff(parts.score) == [x.tolist() for x in (TUNE, TUNE - 4, BASS)]
    assert parts.is_kept.all()


@pytest.mark.parametrize("interval", [0, 12, -12])
@pytest.mark.parametrize(("staff", "voice"), [(2, 0), (0, 1)])
def test_a_part_that_only_doubles_an_earlier_one_is_left_out(interval, staff, voice):
    score = score_of((TUNE, 0, 0), (BASS, 1, 0), (TUNE + interval, staff, voice))
    parts = split_into_parts(score)
    assert pitches_by_staff(parts.score) == [TUNE.tolist(), BASS.tolist()]
    restored = parts.restored(parts.score.pitch)
    assert np.array_equal(restored, score.pitch * parts.is_kept)


def test_a_part_that_goes_its_own_way_stays_and_its_doubled_notes_are_known():
    second = np.concatenate((TUNE[:5] - 12, [50, 57, 52]))
    score = split_into_parts(score_of((TUNE, 0, 0), (second, 1, 0))).score
    lines, _ = staff_lines(score, score.pitch[score.written.row])
    assert lines.doublers.tolist() == [2, 2, 2, 2, 2, 1, 1, 1] * 2
    assert lines.repeat_weight.tolist() == [0.5] * 5 + [1] * 3 + [0.5] * 5 + [1] * 3


def test_a_doubling_is_left_out_though_its_own_notes_are_written_twice():
    score = score_of((TUNE, 0, 0), (TUNE, 0, 0), (TUNE + 12, 1, 0), (TUNE + 12, 1, 0))
    assert pitches_by_staff(split_into_parts(score).score) == [TUNE.tolist()]
