import json
from statistics import fmean

import msgspec
import pytest

from mnid.resources import shipped
from pipelines.evaluation.reproduce.published import published_table
from pipelines.evaluation.reproduce.results import Reproducer, Reproduction, RowResult
from pipelines.evaluation.reproduce.weights import NOT_SHIPPED, Trainer
from pipelines.training import config
from pipelines.training.note_filter import NoteFilterProcedure
from tests.motivic.command_line import output_of, refusal_of


def reproduced(shared, table, only, *options):
    arguments = "reproduce", table, "--only", only, "--data-dir", shared / "data", "--json"
    return json.loads(output_of(*arguments, *options))["results"]


@pytest.mark.parametrize("name", ["2", "4", "5"])
def test_every_row_without_weights_has_stored_figures_that_say_so(name):
    table = published_table(name)
    trained = [each for each in NOT_SHIPPED if not each.startswith("cnn-paper")]
    results = [x for only in trained for x in Reproducer().reproduce(name, [only]).results]
    assert len(results) == sum(row.filter in trained for row in table.rows) == 8
    for result in results:
        assert (result.source, list(result.ours)) == ("stored", table.figures)
        assert len(result.folds) == (5 if result.row["dataset"] == "bps-motif" else 0)


def test_the_table_marks_stored_rows_and_the_compact_model():
    text = output_of("reproduce", 2, "--only", "midibert-pl,bps-motif")
    stored = msgspec.json.decode((shipped("checkpoints") / "scores" / "table2.json").read_bytes())
    (row,) = (r for r in stored["results"] if {"midibert-pl", "bps-motif"} < {*r["row"].values()})
    ours, paper = (next(x for x in text.splitlines() if word in x) for word in ("ours (", "0.831"))
    assert "stored" in ours
    assert f"{fmean(fold['notes.f1'] for fold in row['folds']):.3f} ±" in ours
    assert paper.split()[-5:] == ["paper", "0.831", "0.679", "0.782", "0.716"]
    assert "compact" in text
    assert "--train" in text
    assert "another network" in output_of("reproduce", 2, "--only", "cnn")


def test_the_dense_cnn_is_shown_once_it_has_figures(tmp_path, monkeypatch):
    monkeypatch.setattr("pipelines.evaluation.reproduce.results.shipped", lambda _: tmp_path)
    assert "--train" in refusal_of("reproduce", 2, "--only", "dense")

    table = published_table("2")
    rows = [row for row in table.rows if {"dense", "bps-motif"} <= row.tags]
    assert [row.published[-1] for row in rows] == [0.652, 0.629, 0.660]
    figures = dict.fromkeys(table.figures, 0.123)
    result = RowResult(rows[2].labels, "trained", figures, [], figures)
    (tmp_path / "scores").mkdir()
    stored = Reproduction(table="2", title="", columns={}, results=[result])
    (tmp_path / "scores/table2-dense.json").write_bytes(msgspec.json.encode(stored))
    text = output_of("reproduce", 2, "--only", "dense")
    assert all(words in text for words in ("cnn-paper-mi", "0.123", "as the paper describes"))
    assert not any(words in text for words in ("cnn-paper-pl", "another network"))


@pytest.mark.parametrize(("name", "variant"), [("cnn-paper-pl", "pl"), ("cnn-paper-mi", "mi")])
def test_a_student_of_the_dense_cnn_is_trained_by_its_config(name, variant, tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(NoteFilterProcedure, "run", lambda procedure, *_: runs.append(procedure))
    assert Trainer(tmp_path).weights(name) == tmp_path / "cnn-paper" / variant
    assert [(x.model.kind(), x.pseudo_labels.variants) for x in runs] == [("dense-cnn", (variant,))]


def test_the_skyline_row_agrees_with_the_paper(shared):
    (result,) = reproduced(shared, 2, "skyline,bps-motif")
    assert result["ours"] == pytest.approx(result["published"], abs=0.003)
    assert len(result["folds"]) == 5


def test_the_shipped_cnn_reaches_the_paper(shared):
    (result,) = reproduced(shared, 2, "cnn-mi,bps-motif")
    assert result["source"] == "measured"
    assert result["ours"]["notes.f1"] > 0.70


def test_counts_the_annotated_motifs(shared):
    counts = [result["ours"]["patterns"] for result in reproduced(shared, 6, "annotation")]
    assert counts == pytest.approx([263 / 32, 23 / 5])


def test_a_row_of_merediths_is_one_piece(shared):
    # The figures are those of an independent implementation of the same settings.
    (result,) = reproduced(shared, "meredith", "silverswan,jku-pdd-poly,cosiatec,segment")
    assert result["ours"]["patterns"] == 7
    assert result["ours"]["establishment.f1"] == pytest.approx(0.38, abs=0.005)


def test_train_makes_the_weights_that_it_then_measures(shared, tmp_path, monkeypatch):
    load = config.load_procedure
    brief = {"model": {"kind": "cnn", "features": 4, "kernels": 1, "column_widths": [1]}}
    brief |= {"fit": {"epochs": 1, "batch_size": 64}}
    monkeypatch.setattr(config, "load_procedure", lambda name, keys: load(name, keys | brief))
    reproducer = Reproducer(Trainer(tmp_path, shared / "data"), shared / "data")
    (result,) = reproducer.reproduce("2", ["cnn", "bps-motif"]).results
    tested = json.loads((tmp_path / "cnn/supervised/fold3.json").read_text())["test"].values()
    assert result.source == "trained"
    assert result.folds[3]["notes.f1"] == pytest.approx(fmean(piece["f1"] for piece in tested))
    assert [path.name for path in (tmp_path / "cnn").iterdir()] == ["supervised"]


def test_unknown_tables_and_rows_are_refused_with_the_choices():
    assert "meredith" in refusal_of("reproduce", 7)
    assert "cnn-mi" in refusal_of("reproduce", 2, "--only", "cnm")
