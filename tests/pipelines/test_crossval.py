import json
from pathlib import Path

import numpy as np
import pytest

import motivic
from pipelines.evaluation.runs import load_run
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines import toys

SAMPLE = Path(__file__).with_name("run-v1.json")


@pytest.fixture
def dataset(tmp_path):
    return toys.write_dataset(tmp_path / "dataset", pieces=6)


def store_probabilities(dataset, folder, fold):
    """Perfect for even folds; for odd folds every note is kept."""
    folder.mkdir(parents=True)
    for score in dataset.glob("*.csv"):
        table = output_of("notes", score, "--mnid", "tests.pipelines.toys:Treble", "--fold", fold)
        (folder / score.name).write_text(table)


def test_notes_are_averaged_by_fold_and_patterns_by_piece(dataset, tmp_path):
    for fold in range(5):
        store_probabilities(dataset, tmp_path / f"fold{fold}", fold)
    toys.write_annotation(dataset / "piece1.txt", starts=(0, 8))
    run = motivic.crossval(dataset, toys.METHOD, mnid=tmp_path / "fold{fold}")
    assert [piece.fold for piece in run.pieces] == [0, 1, 2, 3, 4, 0]
    assert run.notes.precision == pytest.approx((1 + 8 / 22 + 1 + 12 / 22 + 1) / 5)
    assert run.metrics.occurrence.precision == pytest.approx((5 + 2 / 3) / 6)
    assert run.metrics.occurrence.f1 == pytest.approx((5 + 0.8) / 6)

    alone = motivic.crossval(dataset, toys.METHOD, mnid=tmp_path / "fold{fold}", fold=3)
    assert [piece.name for piece in alone.pieces] == ["piece3"]


@pytest.mark.parametrize("variants", [[], "bare", ["bare", "without-repeats"]])
def test_a_model_is_not_scored_on_a_piece_that_it_saw(dataset, variants):
    trained = toys.Treble(seen=[motivic.load(dataset / "piece4.csv").fingerprint()])
    with pytest.raises(motivic.ParameterError, match=r"piece4\.csv: the model or its teacher"):
        motivic.crossval(dataset, "none", mnid=trained, variants=variants)


def test_a_saved_run_has_its_figures_predictions_and_settings(dataset, tmp_path):
    out = tmp_path / "run"
    command = ["crossval", "--dataset", dataset, "--method", toys.METHOD, "--set", "size=2"]
    printed = json.loads(output_of(*command, "--mnid", "skyline", "--json", "--out-dir", out))
    assert printed == json.loads((out / "run.json").read_text())
    assert printed["notes"] == pytest.approx(
        {"accuracy": 18 / 22, "precision": 0.75, "recall": 1, "f1": 6 / 7}
    )
    assert printed["establishment"] == {"precision": 0.5, "recall": 0.5, "f1": 0.5}
    assert printed["settings"]["settings"]["size"] == 2
    assert {"python", "numpy"} <= printed["versions"].keys()

    run = load_run(out)
    again = motivic.evaluate(dataset / "piece2.txt", out / "patterns/piece2.json")
    assert again == run.pieces[2].metrics
    assert motivic.crossval(dataset, "none", mnid=out / "notes").notes == run.notes
    assert "is an input" in refusal_of(*command, "--mnid", out / "notes", "--out-dir", out)
    assert "other settings" in refusal_of(*command, "--out-dir", out)
    assert "inside the dataset" in refusal_of(*command, "--out-dir", dataset / "run")


def test_a_run_replaces_no_file_that_a_run_did_not_write(dataset, tmp_path):
    own = toys.write_score(tmp_path / "work/notes/piece3.csv").read_bytes()
    with pytest.raises(motivic.OutputError, match=r"piece3\.csv: is in the way"):
        motivic.crossval(dataset, "none", mnid="skyline", out_dir=tmp_path / "work")
    assert toys.contents(tmp_path / "work") == {"notes/piece3.csv": own}


def test_a_run_is_replaced_whole_or_not_at_all(dataset, tmp_path):
    def run():
        method = toys.Echoes(mood="fussy")
        motivic.crossval(dataset, method, top=np.int64(1), out_dir=tmp_path / "run")

    run()
    before = toys.contents(tmp_path / "run")
    toys.write_score(dataset / "piece0.csv", seed=9)
    for extension in ("csv", "txt"):
        (dataset / f"piece5.{extension}").rename(dataset / f"very-fussy.{extension}")
    with pytest.raises(ZeroDivisionError):
        run()
    assert toys.contents(tmp_path / "run") == before

    (dataset / "very-fussy.csv").unlink()
    run()
    after = toys.contents(tmp_path / "run")
    assert after.keys() == before.keys() - {"patterns/piece5.json"}
    assert after["patterns/piece0.json"] != before["patterns/piece0.json"]


@pytest.mark.parametrize(
    ("name", "cause"), [("patterns/piece0.json", "was edited"), ("notes/late.csv", "in the way")]
)
def test_a_file_saved_during_a_run_is_not_replaced(dataset, tmp_path, monkeypatch, name, cause):
    out = tmp_path / "run"
    motivic.crossval(dataset, "none", mnid="skyline", out_dir=out)
    before = toys.contents(out)
    for extension in ("csv", "txt"):
        (dataset / f"piece5.{extension}").rename(dataset / f"late.{extension}")

    def edit_meanwhile(_, score):
        (out / name).write_bytes(b"my own work")
        return np.ones(len(score))

    monkeypatch.setattr("mnid.baselines.Skyline.probabilities", edit_meanwhile)
    with pytest.raises(motivic.OutputError, match=cause):
        motivic.crossval(dataset, "none", mnid="skyline", out_dir=out)
    assert toys.contents(out) == before | {name: b"my own work"}


def test_a_result_too_large_to_keep_is_still_scored(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr("pipelines.execution.outputs.MAX_SENT_BYTES", 100)
    with pytest.warns(UserWarning, match="scored, but not kept.*--top"):
        motivic.crossval(dataset, toys.METHOD, out_dir=tmp_path / "run")
    assert set(toys.contents(tmp_path / "run")) == {"run.json", ".motivic-written"}
    assert load_run(tmp_path / "run").f1("three_layer") == 1


def test_the_table_lists_each_piece_on_request(dataset):
    table = output_of(
        "crossval", "--dataset", dataset, "--method", toys.METHOD, "--pieces", "--bare"
    )
    assert "bare: none + " in " ".join(table.split())
    assert table.splitlines()[-1].split() == ["piece5", "0.706", "1.000", "1.000", "1.000", "1"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_saved_in_an_earlier_format_opens(version):
    run = load_run(SAMPLE.with_name(f"run-v{version}.json"))
    assert (run.recipe_name, run.patterns) == ("skyline + tests.pipelines.toys:Echoes", 1)
    assert run.f1("notes") == pytest.approx(6 / 7)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 4', "needs a newer Motivic"),
        ('"motivic-run"', '"other"', "not a run"),
        ('"fingerprint"', '"finger"', "damaged"),
        ("{", "", "damaged"),
    ],
)
def test_a_faulty_run_is_refused(tmp_path, old, new, cause):
    (tmp_path / "run.json").write_text(SAMPLE.read_text().replace(old, new))
    assert cause in refusal_of("compare", tmp_path)


@pytest.mark.parametrize(
    ("dataset", "mnid", "method", "preset", "f1", "patterns"),
    [
        ("bps-motif", "oracle", "csa", None, (0.789, 0.467, 0.401), 27.0),
        ("jku-pdd", "oracle", "csa", "jku-pdd", (0.310, 0.337, 0.295), 30.4),
        ("jku-pdd", "oracle", "siatec", None, (0.280, 0.699, 0.270), 2132.8),
        ("jku-pdd", "oracle", "siatec-cs", None, (0.620, 0.606, 0.637), 10.0),
    ],
)
def test_the_papers_figures_in_exact_time(shared, dataset, mnid, method, preset, f1, patterns):
    run = motivic.crossval(dataset, method, mnid=mnid, preset=preset, data_dir=shared / "data")
    figures = [run.f1(name) for name in ("establishment", "occurrence", "three_layer")]
    assert figures == pytest.approx(f1, abs=0.001)
    assert run.patterns == pytest.approx(patterns, abs=0.05)


@pytest.mark.parametrize(
    ("dataset", "published"),
    [("bps-motif", (0.776, 0.591, 0.822, 0.671)), ("jku-pdd", (0.869, 0.634, 0.999, 0.716))],
)
def test_the_papers_skyline_figures(shared, dataset, published):
    run = motivic.crossval(dataset, "none", mnid="skyline", data_dir=shared / "data")
    assert tuple(vars(run.notes).values()) == pytest.approx(published, abs=0.004)
