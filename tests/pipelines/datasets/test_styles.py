import pytest

from pipelines.datasets import load_dataset
from scoreio.errors import InputError


def folds_of(folder, style, names):
    (folder := folder / "styles" / style).mkdir(parents=True)
    for name in names:
        (folder / f"{name}.csv").write_text("onset,pitch,duration\n0,60,1\n1,60,1\n")
        (folder / f"{name}.txt").write_text("pattern1\noccurrence1\n0,60\noccurrence2\n1,60\n")
    return {piece.name: piece.fold for piece in load_dataset(style, folder.parents[1])}


def test_a_mass_shares_a_fold_with_its_model(tmp_path):
    names = ["Mass_0003_1", "Mass_0003_2", "Mass_0006_1", "Mass_0007_1", "Model_0009", "Model_0099"]
    assert list(folds_of(tmp_path, "renaissance", names).values()) == [1, 1, 0, 0, 0, 2]


def test_the_movements_of_a_work_share_a_fold(tmp_path):
    names = ["A_Op1_1", "A_Op1_2b_Trio", "A_Op12_1", "B_Op1_1"]
    assert folds_of(tmp_path, "orchestra", names) == dict(zip(names, [0, 0, 1, 2], strict=True))


def test_unrelated_pieces_are_dealt_in_turn(tmp_path):
    assert list(folds_of(tmp_path, "pop", "abcdefg").values()) == [0, 1, 2, 3, 4, 0, 1]


def test_a_missing_set_is_not_said_to_be_fetchable(tmp_path, monkeypatch):
    monkeypatch.delenv("MOTIVIC_DATA", raising=False)
    with pytest.raises(InputError, match="folk: no such folder; point --data-dir"):
        load_dataset("folk", tmp_path)
