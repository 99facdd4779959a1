"""A dilated convolutional network, written once for NumPy arrays and torch tensors alike."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scoreio.arrays import Features, Floats, table_of

DILATIONS = (1, 2, 3, 4, 6, 8, 12, 16)
REACH = sum(DILATIONS)
NOTES_AT_ONCE = 10_000  # keeps memory flat on a long piece
STEPS_AT_ONCE = 2_400  # as many as stay in the processor's cache


def weights_path(name: str) -> Path:
    """Where the shipped weights of the network for "bars" or "staves" are."""
    return Path(__file__).with_name(f"{name}.safetensors")


def forward(weights: Mapping[str, Any], features: Any) -> Any:
    """Logits for a (step, feature) sequence, less `REACH` steps at each end."""
    hidden = (features @ weights["input"] + weights["input_bias"]).clip(min=0)
    for layer, step in enumerate(DILATIONS):
        before, here, after = weights[f"layer{layer}"]
        middle = hidden[step:-step]
        mixed = hidden[: -2 * step] @ before + middle @ here + hidden[2 * step :] @ after
        hidden = middle + (mixed + weights[f"bias{layer}"]).clip(min=0)
    return hidden @ weights["output"] + weights["output_bias"]


def predict(name: str, features: Features) -> Iterator[Floats]:
    """The shipped network's logits, for `STEPS_AT_ONCE` steps at a time."""
    inputs, weights = _shipped(name)
    table = np.pad(table_of(features, inputs), ((REACH, REACH), (0, 0)))
    for start in range(0, len(table) - 2 * REACH, STEPS_AT_ONCE):
        yield forward(weights, table[start : start + STEPS_AT_ONCE + 2 * REACH].copy())


@cache
def _shipped(name: str) -> tuple[list[str], dict[str, Floats]]:
    from scoreio.networks.checkpoint import read_checkpoint

    checkpoint = read_checkpoint(weights_path(name), "estimator")
    return checkpoint.header.inputs["steps"], checkpoint.part("")
