"""The fitted weights that judge varied matches."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from scoreio.errors import ParameterError

WEIGHTS_FILE = Path(__file__).with_name("weights.safetensors")
FORMAT_VERSION = 1

_ALL_FOLDS = "all"


class Network(NamedTuple):
    """One hidden layer beside a linear unit, which is column 0 of ``weights`` and ``bias``.

    Row k of ``weights`` and ``bounds`` belongs to the measure ``names[k]``. A measure is held
    within its bounds, since nothing was learned outside them.
    """

    names: list[str]
    bounds: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    output: np.ndarray

    def logit(self, measures: Mapping[str, np.ndarray]) -> np.ndarray:
        table = np.array([measures[name] for name in self.names], np.float32).T
        units = table.clip(*self.bounds.T) @ self.weights + self.bias
        return (units[:, 0] + units[:, 1:].clip(0) @ self.output).astype(np.float64)


class Weights(NamedTuple):
    """The ``first`` model judges each path alone, and the ``second`` among the others.

    The first is logistic, with a weight for every measure by name, and a ``bias``.
    """

    first: Mapping[str, float]
    second: Network


def weighted(
    weights: Mapping[str, float], measures: Mapping[str, np.ndarray | float]
) -> np.ndarray:
    """The logit of each path."""
    return np.asarray(weights["bias"] + sum(weights[name] * x for name, x in measures.items()))


def save_weights(path: Path, by_fold: Mapping[int | None, Weights]) -> None:
    """Each set under the fold that it has not seen, or under None."""
    tensors = {}
    for fold, (first, second) in by_fold.items():
        arrays = second._asdict() | {"first": list(first.values())}
        names = {"first": list(first), "second": arrays.pop("names")}
        for part, values in arrays.items():
            tensors[_key(fold, part)] = np.ascontiguousarray(values, np.float32)
    header = {"version": FORMAT_VERSION, "folds": len(by_fold) - 1, **names}
    safetensors.numpy.save_file(tensors, path, {"header": json.dumps(header)})


def load_weights(path: Path, fold: int | None) -> Weights:
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["header"])
        if fold not in (None, *range(header["folds"])):
            raise ParameterError(f"fold must be from 0 to {header['folds'] - 1}, not {fold!r}")
        first, *second = (
            file.get_tensor(_key(fold, part)) for part in ("first", *Network._fields[1:])
        )
    return Weights(
        dict(zip(header["first"], first.tolist(), strict=True)), Network(header["second"], *second)
    )


@cache
def shipped_weights(fold: int | None = None) -> Weights:
    """Fitted on all of BPS-Motif, or on all but the test pieces of one ``fold``."""
    return load_weights(WEIGHTS_FILE, fold)


def _key(fold: int | None, part: str) -> str:
    return f"{_ALL_FOLDS if fold is None else fold}.{part}"
