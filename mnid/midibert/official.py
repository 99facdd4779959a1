"""Reads the ``.ckpt`` files of MidiBERT's authors, with four fields or six."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mnid.midibert.tokens import CLASSES, UNUSED
from mnid.training.models import ENCODER
from scoreio.errors import InputError

_LAYER = r"bert\.encoder\.layer\.(\d+)\."
_RENAMES = {
    r"word_emb\.(\d)\.lut": r"fields.\1",
    r"in_linear": "join",
    r"bert\.embeddings\.token_type_embeddings": "token_types",
    r"bert\.embeddings\.LayerNorm": "norm",
    _LAYER + r"attention\.self\.(query|key|value)": r"layers.\1.attention.\2",
    _LAYER + r"attention\.self\.distance_embedding": r"layers.\1.attention.distances",
    _LAYER + r"attention\.output\.dense": r"layers.\1.attention.output",
    _LAYER + r"attention\.output\.LayerNorm": r"layers.\1.attention_norm",
    _LAYER + r"intermediate\.dense": r"layers.\1.widen",
    _LAYER + r"output\.dense": r"layers.\1.narrow",
    _LAYER + r"output\.LayerNorm": r"layers.\1.norm",
}

# The logit of a class that a file lacks.
_NEVER = -1e4

# The accuracies saved beside the weights may be NumPy numbers, from NumPy 1 or 2.
_SCALAR = np.float64(0).__reduce__()[0]
_NUMBERS: list[Any] = [
    _SCALAR,
    (_SCALAR, "numpy.core.multiarray.scalar"),
    np.dtype,
    np.dtypes.Float32DType,
    np.dtypes.Float64DType,
    np.dtypes.Int64DType,
]


def read_official(path: Path) -> tuple[str, dict[str, int], dict[str, Tensor]]:
    """The kind of model, its sizes, and its weights under our names. No code in the file is run."""
    try:
        with torch.serialization.safe_globals(_NUMBERS):
            saved = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # The unpickler fails in many ways on damaged bytes.
        raise InputError(f"{path}: damaged, or holds more than weights and numbers") from error
    try:
        state = {name.removeprefix("module."): x for name, x in saved["state_dict"].items()}
        encoder = _encoder_weights(state)
        sizes = _sizes(encoder)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{path}: not a MidiBERT checkpoint: it lacks {error}") from error
    if "classifier.1.weight" not in state:
        return ENCODER, sizes, encoder
    tensors = {f"transformer.midibert.{name}": x for name, x in encoder.items()}
    tensors |= {f"transformer.{name}": x for name, x in _head_weights(state).items()}
    return "midibert", sizes | {"classifier_size": len(state["classifier.1.weight"])}, tensors


def _encoder_weights(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """Without the word, position and pooler weights, which the original never uses."""
    weights = {}
    for name, tensor in state.items():
        module, _, parameter = name.removeprefix("midibert.").rpartition(".")
        for theirs, ours in _RENAMES.items():
            if match := re.fullmatch(theirs, module):
                weights[f"{match.expand(ours)}.{parameter}"] = tensor
    return weights


def _head_weights(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """The six-field melody model has padding, melody and accompaniment, and no class between."""
    head = {name: x for name, x in state.items() if "classifier." in name}
    for name, never in (("classifier.3.weight", 0), ("classifier.3.bias", _NEVER)):
        if name in head and head[name].shape[:1] == (len(CLASSES) - 1,):
            rows = head[name]
            head[name] = torch.cat((rows[:UNUSED], torch.full_like(rows[:1], never), rows[UNUSED:]))
    return head


def _sizes(encoder: dict[str, Tensor]) -> dict[str, int]:
    distances, head_size = encoder["layers.0.attention.distances.weight"].shape
    intermediate_size, hidden_size = encoder["layers.0.widen.weight"].shape
    return {
        "fields": sum(name.startswith("fields.") for name in encoder),
        "embedding_size": encoder["fields.0.weight"].shape[1],
        "hidden_size": hidden_size,
        "num_hidden_layers": sum(name.endswith("widen.weight") for name in encoder),
        "num_attention_heads": hidden_size // head_size,
        "intermediate_size": intermediate_size,
        "max_position_embeddings": (distances + 1) // 2,
    }
