"""Several line networks, each with its judges, whose opinions are averaged."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import torch
from torch import nn

from mnid.isolation import inference, one_thread
from mnid.line.inputs import LineInput
from mnid.line.judge import Judge
from mnid.line.lstm import PaddedLstm
from mnid.line.network import LineNetwork, LineShape
from mnid.training.settings import Count, Settings, Share
from scoreio.arrays import Floats


class PanelShape(Settings, frozen=True):
    """A checkpoint's hyperparameters.

    ``judges`` gives each judge's numbers of features and answers. A motif is reported if its
    confidence reaches ``least_confidence``.
    """

    network: LineShape
    members: Count
    judges: dict[str, tuple[Count, Count]]
    least_confidence: Share


class Reading(NamedTuple):
    """For each written note: its three probabilities, and each network's embedding of it."""

    probability: Floats
    embedding: Floats


class Member(nn.Module):
    """A line network and its judges, all trained on the same pieces."""

    def __init__(self, line: LineNetwork, judges: dict[str, Judge]) -> None:
        super().__init__()
        self.line, self.judges = line, nn.ModuleDict(judges)
        for layer in line.modules():
            if type(layer) is nn.LSTM and layer.bidirectional and layer.num_layers == 1:
                layer.__class__ = PaddedLstm


class Panel(nn.Module):
    """Averages its members' logits.

    It runs on one thread: threads meet at every step of an LSTM, which is slow on a busy machine.
    """

    def __init__(self, members: Iterable[Member]) -> None:
        super().__init__()
        self.members = list(members)
        # Registers the members with torch; the list above keeps their type.
        self.weights = nn.ModuleList(self.members)

    def judge_sizes(self) -> dict[str, tuple[int, int]]:
        """As in `PanelShape`."""
        judges = cast(dict[str, Judge], self.members[0].judges)
        return {name: (len(each.mean), each.output.out_features) for name, each in judges.items()}

    @classmethod
    def untrained(cls, shape: PanelShape) -> "Panel":
        def member() -> Member:
            width = shape.network.judge_width
            judges = {name: Judge(n, width, m) for name, (n, m) in shape.judges.items()}
            return Member(LineNetwork(shape.network), judges)

        return cls(member() for _ in range(shape.members))

    def read(self, inputs: LineInput) -> Reading:
        with one_thread(), inference(self._device):
            inputs = LineInput(*(tensor.to(self._device) for tensor in inputs))
            logits, embeddings = zip(*(each.line(inputs) for each in self.members), strict=True)
            probability = torch.stack(logits).mean(dim=0).sigmoid()
            return Reading(probability.cpu().numpy(), torch.stack(embeddings, dim=1).cpu().numpy())

    def answer(self, judge: str, features: Floats) -> Floats:
        """A row of values from 0 to 1 for each row of ``features``."""
        with one_thread(), inference(self._device):
            rows = torch.from_numpy(features).to(self._device)
            logits = torch.stack([member.judges[judge](rows) for member in self.members])
            return logits.mean(dim=0).sigmoid().clamp(1e-5, 1 - 1e-5).cpu().numpy()

    @property
    def _device(self) -> torch.device:
        return next(self.parameters()).device
