"""The fitted weights that judge varied matches."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from scoreio.errors import ParameterError

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FORMAT_VERSION = 1
ALL_FOLDS = "all"


@dataclass(frozen=True)
class Weights:
    """Two logistic models, each with a weight for every measure by name, and a ``bias``.

    The ``first`` judges each path alone, and the ``second`` among the others.
    """

    first: Mapping[str, float]
    second: Mapping[str, float]


def weighted(
    weights: Mapping[str, float], measures: Mapping[str, np.ndarray | float]
) -> np.ndarray:
    """The logit of each path."""
    return np.asarray(weights["bias"] + sum(weights[name] * x for name, x in measures.items()))


@cache
def shipped_weights(fold: int | None = None) -> Weights:
    """Fitted on all of BPS-Motif, or on all but the test pieces of one ``fold``."""
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    name = ALL_FOLDS if fold is None else str(fold)
    if name not in stored["folds"]:
        raise ParameterError(f"fold must be from 0 to {len(stored['folds']) - 2}, not {fold!r}")
    column = stored["folds"].index(name)
    first, second = (
        {measure: values[column] for measure, values in stored[model].items()}
        for model in ("first", "second")
    )
    return Weights(first, second)
