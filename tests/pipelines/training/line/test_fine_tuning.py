import gc
import shutil
import weakref
from dataclasses import replace

import numpy as np
import pytest

import motivic
from mnid.checkpoint import load_filter
from pipelines.datasets import load_dataset
from pipelines.training.config import load_procedure
from pipelines.training.line.procedure import LearnedProcedure
from scoreio.analysis import Analysis
from scoreio.errors import ParameterError
from scoreio.patterns import Details, Patterns
from tests.pipelines.training.line.test_training import TINY, planted, train

FOUND = {"method": "learned"}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    return train(tmp_path_factory.mktemp("start"), [planted(number) for number in range(6)])


def write(folder, number, edit=None, motifs=slice(None)):
    """A piece beside its annotation, or beside a method's result with these edits."""
    piece, path = planted(number), folder / f"piece{number}.csv"
    score = piece.score
    folder.mkdir(exist_ok=True)
    notes = np.column_stack((score.onset / 2, score.pitch, score.duration / 2, score.staff))
    np.savetxt(path, notes, "%g", ",", header="onset,pitch,duration,staff", comments="")
    found = list(piece.truth)[motifs]
    patterns = Patterns.from_lists(found, [Details()] * len(found))
    result = motivic.Result(Analysis(motivic.load(path), patterns, FOUND if edit else {}))
    if edit:
        edit(editor := motivic.edit(result))
        result = editor.result
    result.save(path.with_suffix(".json"))


def tuned(folder, start, **settings):
    keys = {"dataset": str(folder), "out": f"{folder}-out", "init": str(start), "folds": False}
    load_procedure("learned", TINY | keys | settings).run(None)
    return load_filter((keys | settings)["out"])


def test_three_pieces_teach_a_model_that_remembers_where_it_came_from(tmp_path, start):
    for number in range(10, 13):
        write(tmp_path / "mine", number)
    fit = {"epochs": 30, "batch_size": 1, "learning_rate": 0.03}
    before, after = load_filter(start), tuned(tmp_path / "mine", start, fit=fit, members=5)
    unseen = planted(20)
    errors = [np.abs(x.probabilities(unseen.score) - unseen.labels).mean() for x in (before, after)]
    assert errors[1] < errors[0] / 2
    assert len(after.members) == len(before.members)
    assert set(after.provenance.seen.values()) == {
        *before.provenance.seen.values(),
        *("piece10", "piece11", "piece12"),
    }


def test_a_change_that_harms_held_out_pieces_is_not_kept(tmp_path):
    fit = {"epochs": 10, "batch_size": 1, "learning_rate": 0.03}
    start = train(tmp_path / "start", [planted(number) for number in range(6)], fit=fit)
    for number in range(10, 12):
        write(tmp_path / "mine", number)
    reckless = {"epochs": 2, "batch_size": 1, "learning_rate": 5}
    before = load_filter(start)
    after = tuned(tmp_path / "mine", start, fit=reckless, judge_fit=reckless)
    old, new = (motivic.discover(planted(20).score, mnid=x) for x in (before, after))
    assert (after.threshold, after.least_confidence) == (before.threshold, before.least_confidence)
    assert np.array_equal(*(x.probabilities(planted(20).score) for x in (before, after)))
    assert [x.confidence for x in new] == [x.confidence for x in old] != []


def test_the_scorers_go_on_from_where_they_were(tmp_path, start):
    for number in range(10, 12):
        write(tmp_path / "mine", number)
    after = tuned(tmp_path / "mine", start, judge_fit={"epochs": 1, "learning_rate": 1e-9})
    for old, new in zip(load_filter(start).members, after.members, strict=True):
        for name, scorer in old.scorers.items():
            assert np.allclose(
                new.scorers[name].weights["hidden"], scorer.weights["hidden"], 0, 1e-6
            )


def test_only_what_a_person_reviewed_counts(tmp_path, start):
    def confirm(editor):
        editor.confirm("M1", 0)
        editor.confirm("M1", 2)

    def reject_too(editor):
        confirm(editor)
        editor.reject("M1", 4)

    def probabilities(name, *arguments):
        shutil.rmtree(tmp_path / "mine", ignore_errors=True)
        for number in range(10, 12):
            write(tmp_path / "mine", number, *arguments)
        model = tuned(tmp_path / "mine", start, out=str(tmp_path / name))
        assert model.least_confidence == load_filter(start).least_confidence
        return model.probabilities(planted(20).score)

    plain = probabilities("plain", confirm)
    assert np.array_equal(probabilities("without M2", confirm, slice(1)), plain)
    assert not np.array_equal(probabilities("with a rejection", reject_too), plain)
    assert len(load_dataset(tmp_path / "mine")[0].truth) == 2


def test_a_deleted_motif_is_unlearnt_though_nothing_was_confirmed(tmp_path, start):
    for number in range(10, 12):
        write(tmp_path / "mine", number, lambda editor: editor.delete("M2"))
    after = tuned(tmp_path / "mine", start, fit={"epochs": 15, "learning_rate": 0.02})
    piece = planted(10)
    deleted = np.concatenate(piece.truth[1])
    old, new = (x.probabilities(piece.score)[deleted].mean() for x in (load_filter(start), after))
    assert new < old - 0.1


def test_results_that_nobody_reviewed_are_refused(tmp_path, start):
    for number in range(10, 13):
        write(tmp_path / "mine", number, lambda editor: editor.rename("M1", "call"))
    with pytest.raises(ParameterError, match="reviewed in"):
        tuned(tmp_path / "mine", start)


def test_weights_that_saw_a_test_piece_are_refused(tmp_path, start):
    with pytest.raises(ParameterError, match="learnt from piece1, which fold 0 tests"):
        train(tmp_path, [replace(planted(x + 1), fold=x) for x in range(3)], init=str(start))


def test_a_folds_starting_model_is_freed_before_the_next_is_trained(tmp_path, start, monkeypatch):
    starts, alive = weakref.WeakSet(), []

    def count(self, pieces, fold, start):
        starts.add(start)
        gc.collect()
        alive.append(len(starts))

    monkeypatch.setattr(LearnedProcedure, "train", count)
    for number in range(10, 12):
        write(tmp_path / "mine", number)
    keys = {"dataset": tmp_path / "mine", "init": start, "folds": True}
    load_procedure("learned", keys).run(None)
    assert alive == [1, 1, 1]
