import numpy as np
import pytest

from benchmarks.levels import precision_and_recall
from benchmarks.planted import BAR, Counterpoint, sonata
from pipelines.datasets import Piece, load_dataset
from pipelines.discovery import Pipeline
from pipelines.evaluation.crossval import cross_validate
from pipelines.learned import shipped_theme_model
from pipelines.recipe import Recipe
from pipelines.training.config import load_procedure
from pipelines.training.themes.classical import (
    classical_pieces,
    melody_of,
    printed_piece,
    statements,
)
from pipelines.training.themes.forms import generated_piece
from rpd.levels import ThemeScorers, discover_levels
from rpd.metrics import evaluate
from scoreio.analysis import Analysis
from scoreio.errors import ParameterError
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.patterns import Patterns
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


def strains(letters):
    """Four bars for each letter, from bar 1, with an upbeat. The bass moves in semibreves."""
    draft = Counterpoint(np.random.default_rng(5), (68, 50))
    tunes = {name: [*draft.tune(3 * BAR + 4), (3 * BAR + 4, 8, 0)] for name in sorted({*letters})}
    for turn, name in enumerate(letters):
        draft.put(0, (4 * turn + 1) * BAR - 4, tunes[name], 68, name)
        draft.put(1, (4 * turn + 1) * BAR, [(at * BAR, BAR, at) for at in range(4)], 50)
    return draft.finish("parts")


def test_labelled_bars_are_the_melodys_notes_with_their_upbeats():
    score, planted = strains("ABCA")
    found = statements(score, melody_of(score), 4, np.array([1, 13]))
    assert [rows.tolist() for rows in found] == [rows.tolist() for rows in planted["A"]]


def test_a_theme_that_only_a_played_repeat_restates_is_not_learnt():
    score, planted = strains("ABCBCDA")
    truth = Patterns.from_lists([planted["A"], planted["B"]])
    printed = printed_piece(Piece("", score, truth, truth.covered(len(score))))
    (theme,) = printed.truth
    assert [printed.score.onset[rows[0]] for rows in theme] == [BAR - 4, 17 * BAR - 4]


def test_classical_pieces_that_the_weights_never_saw(shared):
    model, f1 = shipped_theme_model(2), []
    for piece in classical_pieces(shared / "data"):
        if piece.fold == 2:
            assert piece.score.fingerprint() not in model.provenance.seen
            found = discover_levels(piece.score, ["theme"], model.scorers)
            f1.append(evaluate(piece.truth, found, piece.score).three_layer.f1)
    assert np.mean(f1) >= 0.6
