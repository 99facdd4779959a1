from mnid.cnn.roll import LONGEST_NOTE, LONGEST_STEP, Roll
from tests.mnid.scores import score_of


def test_a_note_loses_its_last_column_unless_it_has_only_one():
    roll = Roll.of(score_of([(-12, 12, 60), (0, 3, 60), (8, 1, 62)], ticks=24))
    note, column = roll.pixels()
    assert list(zip(note, column, strict=True)) == [(0, 0), (0, 1), (0, 2), (1, 4), (2, 7)]


def test_long_notes_and_silences_are_cut_short():
    roll = Roll.of(score_of([(0, 10**8, 60), (10**9, 1, 60)], ticks=1))
    assert roll.start.tolist() == [0, LONGEST_STEP]
    assert roll.length.tolist() == [LONGEST_NOTE, 8]
