import pytest

from scoreio.errors import ParameterError
from scoreio.selection import select
from scoreio.tables.note_table import score_from_table
from tests.tables import notes_of

TRIO = score_from_table(
    {
        "onset": [0, 0, 0, 4, 8, 12],
        "pitch": [72, 72, 60, 74, 62, 76],
        "duration": [1, 2, 1, 1, 1, 1],
        "part": ["Violin I", "Violin II", "Viola", "Violin I", "Viola", "Violin II"],
        "measure": [5, 5, 5, 6, 7, 6],
        "beat_in_measure": [0] * 6,
    }
)


@pytest.mark.parametrize(
    ("parts", "bars", "pitches"),
    [
        (["viola"], None, [60, 62]),
        ([3], None, [60, 62]),
        (["Violin I"], None, [72, 74]),
        (["violin"], None, [72, 74, 76]),
        ([], "6", [74, 76]),
        ([], "-5, 7-", [60, 72, 62]),
        (["1", "Viola"], "6-7", [74, 62]),
    ],
)
def test_parts_and_printed_bars(parts, bars, pitches):
    assert select(TRIO, parts, bars).pitch.tolist() == pitches


def test_a_part_keeps_a_note_that_it_doubles():
    assert notes_of(select(TRIO, ["Violin II"])) == [(0, 72, 2), (12, 76, 1)]


@pytest.mark.parametrize(
    ("parts", "bars", "cause"),
    [
        (["Cello"], None, "no part 'Cello'; its staves are 1 Violin I, 2 Violin II, 3 Viola"),
        ([0], None, "no part '0'"),
        ([], "40-50", "no notes; its bars are 5-7"),
        ([], "7-5", "backwards"),
        ([], "one", "not like"),
    ],
)
def test_a_bad_choice_says_what_there_is(parts, bars, cause):
    with pytest.raises(ParameterError, match=cause):
        select(TRIO, parts, bars)
