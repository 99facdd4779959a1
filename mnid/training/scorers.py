"""Fits a `Scorer` to a table of features."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional

from mnid.training.loop import fit
from mnid.training.settings import FitSettings, Hardware
from scoreio.arrays import Floats
from scoreio.networks.scorer import Scorer, forward

ROWS_PER_BLOCK = 256


class _TrainableScorer(nn.Module):
    def __init__(self, inputs: int, width: int, outputs: int, noise: float) -> None:
        super().__init__()
        self.noise, self.weights = noise, nn.ParameterDict()
        for name, (rows, columns) in {
            "hidden": (inputs, width),
            "output": (width, outputs),
        }.items():
            self.weights[name] = torch.empty(rows, columns).uniform_(-1, 1) / rows**0.5
            self.weights[f"{name}_bias"] = torch.empty(columns).uniform_(-1, 1) / rows**0.5

    def loss(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        table, targets, weight = batch
        if self.noise:
            table = table + self.noise * torch.randn_like(table)
        logits = forward(self.weights, table)  # type: ignore[arg-type]
        return functional.binary_cross_entropy_with_logits(logits, targets, weight[:, None])


def fit_scorer(
    inputs: Sequence[str],
    table: Floats,
    targets: Floats,
    settings: FitSettings,
    run_dir: Path,
    hardware: Hardware = Hardware(),  # noqa: B008 (frozen)
    *,
    width: int = 32,
    weight: Floats | None = None,
    noise: float = 0,
    start: Scorer | None = None,
) -> Scorer:
    """Learn ``targets`` from 0 to 1, with a column for each output, from a ``table`` of ``inputs``.

    A batch counts blocks of `ROWS_PER_BLOCK` rows. ``weight`` is for each row's loss, and
    ``noise`` is added to the standardised inputs. To go on from ``start``, give its inputs.
    """
    scale = {"mean": table.mean(axis=0), "spread": table.std(axis=0) + 0.01}
    scale |= {"low": table.min(axis=0), "high": table.max(axis=0)}
    if start:
        width, old = len(start.weights["hidden_bias"]), start.weights
        scale = {
            "mean": old["mean"],
            "spread": old["spread"],
            "low": np.minimum(scale["low"], old["low"]),
            "high": np.maximum(scale["high"], old["high"]),
        }
    weight = np.ones(len(table), np.float32) if weight is None else weight
    columns = (table - scale["mean"]) / scale["spread"], targets, weight
    tensors = [torch.as_tensor(each, dtype=torch.float32).contiguous() for each in columns]

    def collate(blocks: list[Tensor], _: np.random.Generator) -> tuple[Tensor, ...]:
        rows = torch.cat(blocks)
        return tuple(each.index_select(0, rows) for each in tensors)

    torch.manual_seed(settings.seed)
    network = _TrainableScorer(len(inputs), width, targets.shape[1], noise)
    if start:
        network.weights.load_state_dict({x: torch.tensor(old[x]) for x in network.weights})
    blocks = torch.randperm(len(table)).split(ROWS_PER_BLOCK)
    # So small a network gains nothing from half precision.
    fit(network, blocks, collate, settings, run_dir, None, replace(hardware, precision="32-true"))
    learnt = {name: each.detach().numpy() for name, each in network.weights.items()}
    return Scorer(list(inputs), scale | learnt)
