"""Several line networks, each with its judges, whose opinions are averaged."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

import torch
from torch import nn

from mnid.line.inputs import LineInput
from mnid.line.judge import Judge
from mnid.line.network import LineNetwork, LineShape
from mnid.training.settings import Count, Settings, Share
from scoreio.arrays import Floats

# torch would keep a compiled LSTM for each of a thousand lengths of score, and so grow in a batch.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")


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


@contextmanager
def _inference() -> Iterator[None]:
    """On one thread: threads meet at every step of an LSTM, which on a busy machine takes ages."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(threads)


class Member(nn.Module):
    """A line network and its judges, all trained on the same pieces."""

    def __init__(self, line: LineNetwork, judges: dict[str, Judge]) -> None:
        super().__init__()
        self.line, self.judges = line, nn.ModuleDict(judges)


class Panel(nn.Module):
    """Averages its members' logits."""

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

    @_inference()
    def read(self, inputs: LineInput) -> Reading:
        inputs = LineInput(*(tensor.to(self._device) for tensor in inputs))
        logits, embeddings = zip(*(member.line(inputs) for member in self.members), strict=True)
        probability = torch.stack(logits).mean(dim=0).sigmoid()
        return Reading(probability.cpu().numpy(), torch.stack(embeddings, dim=1).cpu().numpy())

    @_inference()
    def answer(self, judge: str, features: Floats) -> Floats:
        """A row of values from 0 to 1 for each row of ``features``."""
        rows = torch.from_numpy(features).to(self._device)
        logits = torch.stack([member.judges[judge](rows) for member in self.members])
        return logits.mean(dim=0).sigmoid().clamp(1e-5, 1 - 1e-5).cpu().numpy()

    @property
    def _device(self) -> torch.device:
        return next(self.parameters()).device
