import numpy as np
import pytest

from scoreio.networks.scorer import Scorer


def random_scorer(seed):
    rng = np.random.default_rng(seed)
    shapes = {"mean": 2, "hidden": (2, 5), "hidden_bias": 5, "output": (5, 3), "output_bias": 3}
    weights = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    weights |= {"spread": rng.uniform(1, 3, 2), "low": np.full(2, -4), "high": np.full(2, 4)}
    return Scorer(["a", "b"], {name: each.astype(np.float32) for name, each in weights.items()})


def by_hand(scorer, row):
    w = scorer.weights
    scaled = (np.clip(row, -4, 4) - w["mean"]) / w["spread"]
    return np.maximum(scaled @ w["hidden"] + w["hidden_bias"], 0) @ w["output"] + w["output_bias"]


def test_the_mean_of_several_is_the_mean_of_their_logits_on_the_inputs_that_they_name():
    scorers = [random_scorer(seed) for seed in range(3)]
    features = {"b": np.array([2, -9]), "unknown": np.zeros(2), "a": np.array([0.5, 1])}
    expected = [np.mean([by_hand(x, row) for x in scorers], axis=0) for row in ([0.5, 2], [1, -9])]
    assert Scorer.mean_of(scorers).logits(features) == pytest.approx(np.array(expected), abs=1e-4)
    assert Scorer.mean_of(scorers)(features) == pytest.approx(
        1 / (1 + np.exp(-np.array(expected))), abs=1e-4
    )
