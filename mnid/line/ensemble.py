"""The line model: several line networks, each with its scorers, whose outputs are averaged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import msgspec
import numpy as np
import torch

from mnid.line.inputs import LineInput, line_features
from mnid.line.migration import migrated
from mnid.line.network import LineNetwork, LineShape
from mnid.network import arrays_of, joint_provenance, load_weights
from mnid.protocol import Provenance
from mnid.runtime import blank, inference, one_thread, place
from mnid.training.settings import Count, Settings, Share
from scoreio.arrays import Floats
from scoreio.errors import InputError
from scoreio.kernels.threads import map_in_threads
from scoreio.networks.checkpoint import Checkpoint, Header, write_checkpoint
from scoreio.networks.scorer import Scorer
from scoreio.parts import split_into_parts
from scoreio.score import Score

KIND = "line"

# Bounds the memory of the networks that run beside the first.
_NOTES_SIDE_BY_SIDE = 100_000


class EnsembleShape(Settings, frozen=True):
    """A checkpoint's hyperparameters. The last members may be ``without_scorers``."""

    network: LineShape
    members: Count
    scorers: list[str]
    least_confidence: Share
    without_scorers: int = 0


class Member(NamedTuple):
    """A line network and its scorers, all trained on the same pieces."""

    network: LineNetwork
    scorers: dict[str, Scorer]


class LineOutput(NamedTuple):
    """For each written note: its three probabilities, and each network's embedding of it."""

    probability: Floats
    embedding: Floats

    def with_membership(self, inside: Floats) -> "LineOutput":
        """Another filter's motif notes, with the same odds that one of them is first or last."""
        given_inside = (self.probability / (self.probability[:, :1] + 1e-6)).clip(max=1)
        # The scorers have never met certainty.
        return self._replace(probability=inside.clip(0.01, 0.9)[:, None] * given_inside)


@dataclass(frozen=True, eq=False)
class LineFilter:
    """A note is kept from ``threshold`` on, and a motif is listed from ``least_confidence`` on."""

    members: Sequence[Member]
    threshold: float = 0.5
    least_confidence: float = 0
    provenance: Provenance = field(default_factory=Provenance)
    device: str | None = None

    @classmethod
    def from_checkpoints(cls, checkpoints: Sequence[Checkpoint], device: str = "cpu") -> Self:
        """One ensemble of all the members in these files."""
        members, shapes = [], []
        checkpoints = list(map(migrated, checkpoints))
        for checkpoint in checkpoints:
            if (inputs := checkpoint.header.inputs) != checkpoints[0].header.inputs:
                raise InputError(f"{checkpoint.path}: has other inputs than {checkpoints[0].path}")
            shapes.append(shape := checkpoint.hyperparameters(EnsembleShape))
            for member in range(shape.members):
                network = blank(partial(LineNetwork, shape.network, inputs))
                load_weights(network, checkpoint.part(f"{member}.network."), checkpoint.path)
                names = shape.scorers if member < shape.members - shape.without_scorers else ()
                scorers = {name: checkpoint.scorer(name, f"{member}.") for name in names}
                members.append(Member(network.eval(), scorers))
        return cls(
            members,
            fmean(checkpoint.header.threshold for checkpoint in checkpoints),
            fmean(shape.least_confidence for shape in shapes),
            joint_provenance(checkpoints),
            device,
        )

    def save(self, path: Path, seen: Mapping[str, str]) -> None:
        """Write one checkpoint of all the members."""
        network, scorers = self.members[0]
        count, bare = len(self.members), sum(not each.scorers for each in self.members)
        shape = EnsembleShape(network.shape, count, [*scorers], self.least_confidence, bare)
        inputs = network.inputs | {name: list(each.inputs) for name, each in scorers.items()}
        arrays: dict[str, np.ndarray] = {}
        for index, (network, scorers) in enumerate(self.members):
            parts = {"network": arrays_of(network)} | {k: x.weights for k, x in scorers.items()}
            for part, weights in parts.items():
                arrays |= {f"{index}.{part}.{name}": array for name, array in weights.items()}
        header = Header(KIND, msgspec.to_builtins(shape), self.threshold, dict(seen), inputs)
        write_checkpoint(path, header, arrays)

    @cached_property
    def scorers(self) -> dict[str, Scorer]:
        """For each step of the search, the mean of the members' scorers."""
        own = [each.scorers for each in self.members if each.scorers]
        return {name: Scorer.mean_of([each[name] for each in own]) for name in own[0]}

    def probabilities(self, score: Score) -> Floats:
        parts = split_into_parts(score)
        return parts.restored(of_rows(parts.score, self.read(parts.score).probability[:, 0]))

    def read(self, score: Score) -> LineOutput:
        """Run the networks on a score with a staff for each part."""
        return self.run(line_features(score).tensors(self.members[0].network.inputs))

    def run(self, inputs: LineInput) -> LineOutput:
        """Each network has one thread: several would meet at every step of an LSTM."""
        networks = [each.network for each in self.members]
        device = place(networks, self.device)
        inputs = LineInput(*(tensor.to(device) for tensor in inputs))

        def output(network: LineNetwork) -> tuple[torch.Tensor, torch.Tensor]:
            with one_thread(), inference(device):
                return network(inputs)

        with one_thread() as threads, inference(device):
            beside = _NOTES_SIDE_BY_SIDE // len(inputs.notes) if device.type == "cpu" else 0
            outputs = map_in_threads(output, networks, min(threads, 1 + beside))
            logits, embeddings = zip(*outputs, strict=True)
            probability = torch.stack(logits).mean(dim=0).sigmoid()
            return LineOutput(probability.cpu().numpy(), torch.stack(embeddings, 1).cpu().numpy())


def of_rows(score: Score, written: Floats) -> Floats:
    """For each row, the greatest value among its written notes."""
    return np.maximum.reduceat(written, np.searchsorted(score.written.row, np.arange(len(score))))
