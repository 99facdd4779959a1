import numpy as np

from rpd.learned.inner_voices import with_inner_voices
from rpd.learned.priors import confidence
from rpd.learned.ranked import RankedMotif
from rpd.melody.passages import Passages
from scoreio.build import make_score
from scoreio.lines import staff_lines

TURN, SCALE = np.array([72, 74, 72, 71, 72, 79, 76, 72]), np.array([72, 74, 76, 77, 79, 81, 83, 84])


def passages_of(score, starts):
    lines, _ = staff_lines(score, score.pitch[score.written.row])
    return Passages(lines, np.array(starts), np.array(starts) + 7)


def test_an_opening_idea_outranks_an_equal_one_and_scales_and_bass_figures_come_last():
    pitch = np.concatenate([TURN, TURN, SCALE, TURN - 24] * 2)
    score = make_score(np.arange(64), np.ones(64), pitch, 2, staff=0)
    opening, later, scale, bass = (
        confidence(0.5, passages_of(score, [start, start + 32]), 0) for start in (0, 8, 16, 24)
    )
    assert 1 > opening > later > max(scale, bass) > 0


def test_a_statement_in_an_inner_voice_is_added_but_a_doubling_is_not():
    time = np.arange(8)
    onset = np.concatenate((time, time + 16, time + 8, time + 16, [8]))
    pitch = np.concatenate((TURN, TURN, TURN - 12, TURN - 12, [90]))
    voice = [0] * 16 + [1] * 16 + [0]
    score = make_score(onset, [1] * 32 + [8], pitch, 2, staff=0, voice=voice)
    ((occurrences, prototype),) = with_inner_voices(
        [RankedMotif(passages_of(score, [0, 16]), 1, 0.5)], []
    )
    assert [score.pitch[rows].tolist() for rows in occurrences] == [
        (TURN + shift).tolist() for shift in (0, -12, 0)
    ]
    assert prototype == 2


def test_a_motif_listed_only_on_request_takes_no_statement_from_a_better_one():
    pitch = np.concatenate([TURN, SCALE] * 3)
    score = make_score(np.arange(48), np.ones(48), pitch, 2, staff=0)
    best, extra = (
        RankedMotif(passages_of(score, starts), 0, 0.5) for starts in ([0, 16], [12, 28])
    )
    for listed in ([best], [best, extra]):
        assert [rows[0] for rows in with_inner_voices(listed, [best])[0][0]] == [0, 16, 32]
