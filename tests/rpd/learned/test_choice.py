import numpy as np

from rpd.learned.evidence import follow_lines
from rpd.learned.priors import confidence
from rpd.learned.ranked import RankedMotif, covered, led_by
from rpd.melody.found import Found
from rpd.melody.inner_voices import with_inner_voices
from rpd.melody.passages import Passages
from scoreio.build import make_score
from scoreio.voices import voice_lines

TURN, SCALE = np.array([72, 74, 72, 71, 72, 79, 76, 72]), np.array([72, 74, 76, 77, 79, 81, 83, 84])


def evidence_of(score, inside):
    probability = np.tile(np.asarray(inside, np.float32)[score.written.row, None], 3)
    return follow_lines(score, probability, np.ones((len(probability), 1, 1), np.float32))


def test_an_opening_idea_outranks_an_equal_one_and_scales_and_accompaniments_come_last():
    pitch = np.concatenate([TURN, TURN, SCALE] * 2 + [TURN - 24] * 6)
    staff = np.repeat([0, 1], 48)
    score = make_score(np.tile(np.arange(48), 2), np.ones(96), pitch, 2, staff=staff)
    evidence = evidence_of(score, np.where(score.staff == 0, 0.8, 0.4))
    opening, later, scale, bass = (
        confidence(evidence, 0.5, Passages(evidence.lines, first, first + 7), 0)
        for first in np.add.outer([0, 8, 16, 48], [0, 24])
    )
    assert 1 > opening > later > max(scale, bass) > 0


def test_an_implied_melody_is_drawn_out_of_its_figuration_but_a_short_link_is_not():
    figured = np.column_stack((TURN, TURN - 14, TURN - 10)).ravel()
    pitch = np.concatenate((figured, SCALE, SCALE, [60], SCALE))
    score = make_score(np.arange(len(pitch)), np.ones(len(pitch)), pitch, 4, staff=0)
    lines = evidence_of(score, np.where(pitch > 70, 0.9, 0.05)).lines
    assert lines.pitch[lines.line == 0].tolist() == [*TURN, *SCALE, *SCALE, 60, *SCALE]


def test_of_two_statements_that_sound_together_only_the_better_is_kept():
    onset = np.concatenate((np.arange(8), np.arange(1, 8), np.arange(4, 12)))
    pitch = np.concatenate((TURN, TURN[1:] - 12, TURN - 19))
    score = make_score(onset, np.ones(23), pitch, 2, staff=np.repeat([0, 1, 2], [8, 7, 8]))
    lines = evidence_of(score, np.ones(23)).lines
    passages = Passages(lines, np.array([0, 8, 15]), np.array([7, 14, 22]))
    assert passages.best_apart(np.array([0.5, 0.9, 0.2])).tolist() == [1, 2]


def test_a_subject_leads_and_takes_the_place_of_its_own_parts():
    subject = Found([np.arange(8), np.arange(20, 28)], 0, 0.9)
    head, other = (Found([np.arange(4) + x, np.arange(4) + x + 20], 0, 0.95) for x in (0, 7))
    first, second = led_by(subject, [head, other])
    assert first is subject
    assert (second.occurrences, second.confidence) == (other.occurrences, 0.9)


def test_a_statement_in_an_inner_voice_is_added_but_a_doubling_is_not():
    time = np.arange(8)
    onset = np.concatenate((time, time + 16, time + 8, time + 16, [8]))
    pitch = np.concatenate((TURN, TURN, TURN - 12, TURN - 12, [90]))
    voice = [0] * 16 + [1] * 16 + [0]
    score = make_score(onset, [1] * 32 + [8], pitch, 2, staff=0, voice=voice)
    motif = Found([score.rows_at(time + start, TURN) for start in (0, 16)], 1, 0.5)
    (found,) = with_inner_voices(voice_lines(score), [motif], np.zeros(len(score), bool))
    assert [score.onset[rows[0]] for rows in found.occurrences] == [0, 16, 8]


def test_a_motif_listed_only_on_request_takes_no_statement_from_a_better_one():
    score = make_score(np.arange(48), np.ones(48), np.concatenate([SCALE, TURN] * 3), 2, staff=0)
    best, extra = (Found([np.arange(8) + x for x in xs], 0, 0.5) for xs in ([0, 16], [12, 28]))
    for listed in ([best], [best, extra]):
        found = with_inner_voices(voice_lines(score), listed, covered([best], 48))[0]
        assert [rows[0] for rows in found.occurrences] == [0, 16, 32]


def test_a_head_and_tail_around_an_added_note_are_joined_but_whole_statements_are_not():
    decorated = np.insert(TURN, 5, 76)
    onset = np.concatenate((2 * np.arange(16), 32 + np.insert(2 * np.arange(8), 5, 9)))
    score = make_score(onset, np.ones(25), np.concatenate((TURN, TURN, decorated)), 4, staff=0)
    lines = evidence_of(score, np.ones(25)).lines
    found = Passages(lines, np.array([0, 8, 16, 22]), np.array([7, 15, 20, 24]))
    joined = RankedMotif(found, 1, 0.5).with_halves_joined()
    assert joined.occurrences.first.tolist() == [0, 8, 16]
    assert joined.occurrences.last.tolist() == [7, 15, 24]
    assert joined.prototype == 1
