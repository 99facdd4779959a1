import csv
import json
from pathlib import Path

import pytest

import motivic
from pipelines.datasets.folder import load_folder
from scoreio.errors import InputError, OutputError

VERSION_1 = Path(__file__).parent / "data" / "result_v1.json"
NOTES = [(time, pitch + time // 3 * 2) for time, pitch in enumerate([60, 62, 64] * 4)]


def occurrence(index, **fields):
    return {"notes": NOTES[3 * index : 3 * index + 3], **fields}


def saved(path, motifs, version=2, **fields):
    contents = {"format": "motivic-result", "version": version, "motifs": motifs, **fields}
    path.write_text(json.dumps(contents))
    return path


@pytest.fixture
def edited(tmp_path):
    words = {"name": "=<sigh>", "colour": "#AA0000", "comment": "one\ntwo", "status": "confirmed"}
    kept = [occurrence(0), occurrence(1, status="added")]
    rejected = [
        {"label": "M3", "occurrences": [occurrence(2)]},
        {"label": "M4", "name": "filler", "occurrences": [occurrence(3)]},
    ]
    motif = {"label": "M3", **words, "occurrences": kept}
    return saved(tmp_path / "piece.json", [motif], rejected=rejected)


def test_a_persons_words_and_decisions_survive_saving(edited, tmp_path):
    motivic.load_result(edited).save(tmp_path / "copy.json")
    result = motivic.load_result(tmp_path / "copy.json")
    (motif,) = result
    assert (motif.label, motif.rank, motif.number, motif.title) == ("M3", 1, 3, "=<sigh>")
    assert (motif.colour, motif.comment, motif.status) == ("#aa0000", "one\ntwo", "confirmed")
    assert [each.status for each in motif.occurrences] == ["found", "added"]
    rejected = result.analysis.rejected
    assert [(each.label, each.name) for each in rejected.details] == [("M3", ""), ("M4", "filler")]
    assert [[rows.tolist() for rows in each] for each in rejected] == [[[6, 7, 8]], [[9, 10, 11]]]


def test_a_copy_of_a_persons_result_is_still_their_work(edited, tmp_path):
    motivic.load_result(edited).save(tmp_path / "copy.json")
    with pytest.raises(OutputError, match="--force"):
        motivic.find(NOTES, "C4 D4 E4").save(tmp_path / "copy.json")


def test_what_was_rejected_counts_nowhere(edited, tmp_path):
    truth = saved(tmp_path / "truth.json", [{"occurrences": [occurrence(0), occurrence(1)]}])
    assert motivic.evaluate(truth, edited).three_layer.f1 == 1
    (tmp_path / "piece.csv").write_text("onset,pitch\n" + "".join(f"{t},{p}\n" for t, p in NOTES))
    (piece,) = load_folder(tmp_path)
    assert piece.truth.notes.tolist() == list(range(6))
    with pytest.raises(motivic.ParameterError, match="no pattern M4"):
        motivic.find(NOTES, f"{edited}:M4")


def test_a_name_is_text_in_a_spreadsheet(edited, tmp_path):
    motivic.load_result(edited).save(tmp_path / "notes.csv")
    rows = csv.DictReader((tmp_path / "notes.csv").read_text().splitlines())
    assert {(row["label"], row["name"]) for row in rows} == {("M3", "'=<sigh>")}


@pytest.mark.parametrize(
    ("version", "labels"), [(1, ["M1", "M2", "M3", "M4"]), (2, ["M7", "M8", "M2", "M9"])]
)
def test_labels_follow_the_order_in_version_1_and_last_in_version_2(tmp_path, version, labels):
    motifs = [{"label": x, "occurrences": [occurrence(0)]} for x in ("M7", "M7", "M2", "<b>")]
    result = motivic.load_result(saved(tmp_path / "r.json", motifs, version))
    assert [motif.label for motif in result] == labels


def test_version_1_holds_no_edits():
    result = motivic.load_result(VERSION_1)
    assert [motif.title for motif in result] == ["M1", "T1"]
    assert not result.analysis.is_edited


@pytest.mark.parametrize(
    "field", [{"colour": "red;x"}, {"name": "a\x00"}, {"name": "a\n"}, {"status": "rejected"}]
)
def test_a_faulty_field_is_refused_by_name(tmp_path, field):
    with pytest.raises(InputError, match=next(iter(field))):
        motivic.load_result(saved(tmp_path / "r.json", [{**field, "occurrences": [occurrence(0)]}]))
