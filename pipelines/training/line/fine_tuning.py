"""Keeps only as much of what fine-tuning changed as holds for pieces that it did not see.

A few pieces are soon learnt by heart, at the cost of what the start knew. So the weights stop on
the straight line from the start's to the fitted ones, where the networks' held-out loss is least.
The scorers go the same share of their way: their own loss falls even where the motifs get worse.
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy

import numpy as np
import torch

from mnid.line.ensemble import Member
from mnid.line.network import LineBatch, LineNetwork
from mnid.network import arrays_of
from pipelines.training.line.sources import TrainingPiece
from scoreio.arrays import Floats

# In rising order, so that the start wins a tie.
_SHARES: list[float] = np.linspace(0, 1, 9).tolist()


def hold_back_networks(
    starts: Sequence[Member], members: Sequence[Member], groups: Sequence[Sequence[TrainingPiece]]
) -> float:
    """Take the members' networks back towards their starts, and give the share that is kept."""
    ends = [
        (arrays_of(start.network), arrays_of(deepcopy(member.network)))
        for start, member in zip(starts, members, strict=True)
    ]

    def move_to(share: float) -> None:
        for member, (start, fitted) in zip(members, ends, strict=True):
            weights = between(start, fitted, share)
            member.network.load_state_dict({x: torch.from_numpy(weights[x]) for x in weights})

    def held_out_loss(share: float) -> float:
        move_to(share)
        return sum(_loss(members[at].network, x) for at, group in enumerate(groups) for x in group)

    share = min(_SHARES, key=held_out_loss)
    move_to(share)
    return share


def between(
    start: Mapping[str, Floats], fitted: Mapping[str, Floats], share: float
) -> dict[str, Floats]:
    """The weights that lie ``share`` of the way from ``start`` to ``fitted``."""
    return {name: each + share * (fitted[name] - each) for name, each in start.items()}


@torch.no_grad()
def _loss(network: LineNetwork, piece: TrainingPiece) -> float:
    samples = [each for each in piece.samples if each.arrangement == "given"] or piece.samples
    batches = [LineBatch(each.example.inputs, [each.example.targets]) for each in samples]
    return float(np.mean([network.loss(batch).item() for batch in batches]))
