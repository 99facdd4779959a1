import numpy as np
import pytest

from benchmarks.levels import precision_and_recall
from benchmarks.planted import sonata
from pipelines.datasets import load_dataset
from pipelines.discovery import Pipeline
from pipelines.evaluation.crossval import cross_validate
from pipelines.learned import shipped_theme_model
from pipelines.recipe import Recipe
from pipelines.training.config import load_procedure
from pipelines.training.themes.forms import generated_piece
from rpd.levels import ThemeScorers, discover_levels
from scoreio.analysis import Analysis
from scoreio.errors import ParameterError
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.results.mirex import write_mirex
from scoreio.tables.note_csv import write_note_csv

SMALL = {"members": 1, "width": 16, "rows": 30_000, "fit.batch_size": 1, "generated_pieces": 12}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A user's dataset of five pieces, one for each fold."""
    folder = tmp_path_factory.mktemp("pieces")
    pieces = [piece for piece in map(generated_piece, range(1, 9)) if len(piece.truth)][:5]
    for at, piece in enumerate(pieces):
        (folder / f"{at}.csv").write_text(write_note_csv(piece.score))
        (folder / f"{at}.txt").write_bytes(
            b"".join(write_mirex(Analysis(piece.score, piece.truth, {})))
        )
    return folder


def test_a_fold_learns_themes_from_the_other_folds_and_records_them(folder, tmp_path):
    sources = [{"dataset": str(folder)}, {"dataset": "generated"}]
    load_procedure("themes", SMALL | {"out": str(tmp_path), "sources": sources}).run(1)
    checkpoint = read_checkpoint(tmp_path / "fold1.safetensors")
    assert sorted(checkpoint.header.seen.values()) == ["0", "2", "3", "4"]
    scorers, found = ThemeScorers.from_checkpoint(checkpoint), []
    for score, planted in map(sonata, range(4)):
        first = discover_levels(score, ["theme"], scorers)[0]
        found.append(min(precision_and_recall(first, planted["first theme"])))
    assert np.mean(found) > 0.6


def test_labels_without_ends_cannot_train_alone(folder, tmp_path):
    sources = [{"dataset": str(folder), "ends": False}]
    with pytest.raises(ParameterError, match="where its themes end"):
        load_procedure("themes", {"out": str(tmp_path), "sources": sources}).run(None)


def test_a_result_names_the_theme_weights_only_if_it_used_them():
    def weights(*levels):
        return Pipeline.build(Recipe(levels=levels, fold=3)).description["weights"]

    assert weights("theme").keys() - weights("section").keys() == {"themes/fold3.safetensors"}


def test_no_folds_weights_saw_its_pieces_and_crossval_refuses_those_that_did(shared):
    for piece in load_dataset("pop", shared / "data"):
        seen = [
            piece.score.fingerprint() in shipped_theme_model(k).provenance.seen for k in range(5)
        ]
        assert not seen[piece.fold]
    with pytest.raises(ParameterError, match="learnt from this piece"):
        cross_validate(shared / "data" / "styles" / "pop", Recipe(levels=("theme",)))
