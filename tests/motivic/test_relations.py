"""Relations as users meet them: from discovery, from a search and from a saved file."""

import json
from pathlib import Path

import numpy as np
import pytest

import motivic
from motivic import output
from motivic.result import Result
from rpd.melody.copies import without_doublings
from rpd.melody.found import Found, as_patterns
from rpd.melody.inner_voices import with_inner_voices
from scoreio.analysis import Analysis
from scoreio.build import make_score
from scoreio.patterns import Details, Patterns
from scoreio.voices import voice_lines
from tests.rpd.scores import as_lists

EXAMPLE = Path(__file__).parents[2] / "examples" / "example.musicxml"
TUNE, TIMES = np.array([60, 67, 65, 64, 69, 67]), np.array([0, 2, 3, 4, 6, 8])


def said(motif):
    return {tuple(x.rows.tolist()): (x.relation, x.closeness) for x in motif.occurrences}


def quartet(*entries):
    """A score of (start, staff, pitches, speed) entries of the tune's rhythm, and their rows."""
    points = [(start + speed * TIMES, pitch) for start, _, pitch, speed in entries]
    onset, pitch = np.concatenate(points, axis=1)
    staff = np.repeat([each[1] for each in entries], len(TUNE))
    names = "Violin 1", "Violin 2", "Viola", "Cello"
    score = make_score(onset, np.ones_like(onset), pitch, 2, staff=staff, staff_names=names)
    return score, [score.rows_at(*each) for each in points]


@pytest.fixture(scope="module")
def result():
    return motivic.discover(EXAMPLE, level="all")


def test_discovery_search_and_a_saved_file_say_the_same(result, tmp_path):
    result.save(path := tmp_path / "result.json")
    assert [*map(said, motivic.load_result(path))] == [*map(said, result)]
    stored = json.loads(path.read_text())["motifs"][0]["occurrences"]
    assert [(x["relation"], x["closeness"]) for x in stored] == [*said(result[0]).values()]
    discovered, found = said(result[0]), said(motivic.find(result.score, result[0])[0])
    both = discovered.keys() & found.keys()
    assert len(both) > 4
    assert all(discovered[rows] == found[rows] for rows in both)


def test_an_edited_file_is_described_afresh(result, tmp_path):
    result.save(path := tmp_path / "result.json")
    stored = json.loads(path.read_text())
    occurrences = stored["motifs"][0]["occurrences"]
    model = next(each for each in occurrences if each.get("prototype"))
    occurrences.append({"notes": model["notes"][:4], "relation": "exact", "closeness": 1})
    path.write_text(json.dumps(stored))
    assert motivic.load_result(path)[0].occurrences[-1].relation == "head only (4 notes)"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("query", ["Ab4 Bb4 C5 Eb5 Db5 C5 Bb4", "Ab4:1/2 Bb4 C5 Eb5 Db5"])
def test_a_saved_search_is_still_compared_with_its_query(query, version, tmp_path):
    found = motivic.find(EXAMPLE, query, tolerance=0.9)
    found.save(path := tmp_path / "found.json")
    if version == 1:
        stored = json.loads(path.read_text()) | {"version": 1}
        del stored["motifs"][0]["query"]
        path.write_text(json.dumps(stored))
    assert found[0].prototype.closeness < 1
    assert said(motivic.load_result(path)[0]) == said(found[0])


@pytest.mark.parametrize("method", ["learned", "cosiatec"])
def test_tolerance_prunes_by_closeness(method):
    every, near = (motivic.discover(EXAMPLE, method, tolerance=each) for each in (None, 0.03))
    groups = ([x.rows.tolist() for x in m.occurrences if x.closeness >= 0.97] for m in every)
    expected = [group for group in groups if len(group) > 1]
    assert [rows for rows in as_lists(near.analysis.patterns) if len(rows) > 1] == expected
    assert expected != as_lists(every.analysis.patterns)
    assert all(motif.prototype.relation == "exact" for motif in near)


def test_the_alignment_pairs_notes_and_shows_those_without_a_partner():
    score = make_score(
        [*TIMES, 20, 22, 24, 25, 26, 28], [1] * 12, [*TUNE, 60, 67, 64, 65, 69, 67], 2
    )
    (motif,) = Result(Analysis(score, Patterns.from_lists([np.arange(12).reshape(2, 6)])))
    changed = motif.occurrences[1]
    assert [[note and note.name for note in pair] for pair in changed.alignment] == [
        ["C4", "C4"],
        ["G4", "G4"],
        ["F4", None],
        ["E4", "E4"],
        [None, "F4"],
        ["A4", "A4"],
        ["G4", "G4"],
    ]
    assert changed.differing == changed.notes[3:4]


def test_forms_leave_out_the_prototype_and_variants_are_saved(tmp_path):
    mirror = 130 - TUNE
    tunes = TUNE, TUNE + 7, mirror, mirror + np.eye(6, dtype=int)[-1] * 5
    score, rows = quartet(*((16 * at, 0, tune, 1) for at, tune in enumerate(tunes)))
    result = Result(Analysis(score, Patterns.from_lists([rows, rows[2:]])))
    assert result[0].forms == {"inverted": 2, "transposed": 1}
    assert [(x.label, x.model.bar, len(x.occurrences)) for x in result[0].variants] == [
        ("M1a", result[0].prototype.bar, 2),
        ("M1b", result[0].occurrences[2].bar, 2),
    ]
    assert "= M1 inverted" in str(result)
    result.save(tmp_path / "result.json")
    first, second = json.loads((tmp_path / "result.json").read_text())["motifs"]
    assert [each["variant"] for each in first["occurrences"]] == ["M1a", "M1a", "M1b", "M1b"]
    assert second["related"] == ["M1 inverted"]


def test_a_file_describes_only_the_first_of_very_many_patterns(monkeypatch, tmp_path):
    monkeypatch.setattr(output, "MAX_DESCRIBED_NOTES", 100)
    result = motivic.discover(EXAMPLE, "siatec")
    result.save(tmp_path / "all.json")
    stored = json.loads((tmp_path / "all.json").read_text())["motifs"]
    assert ["relation" in stored[at]["occurrences"][1] for at in (0, -1)] == [True, False]
    assert result[-1].occurrences[1].closeness >= 0.95


def test_strict_copies_are_listed_in_any_voice_even_inside_another_motif():
    score, rows = quartet(
        (0, 0, TUNE + 12, 1), (20, 0, TUNE + 12, 1), (23, 2, 120 - TUNE, 1), (40, 3, TUNE - 17, 2)
    )
    taken = np.ones(len(score), bool)
    patterns = as_patterns(with_inner_voices(voice_lines(score), [Found(rows[:2], 0, 0.5)], taken))
    assert as_lists(patterns) == [[each.tolist() for each in rows]]


def completed(score, *occurrences, level="motif"):
    motif, taken = Found([*occurrences], 0, 0.5, level), np.ones(len(score), bool)
    found = with_inner_voices(voice_lines(score), [motif], taken)
    return as_lists(without_doublings(score, as_patterns(found)))[0]


def test_a_strict_copy_replaces_a_reading_of_it_with_other_ends():
    score, rows = quartet(*((10 * at, 0, TUNE + at, 1) for at in range(4)))
    head, overlong = rows[1][:4], np.concatenate(rows[2:])
    assert completed(score, rows[0], head, overlong) == [each.tolist() for each in rows]
    assert completed(score, rows[0], head, overlong, level="section")[2] == overlong.tolist()


def test_a_strict_copy_is_not_lost_as_the_doubling_of_a_loose_one():
    loose = TUNE + np.array([16, 16, 16, 16, 12, 23])
    score, rows = quartet((0, 0, TUNE, 1), (20, 0, loose, 1), (20, 1, TUNE, 1))
    assert completed(score, *rows[:2]) == [rows[0].tolist(), rows[2].tolist()]


def test_the_copies_are_those_of_the_part_that_leads_the_prototype():
    upper = TUNE + np.array([12, 12, 12, 12, 16, 12])
    score, rows = quartet((0, 1, TUNE, 1), (0, 0, upper, 1), (20, 2, upper - 24, 1))
    assert completed(score, *rows[:2]) == [each.tolist() for each in rows[1:]]


def test_a_doubled_statement_is_one_occurrence_of_the_leading_part():
    tutti = [(0, 3, TUNE - 24, 1), (0, 2, TUNE - 3, 1), (0, 1, TUNE + 12, 1)]
    mirror, unison = (0, 0, 150 - TUNE, 1), [(20, 2, TUNE, 1), (20, 3, TUNE, 1)]
    score, rows = quartet(*tutti, mirror, *unison)
    patterns = without_doublings(score, Patterns.from_lists([rows], [Details()]))
    (motif,) = Result(Analysis(score, patterns))
    assert [each.parts for each in motif.occurrences] == [("Violin 2",), ("Violin 1",), ("Viola",)]
    assert motif.prototype.parts == ("Violin 2",)
