import numpy as np
import pytest

from benchmarks.planted import fugue
from benchmarks.search import SEARCHES, retrieval, retrievals
from pipelines import fit_search
from pipelines.datasets import Piece, load_dataset
from rpd.search import Match
from rpd.search.weights import load_weights, save_weights
from scoreio.patterns import Patterns


def piece(seed, fold):
    score, planted = fugue(seed)
    truth = Patterns.from_lists([planted["subject"]])
    return Piece(f"fugue {seed}", score, truth, truth.covered(len(score)), fold)


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(fit_search, "STEPS", 5)
    monkeypatch.setattr(fit_search, "EXTRA_QUERIES", 1)


def test_a_folds_weights_owe_nothing_to_its_own_pieces_and_survive_saving(briefly, tmp_path):
    before, after = (fit_search.fit([piece(0, 0), piece(seed, 1)], [None, 0, 1]) for seed in (1, 2))
    save_weights(tmp_path / "weights.safetensors", after)
    for fold, is_same in {None: False, 0: False, 1: True}.items():
        first, second = load_weights(tmp_path / "weights.safetensors", fold)
        assert (first == pytest.approx(before[fold].first, abs=1e-5)) == is_same
        for part in ("bounds", "weights", "bias", "output"):
            values = getattr(second, part), getattr(before[fold].second, part)
            assert np.allclose(*values, atol=1e-5) == is_same


def test_the_network_learns_what_no_line_divides(monkeypatch):
    monkeypatch.setattr(fit_search, "MEMBERS", 2)
    monkeypatch.setattr(fit_search, "STEPS", 100)
    signs = np.random.default_rng(0).choice([-1, 1], (400, 2))
    table, is_hit = signs * [3, 0.1] + [1, 50], signs.prod(axis=1) > 0
    examples = fit_search.Examples(["first", "other"], table, is_hit, np.ones(400), ~is_hit, 1)
    network = fit_search.network([examples])
    assert ((network.logit({"first": table[:, 0], "other": table[:, 1]}) > 0) == is_hit).all()


def test_retrieval_matches_one_to_one_and_leaves_the_query_out():
    occurrences = [np.arange(start, start + 4) for start in (0, 10, 20, 30)]
    found = [[0, 1, 2, 3], [10, 11], [12, 13], [20, 21, 22, 23], [30, 40, 41, 42]]
    figures = retrieval([Match(np.array(rows), 1) for rows in found], occurrences)
    assert figures == pytest.approx((2 / 4, 2 / 3, 4 / 7, 6 / 9))


def test_the_shipped_weights_retrieve_held_out_motifs(shared):
    pieces = load_dataset("bps-motif", shared / "data")
    f1 = [row[2] for piece in pieces for row in retrievals(piece, SEARCHES["default"])]
    assert len(f1) == 263
    assert np.mean(f1) >= 0.65
