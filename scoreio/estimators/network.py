"""A dilated convolutional network, written once for NumPy arrays and torch tensors alike."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scoreio.arrays import Floats

DILATIONS = (1, 2, 3, 4, 6, 8, 12, 16)
REACH = sum(DILATIONS)
NOTES_AT_ONCE = 10_000  # keeps memory flat on a long piece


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


def predict(name: str, features: Floats) -> Floats:
    """The shipped network's logits for every step."""
    return forward(_weights(name), np.pad(features, ((REACH, REACH), (0, 0))))


@cache
def _weights(name: str) -> dict[str, Floats]:
    from safetensors.numpy import load_file

    return {key: value.astype(np.float32) for key, value in load_file(weights_path(name)).items()}
