import numpy as np
import pandas as pd
import pytest

from scoreio.errors import InputError, LimitError
from scoreio.tables.note_table import score_from_table
from tests.tables import bars_of, notes_of, waltz

NOTES = [(0, 60, 1), (1, 63, 1 / 3), (4 / 3, 67, 2)]
COLUMNS = dict(zip(("onset", "pitch", "duration"), zip(*NOTES, strict=True), strict=True))


@pytest.mark.parametrize(
    "table",
    [
        NOTES,
        np.array(NOTES, np.float32),
        COLUMNS,
        pd.DataFrame(COLUMNS, index=[7, 3, 5]),
        pd.DataFrame(NOTES),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pd.DataFrame(COLUMNS).to_records(),
        pd.DataFrame(NOTES, columns=["offset", "midi", "quarterLength"]),
    ],
)
def test_every_kind_of_table(table):
    assert notes_of(score_from_table(table)) == NOTES


def test_a_partitura_note_array():
    floats = ["onset_beat", "onset_quarter", "duration_quarter"]
    integers = ["pitch", "voice", "staff", "octave", "ts_beats", "ts_beat_type"]
    kind = [
        *((name, "f4") for name in floats),
        *((name, "i4") for name in integers),
        ("step", "U1"),
    ]
    rows = [(-1, -0.5, 0.5, 63, 1, 1, 4, 6, 8, "D"), (0, 0, 3, 46, 5, 2, 2, 6, 8, "B")]
    score = score_from_table(np.array(rows, kind))
    assert notes_of(score) == [(-0.5, 63, 0.5), (0, 46, 3)]
    assert bars_of(score) == [(-3, 3, 0, "6/8"), (0, 3, 1, "6/8")]
    assert [score.morphetic.tolist(), score.staff.tolist()] == [[61, 52], [0, 1]]
    assert score.voice.tolist() == [0, 0]
    assert not score.estimated


@pytest.mark.parametrize(
    ("ties", "durations"),
    [
        ({"tie": ["start", "continue", "stop", None]}, [3, 1]),
        ({"tied": [1, 0, -1, np.nan]}, [3, 1]),
        ({"tied": [1, 0, 0, 0]}, [1, 1, 1, 1]),
    ],
)
def test_tied_noteheads_are_one_note_if_both_ends_are_marked(ties, durations):
    table = pd.DataFrame({"onset": range(4), "pitch": 60, "duration": 1} | ties)
    assert score_from_table(table).duration.tolist() == durations


def test_a_fourth_column_of_velocities_is_not_taken_for_staves():
    score = score_from_table([(0, 60, 1, 64), (1, 62, 1, 90)])
    assert (score.staff.tolist(), "staves" in score.estimated) == ([0, 0], True)


def test_bare_points_last_until_the_next_onset():
    score = score_from_table([(0, 60), (0.5, 62), (100, 64)])
    assert notes_of(score) == [(0, 60, 0.5), (0.5, 62, 4), (100, 64, 1)]
    assert "durations" in score.estimated


@pytest.mark.parametrize(
    ("columns", "staves", "names"),
    [
        ({"part": ["Voice", "Piano", "Voice"]}, [0, 1, 0], ("Voice", "Piano")),
        ({"part": ["Viola", "Cello", "VIOLA."]}, [0, 1, 0], ("Viola", "Cello")),
        ({"staff": ["RH", "LH", "LH"]}, [0, 1, 1], ("RH", "LH")),
        (
            {"part": ["Voice", "Piano", "Piano"], "staff": [1, 2, 1]},
            [0, 2, 1],
            ("Voice", "Piano", "Piano"),
        ),
    ],
)
def test_parts_and_staves(columns, staves, names):
    score = score_from_table(COLUMNS | columns)
    assert (score.staff.tolist(), score.staff_names) == (staves, names)


def test_a_blank_spelling_is_filled_and_the_rest_kept():
    score = score_from_table(pd.DataFrame(COLUMNS | {"morphetic_pitch": [59, 61, None]}))
    assert score.morphetic.tolist() == [59, 61, 64]
    assert "spelling" in score.estimated


def table_with(onset, **columns):
    return score_from_table(
        {"onset": onset, "pitch": [60] * len(onset), "duration": [0.5] * len(onset)} | columns
    )


def test_stated_bars_may_be_empty_overfull_or_change_metre():
    score = table_with(
        [0, 9, 12.5, 15],
        measure=[1, 4, 4, 5],
        beat_in_measure=[0, 0, 3.5, 1],
        time_signature=["3/4", "3/4", "3/4", "6/8"],
    )
    assert bars_of(score) == [
        (0, 3, 1, "3/4"),
        (3, 3, 2, "3/4"),
        (6, 3, 3, "3/4"),
        (9, 5, 4, "3/4"),
        (14, 3, 5, "6/8"),
    ]


def test_bar_numbers_alone_give_bars_through_rests_and_a_repeat():
    once = [(-1, 0), (0, 1), (2, 1), (4, 2), (6, 3), (9, 4), (15, 6), (18, 7), (21, 8)]
    onset, measure = np.array(once + [(time + 24, bar) for time, bar in once]).T
    numbers = [0, *range(1, 9), *range(1, 9)]
    expected = [(3 * at - 3, 3, number, "3/4") for at, number in enumerate(numbers)]
    assert bars_of(table_with(onset, measure=measure)) == expected


def test_a_measure_column_that_never_changes_is_ignored():
    assert "bars" in table_with(np.arange(20), measure=[1] * 20).estimated


def test_played_times_are_snapped_and_free_ones_refused():
    rows, noise = waltz(), np.random.default_rng(0)
    played = rows.copy()
    played[:, 0] += noise.normal(0, 0.02, len(rows))
    played[:, 2] *= 0.9
    assert notes_of(score_from_table(played)) == notes_of(score_from_table(rows))
    played[:, 0] = np.cumsum(noise.uniform(0.1, 0.6, len(rows)))
    with pytest.raises(InputError, match="fit no grid"):
        score_from_table(played)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([], "no notes"),
        (None, "not a table"),
        ([60, 62, 64], "not a table"),
        ([(0, 60, 1), (1, 62)], "not a table"),
        (np.zeros((2, 3, 3)), "not a table"),
        (COLUMNS | {"staff": [0]}, "one length"),
        (COLUMNS | {"pitch": [60, None, 62]}, "row 1: pitch 'None' is not a number"),
    ],
)
def test_bad_tables_are_refused(table, cause):
    with pytest.raises(InputError, match=f"the table: .*{cause}"):
        score_from_table(table)


def test_a_table_too_long_to_estimate_is_read_once_it_gives_bars_and_staves(monkeypatch):
    monkeypatch.setattr("scoreio.tables.note_table.MAX_ESTIMATED_NOTES", 2)
    table = {"onset": [0, 1, 2], "pitch": [60, 62, 64], "duration": [1, 1, 1]}
    with pytest.raises(LimitError, match="the table: it is past the limit of 2 notes without bars"):
        score_from_table(table)
    assert len(score_from_table(table | {"staff": [0] * 3, "time_signature": ["3/4"] * 3})) == 3
