"""The small network that scores a table of named features, wherever a search has to choose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from scoreio.arrays import Features, Floats, table_of

# The hidden layer of so many rows stays in the processor's cache.
_ROWS_AT_ONCE = 192


def forward(weights: Mapping[str, Any], table: Any) -> Any:
    """Logits from one hidden layer. It serves NumPy arrays, and torch tensors in training."""
    hidden = (table @ weights["hidden"] + weights["hidden_bias"]).clip(min=0)
    return hidden @ weights["output"] + weights["output_bias"]


def chance_of(logit: np.ndarray) -> np.ndarray:
    """The sigmoid, in a form that never overflows."""
    return 0.5 + 0.5 * np.tanh(logit / 2)


def standardised(weights: Mapping[str, Any]) -> dict[str, Any]:
    """Weights for raw features, from those for features less ``mean`` and over ``spread``.

    Scaling the weights costs less than scaling thousands of rows.
    """
    hidden = weights["hidden"] / weights["spread"][:, None]
    bias = weights["hidden_bias"] - weights["mean"] @ hidden
    return {**weights, "hidden": hidden, "hidden_bias": bias}


@dataclass(frozen=True, eq=False)
class Scorer:
    """It asks for its ``inputs`` by name, so features that came after it change nothing.

    ``weights`` has the ``mean``, ``spread``, ``low`` and ``high`` of each input in training, and
    the matrices ``hidden`` and ``output`` with their biases.
    """

    inputs: Sequence[str]
    weights: Mapping[str, Floats]

    @classmethod
    def mean_of(cls, scorers: Sequence[Self]) -> Self:
        """One wider network that gives the mean logits of several with the same inputs.

        It scales them as the first does, so that it can be trained further.
        """
        raw = [standardised(scorer.weights) for scorer in scorers]
        parts = {name: [each[name] for each in raw] for name in raw[0]}
        mean, spread, hidden = parts["mean"][0], parts["spread"][0], np.hstack(parts["hidden"])
        weights = {
            "mean": mean,
            "spread": spread,
            "low": np.min(parts["low"], axis=0),
            "high": np.max(parts["high"], axis=0),
            "hidden": hidden * spread[:, None],
            "hidden_bias": np.hstack(parts["hidden_bias"]) + mean @ hidden,
            "output": np.vstack(parts["output"]) / len(raw),
            "output_bias": np.mean(parts["output_bias"], axis=0),
        }
        return cls(scorers[0].inputs, weights)

    def logits(self, features: Features) -> Floats:
        """A row for each item. Inputs are held within the range that the network has met."""
        table = table_of(features, self.inputs)
        table.clip(self.weights["low"], self.weights["high"], out=table)
        weights = standardised(self.weights)
        blocks = np.array_split(table, len(table) // _ROWS_AT_ONCE + 1)
        return np.concatenate([forward(weights, block) for block in blocks])

    def __call__(self, features: Features) -> Floats:
        """`logits` as values between 0 and 1, which they never quite reach."""
        return chance_of(self.logits(features)).clip(1e-5, 1 - 1e-5)
