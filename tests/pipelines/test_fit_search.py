import numpy as np
import pytest

from benchmarks.planted import fugue
from benchmarks.search import SEARCHES, retrieval, retrievals
from mnid.resources import fold_path
from pipelines import fit_search
from pipelines.datasets import Piece, load_dataset
from rpd.search import Match
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.patterns import Patterns


def piece(seed, fold):
    score, planted = fugue(seed)
    truth = Patterns.from_lists([planted["subject"]])
    return Piece(f"fugue {seed}", score, truth, truth.covered(len(score)), fold)


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(fit_search, "STEPS", 5)
    monkeypatch.setattr(fit_search, "SECOND", fit_search.SECOND._replace(members=2))


def test_a_folds_weights_owe_nothing_to_its_own_pieces(briefly, tmp_path):
    for seed in (1, 2):
        (tmp_path / str(seed)).mkdir()
        fit_search.fit({"folk": [piece(0, 0), piece(seed, 1)]}, [None, 1], tmp_path / str(seed))
    for fold, seen in {None: ["fugue 0", "fugue 2"], 1: ["fugue 0"]}.items():
        before, after = (read_checkpoint(fold_path(tmp_path / each, fold)) for each in "12")
        assert list(after.header.seen.values()) == seen
        for name in ("first.hidden", "second.hidden"):
            assert np.array_equal(before.arrays[name], after.arrays[name]) == (fold == 1)


def test_a_scorer_gives_the_true_odds_though_hits_are_drawn_too_often(monkeypatch):
    monkeypatch.setattr(fit_search, "STEPS", 150)
    kind, is_hit = np.arange(200.0) // 100, np.isin(np.arange(200), np.r_[:10, 100:150])
    examples = fit_search.Examples({"kind": kind}, is_hit, np.ones(200))
    scorer = fit_search.fitted([examples], fit_search.Fitting(1, boost=3, decay=0.2, noise=0))
    assert scorer({"kind": np.arange(2)})[:, 0] == pytest.approx([0.1, 0.5], abs=0.05)


def test_retrieval_matches_one_to_one_and_leaves_the_query_out():
    occurrences = [np.arange(start, start + 4) for start in (0, 10, 20, 30)]
    found = [[0, 1, 2, 3], [10, 11], [12, 13], [20, 21, 22, 23], [30, 40, 41, 42]]
    figures = retrieval([Match(np.array(rows), 1) for rows in found], occurrences)
    assert figures == pytest.approx((2 / 4, 2 / 3, 4 / 7, 6 / 9))


def test_the_shipped_weights_retrieve_held_out_motifs(shared):
    pieces = load_dataset("bps-motif", shared / "data")
    f1 = [row[2] for piece in pieces for row in retrievals(piece, SEARCHES["default"])]
    assert len(f1) == 263
    assert np.mean(f1) >= 0.68
