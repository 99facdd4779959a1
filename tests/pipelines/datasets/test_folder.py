import pytest

import motivic
from pipelines.datasets import load_dataset
from tests.pipelines import toys


def test_annotations_may_be_mirex_text_or_json(tmp_path):
    toys.write_dataset(tmp_path, pieces=6)
    motivic.discover(tmp_path / "piece1.csv", toys.Echoes()).save(tmp_path / "piece1.json")
    (tmp_path / "piece1.txt").unlink()
    (tmp_path / "index.tsv").write_text("file\tcomposer\tyear\npiece0.csv\tAnon\t1700\n")
    pieces = load_dataset(tmp_path)
    assert [piece.fold for piece in pieces] == [0, 1, 2, 3, 4, 0]
    for piece in pieces:
        assert [piece.score.pitch[rows].tolist() for rows in piece.truth[0]] == [[*toys.MOTIF]] * 3
        assert piece.labels.tolist() == (piece.score.staff == 0).tolist()


def test_a_score_without_an_annotation_is_refused(tmp_path):
    toys.write_score(tmp_path / "lonely.csv")
    with pytest.raises(motivic.InputError, match=r"lonely\.csv: needs one annotation"):
        load_dataset(tmp_path)


def test_an_empty_annotation_is_pointed_out(tmp_path):
    (toys.write_dataset(tmp_path, pieces=1) / "piece0.txt").write_text("")
    with pytest.warns(UserWarning, match=r"piece0\.txt: has no patterns"):
        load_dataset(tmp_path)


def test_two_pieces_of_one_name_are_refused(tmp_path):
    for folder in "ab":
        toys.write_dataset(tmp_path / folder, pieces=1)
    with pytest.raises(motivic.InputError, match="same name"):
        load_dataset(tmp_path)
