import csv
import json

import pytest

import motivic
from benchmarks.planted import fugue
from scoreio.spelling import note_name
from scoreio.tables.note_csv import write_note_csv
from tests.motivic.command_line import output_of, refusal_of

SCORE, PLANTED = fugue(0)
SUBJECT = PLANTED["subject"][0]
ENTRIES = sorted(rows.tolist() for rows in PLANTED["subject"])
PASSAGE = f"1:1-{SCORE.onset[SUBJECT[-1]] // 16 + 1}:3.5 {SCORE.staff[SUBJECT[0]] + 1}"
NOTES = " ".join(
    f"{note_name(SCORE.pitch[row], SCORE.morphetic[row])}:{SCORE.duration[row]}/4"
    for row in SUBJECT
)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "scores" / "fugue.csv"
    path.parent.mkdir()
    path.write_text(write_note_csv(SCORE))
    return path


def entries(result):
    return sorted(each.rows.tolist() for each in result[0].occurrences)


def test_every_kind_of_query_finds_the_entries(path, tmp_path):
    first = motivic.find(path, PASSAGE, top=1)
    first.save(tmp_path / "first.json")
    first.save(tmp_path / "first.txt")
    small = tmp_path / "subject.csv"
    small.write_text(write_note_csv(SCORE.select(first.analysis.patterns.covered(len(SCORE)))))
    saved = [tmp_path / "first.json", f"{tmp_path}/first.json:m1", f"{tmp_path}/first.txt:1"]
    for query in (NOTES, PASSAGE, small, str(small), motivic.load(small), *saved, first, first[0]):
        assert entries(motivic.find(path, query)) == ENTRIES, query


def test_matches_are_ranked_and_named(path):
    matches = motivic.find(path, PASSAGE)[0].occurrences
    closeness = [each.closeness for each in matches]
    assert closeness == sorted(closeness, reverse=True)
    assert (matches[0].closeness, matches[0].relation, matches[0].bar) == (1, "exact", 1)
    kinds = {each.relation.split()[0].rstrip(",") for each in matches}
    assert {"tonal", "inverted", "augmented"} <= kinds


def test_the_table_lists_each_match(path):
    table = output_of("find", path, "--query", NOTES)
    assert f"{len(ENTRIES)} occurrences in" in table
    assert "Closeness" in table
    assert "inverted" in table


def test_no_match_is_an_empty_result(path, tmp_path):
    query = "C2:1/3 F#6 C#2 B6:2 Eb2:1/3"
    assert "no match" in output_of("find", path, "--query", query)
    output_of(
        "find", path, "--query", query, "-o", tmp_path / "none.json", "-o", tmp_path / "none.html"
    )
    assert not len(motivic.load_result(tmp_path / "none.json"))


def test_a_passage_may_lie_outside_the_bars_searched(path, tmp_path):
    output_of("find", path, "-q", PASSAGE, "--bars", "12-", "-o", tmp_path / "late.json")
    bars = [each.bar for each in motivic.load_result(tmp_path / "late.json")[0].occurrences]
    assert len(bars) == sum(SCORE.onset[rows[0]] >= 11 * 16 for rows in ENTRIES)


def test_a_passage_may_name_a_voice_or_take_chords():
    notes = {"onset": [0, 1, 2] * 2, "duration": [1] * 6, "pitch": [72, 74, 76, 64, 62, 60]}
    for voices in ({}, {"voice": [0, 0, 0, 1, 1, 1]}):
        score = motivic.load(notes | {"staff": [0] * 6, "time_signature": ["4/4"] * 6} | voices)
        assert motivic.find(score, "1")[0].prototype.names() == "C5 D5 E5"
        assert motivic.find(score, "1 voice 2")[0].prototype.names() == "E4 D4 C4"
        assert motivic.find(score, "1:2-1:3 chords")[0].prototype.names() == "D4+D5 C4+E5"


def test_a_passage_is_its_melody_without_the_accompaniment():
    tune = [(0, 1, 72, 0), (1, 1, 70, 0), (3, 1, 75, 0)]
    broken = [(at / 4, 1 / 4, 56 - 5 * (at % 2), 1) for at in range(16)]
    names = ("onset", "duration", "pitch", "staff")
    notes = [dict(zip(names, note, strict=True), time_signature="4/4") for note in tune + broken]
    score = motivic.load(notes)
    assert [note.pitch for note in motivic.find(score, "1")[0].prototype.notes] == [72, 70, 75]


def test_each_query_that_matches_gives_a_motif(path, tmp_path):
    queries = [NOTES, "C2:1/3 F#6 C#2 B6:2 Eb2:1/3", "contour: U U D"]
    together = motivic.find(path, queries)
    assert [entries([motif]) for motif in together] == [
        entries(motivic.find(path, query)) for query in queries[::2]
    ]
    options = [part for query in queries for part in ("-q", query)]
    assert "M2: contour" in output_of("find", path, *options, "--top", 1)
    output_of("find", path, *options, "-o", tmp_path / "two.json", "-o", tmp_path / "two.html")
    assert len(motivic.load_result(tmp_path / "two.json")) == 2


def test_a_saved_search_keeps_its_closeness_and_words(path, tmp_path):
    own = motivic.find(path, PASSAGE)[0]
    for number, query in enumerate((NOTES, PASSAGE, own, "rhythm: 1/2 1/2 1")):
        result = motivic.find(path, query)
        result.save(saved := tmp_path / f"{number}.json")
        before, after = (
            [(each.closeness, each.relation) for each in motifs[0].occurrences]
            for motifs in (result, motivic.load_result(saved))
        )
        assert before == after


def test_ornamented_returns_are_found_from_an_opening(shared):
    result = motivic.find(shared / "scores/musicxml/chopin_nocturne_op9_2.mxl", "1-2")
    assert sorted(each.bar for each in result[0].occurrences) == [1, 5, 13, 21]


def test_a_folder_is_searched_for_a_passage_of_one_score(path, tmp_path):
    (path.parent / "other.csv").write_text(write_note_csv(fugue(1)[0]))
    output_of("find", path.parent, "-q", PASSAGE, "--source", path, "--out-dir", tmp_path / "out")
    with (tmp_path / "out" / "summary.csv").open() as summary:
        counts = [int(row["first_pattern_count"]) for row in csv.DictReader(summary)]
    assert counts == [len(ENTRIES), 0]
    assert PASSAGE in json.loads((tmp_path / "out" / "fugue.json").read_text())["settings"]["query"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-q", "G4 H4"], ">>>H4"),
        (["-q", "900-901"], "bar 900 is not there"),
        (["-q", "1:7-2"], "bar 1 has 4 beats"),
        (["-q", "1-2 Tuba"], "no part 'Tuba'"),
        (["-q", "1-2 voice 9"], "no voice 9"),
        (["-q", "1:1-1:1"], "fewer than two notes"),
        (["-q", "missing.mid"], "missing.mid"),
        (["-q", "C4 D4", "--tolerance", "2"], "from 0 to 1"),
        (["-q", "C4 D4", "--forms", "upside-down"], "must be one of"),
        (["-q", "C4 D4", "--top", "0"], "top must be"),
    ],
)
def test_refusals(path, arguments, cause):
    assert cause in refusal_of("find", path, *arguments)


def test_inversions_are_found_in_a_piece_that_the_figure_fills(shared):
    result = motivic.find(shared / "scores/kern/bach_invention_01.krn", "C4:1/4 D E F D E C")
    bars = [each.bar for each in result[0].occurrences if each.relation == "inverted"]
    assert bars[:4] == [3, 3, 4, 4]


def test_the_querys_file_is_never_overwritten(path, tmp_path):
    saved = tmp_path / "first.json"
    motivic.find(path, PASSAGE).save(saved)
    before = saved.read_bytes()
    refusal_of("find", path, "-q", f"{saved}:M1", "-o", saved)
    assert saved.read_bytes() == before
    assert "no pattern T1; it has M1" in refusal_of("find", path, "-q", f"{saved}:T1")


def test_an_empty_result_names_the_levels_that_were_sought(tmp_path):
    (tmp_path / "two.csv").write_text("onset,pitch,duration\n0,60,1\n1,62,1\n")
    table = output_of("discover", tmp_path / "two.csv", "--level", "theme,section")
    assert "no themes or sections in 2 notes" in table
