import csv
import json
from dataclasses import replace
from pathlib import Path

import miditoolkit
import mir_eval
import numpy as np
import pytest

from scoreio import patterns as patterns_module
from scoreio.analysis import Analysis, Description
from scoreio.errors import InputError, LimitError
from scoreio.files import write_whole
from scoreio.load import load_analysis, load_score
from scoreio.patterns import Details, Patterns
from scoreio.results import result_midi as midi_writer
from scoreio.results.save import WRITERS
from scoreio.tables.note_table import score_from_table
from tests.tables import bars_of, duet_analysis, everything_in, notes_of, points_of

SAMPLE = Path(__file__).parent / "data" / "result_v1.json"
DUET = duet_analysis()


@pytest.fixture
def save(tmp_path):
    def save(analysis, extension):
        write_whole(path := tmp_path / f"result{extension}", WRITERS[extension](analysis))
        return path

    return save


@pytest.fixture
def edited(tmp_path):
    def edited(change):
        change(result := json.loads(SAMPLE.read_text("utf-8")))
        (path := tmp_path / "edited.json").write_text(json.dumps(result))
        return path

    return edited


def test_the_version_1_sample_reopens_without_its_score():
    again = load_analysis(SAMPLE)
    assert everything_in(again.score) == everything_in(DUET.score)
    assert points_of(again) == points_of(DUET)
    assert (again.patterns.details, again.settings) == (DUET.patterns.details, DUET.settings)
    np.testing.assert_allclose(again.probability, DUET.probability, atol=1e-4)
    np.testing.assert_equal(vars(again.patterns.encoding), vars(DUET.patterns.encoding))


def test_json_is_written_the_same_every_time(save):
    written = save(DUET, ".json").read_bytes()
    assert save(load_analysis(SAMPLE), ".json").read_bytes() == written
    assert save(load_analysis(save(DUET, ".json")), ".json").read_bytes() == written


def test_json_names_the_score_but_not_its_folder(save, tmp_path):
    located = replace(DUET, score=replace(DUET.score, source=tmp_path / "duet.csv"))
    for analysis, name in (located, "duet.csv"), (load_analysis(save(DUET, ".txt")), "result.txt"):
        text = save(analysis, ".json").read_text("utf-8")
        assert json.loads(text)["score"]["file"] == name
        assert tmp_path.name not in text


def test_json_edited_by_hand(edited):
    def change(result):
        del result["motifs"][0]["occurrences"][0], result["score"]
        result["motifs"][0]["occurrences"].append({"notes": [[0.33, 74], [0, 72]], "relation": " "})
        result["motifs"][1] = {"occurrences": [{"notes": [[0, 48]]}]}

    again = load_analysis(edited(change), DUET.score)
    assert points_of(again) == [[points_of(DUET)[0][1], [(0, 72), (1 / 3, 74)]], [[(0, 48)]]]
    assert again.patterns.details == (Details("motif", 0.75, 0), Details())
    assert again.patterns.encoding is None


def test_the_result_for_one_part_opens_on_the_whole_score(save):
    cello = DUET.score.select(DUET.score.staff == 1)
    part = Analysis(cello, Patterns.from_lists([[[0], [1]]]), probability=np.float32([0.5, 1]))
    again = load_analysis(save(part, ".json"), DUET.score)
    assert points_of(again) == [[[(0, 48)], [(3, 50)]]]
    assert again.probability.tolist() == [0, 0.5, 0, 0, 0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda result: result.update(version=3), "its version is '3'"),
        (lambda result: result.pop("version"), "it is not a valid result: .*missing.*`version`"),
        (lambda result: result.pop("format"), "it is not a Motivic result"),
        (lambda result: result["motifs"][1].update(levle="motif"), "motif 2: .*`levle`"),
        (lambda result: result["motifs"][1].update(occurrences=[]), "pattern 2 has no occurrences"),
        (lambda result: result["score"]["notes"].pop(), "1 of its 10 notes are not in"),
        (lambda result: result["score"]["bars"].reverse(), "its bars are not in order"),
    ],
)
def test_a_spoilt_result_is_refused_with_the_cause(edited, change, cause):
    with pytest.raises(InputError, match=rf"edited\.json: {cause}"):
        load_analysis(edited(change))


def test_mirex_text_is_what_mir_eval_reads(save):
    path = save(DUET, ".txt")
    rounded = [
        [[(round(onset, 5), pitch) for onset, pitch in notes] for notes in pattern]
        for pattern in points_of(DUET)
    ]
    assert mir_eval.io.load_patterns(str(path)) == rounded
    assert points_of(load_analysis(path)) == points_of(DUET)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pattern1\r\noccurrence1\r\n\r\n0, sixty", "line 4: '0, sixty' is not"),
        ("0, 60\n", "line 1: pattern1 is missing"),
        ("pattern1\n0, 60\n", "line 2: occurrence1 is missing"),
        ("pattern1\noccurrence1\n0, 60\noccurrence2\n", "occurrence 2 of pattern 1 has no notes"),
        ("pattern1\noccurrence1\n0, 128\n", "pitch 128 is not a MIDI number"),
        ("pattern1\noccurrence1\nnan, 60\n", "onset nan"),
    ],
)
def test_bad_mirex_text_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.txt").write_bytes(text.encode())
    with pytest.raises(InputError, match=rf"bad\.txt: {cause}"):
        load_analysis(tmp_path / "bad.txt")


def test_csv_has_a_row_for_each_note_of_each_occurrence(save):
    described = Description(["down a tone", "exact"], [0.9, 1.0], ["M1b", "M1a"], [1, 0], [])
    with save(replace(DUET, descriptions=[described]), ".csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert len(rows) == 11
    assert dict(zip(rows[0], rows[4], strict=True)) == {
        "motif": "1",
        "label": "M1",
        "occurrence": "1",
        "onset": "0.666667",
        "pitch": "75",
        "duration": "0.333333",
        "staff": "0",
        "part": "'=Flûte, solo",
        "note": "Eb5",
        "bar": "1",
        "beat": "1.667",
        "level": "motif",
        "confidence": "0.75",
        "relation": "down a tone",
        "closeness": "0.9",
        "variant": "M1b",
        "name": "",
    }
    assert rows[-1][:5] + rows[-1][-6:-4] == ["2", "T1", "2", "3", "50", "theme", ""]


def test_midi_has_a_track_for_each_motif_and_starts_with_the_pickup_bar(save):
    again = load_score(save(DUET, ".mid"))
    assert again.staff_names == ("M1", "T1")
    np.testing.assert_allclose(notes_of(again), np.add(notes_of(DUET.score), [3, 0, 0]))
    assert again.staff.tolist() == DUET.score.staff.tolist()
    assert bars_of(again) == [(0, 3, 0, "3/4"), (3, 3, 1, "3/4"), (6, 3, 2, "3/4")]


def test_motifs_past_the_last_midi_track_share_it(save, monkeypatch):
    monkeypatch.setattr(midi_writer, "MAX_TRACKS", 2)
    monkeypatch.setattr(patterns_module, "BLOCK_NOTES", 2)
    many = Analysis(DUET.score, Patterns.from_lists([[[0]], [[1]], [[1], [2]], [[3]]]))
    tracks = miditoolkit.MidiFile(save(many, ".mid")).instruments
    assert [(track.name, sorted(note.pitch for note in track.notes)) for track in tracks] == [
        ("M1", [67]),
        ("M2-M4", [48, 72, 74]),
    ]


def test_a_piece_too_long_for_midi_is_refused(save):
    score = score_from_table([(0, 60, 1), (1e9, 60, 1)])
    with pytest.raises(LimitError, match="MIDI's limit"):
        save(Analysis(score, Patterns.from_lists([[[0], [1]]])), ".mid")


@pytest.mark.parametrize("extension", WRITERS)
def test_writing_in_blocks_changes_nothing(save, monkeypatch, extension):
    whole = save(DUET, extension).read_bytes()
    monkeypatch.setattr(patterns_module, "BLOCK_NOTES", 1)
    assert save(DUET, extension).read_bytes() == whole


def test_a_result_without_patterns(save):
    nothing = Analysis(DUET.score, Patterns.from_lists([]))
    assert [len(load_analysis(save(nothing, each)).patterns) for each in (".json", ".txt")] == [
        0,
        0,
    ]
    assert len(save(nothing, ".csv").read_text().splitlines()) == 1
    assert miditoolkit.MidiFile(save(nothing, ".mid")).instruments == []
