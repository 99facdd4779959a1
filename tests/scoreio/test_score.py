import numpy as np
import pytest

from scoreio import patterns as patterns_module
from scoreio.build import make_score
from scoreio.errors import InputError
from scoreio.patterns import Details, Patterns


def duet():
    """Two staves that meet on D4 at tick 2, given out of order and with a grace note."""
    onset, duration, pitch, staff = np.transpose(
        [(2, 1, 62, 0), (0, 2, 64, 0), (0, 2, 60, 1), (2, 4, 62, 1), (1, 0, 70, 0), (3, 1, 65, 0)]
    )
    return make_score(onset, duration, pitch, 2, staff=staff)


def test_rows_are_distinct_sorted_points_and_the_first_note_stands_for_a_unison():
    score = duet()
    assert score.pitch.tolist() == [60, 64, 62, 65]
    assert score.duration.tolist() == [2, 2, 1, 1]
    assert score.written.row.tolist() == [0, 1, 2, 2, 3]
    assert score.estimated == {"spelling", "bars"}
    with pytest.raises(ValueError, match="read-only"):
        score.duration[0] = 9


def test_a_part_keeps_the_notes_that_it_doubles():
    score = duet()
    lower = score.select_written(score.written.staff == 1)
    assert (lower.pitch.tolist(), lower.duration.tolist()) == ([60, 62], [2, 4])


def test_rows_are_found_by_onset_and_pitch():
    rows = duet().rows_at(np.array([2, 2, 9, 1]), np.array([62, 63, 62, 62 + 128]))
    assert rows.tolist() == [2, -1, -1, -1]


def test_the_fingerprint_ignores_key_start_and_time_unit_but_not_a_note():
    score = duet()

    def fingerprint(onset, pitch):
        return make_score(onset, score.duration, pitch, 6).fingerprint()

    assert fingerprint(score.onset * 3 + 30, score.pitch + 5) == score.fingerprint()
    assert fingerprint(score.onset, score.pitch + np.array([0, 0, 0, 1])) != score.fingerprint()


@pytest.mark.parametrize(
    ("duration", "pitch", "cause"), [(1, 128, "outside"), (-1, 60, "negative"), (0, 60, "no notes")]
)
def test_impossible_notes_are_refused(duration, pitch, cause):
    with pytest.raises(InputError, match=f"tune: .*{cause}"):
        make_score([0], [duration], [pitch], 1, title="tune")


def test_patterns_come_back_in_order_whatever_the_block_size(monkeypatch):
    nested = [[[0, 1], [4, 5]], [[2], [3], [6, 7, 8]], [[1, 9]]]
    patterns = Patterns.from_lists(nested, [Details(prototype=k) for k in range(3)])
    monkeypatch.setattr(patterns_module, "BLOCK_NOTES", 4)
    blocks = list(patterns.blocks())
    assert len(blocks) == 3
    assert [[rows.tolist() for rows in each] for block in blocks for each in block] == nested
    assert [each.prototype for each in patterns.take([2, 0]).details] == [2, 0]
    assert patterns.renumbered(np.arange(10) * 2)[-1][0].tolist() == [2, 18]
