"""What the trainable note classifiers share, and the filter that averages several of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from mnid.checkpoint import joint_provenance, load_weights
from mnid.devices import find_device
from mnid.isolation import blank, inference
from mnid.models import Model
from mnid.protocol import Provenance
from scoreio.arrays import Floats, Mask
from scoreio.networks.checkpoint import Checkpoint
from scoreio.score import Score


class NoteNetwork(nn.Module, ABC):
    """A network that gives each note of a score a logit."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    @abstractmethod
    def examples(self, score: Score, labels: Mask, generator: np.random.Generator) -> list[Any]:
        """The windows that one labelled piece adds to an epoch."""

    @abstractmethod
    def collate(self, examples: list[Any], generator: np.random.Generator) -> Any:
        """One batch."""

    @abstractmethod
    def loss(self, batch: Any) -> Tensor:
        """What training minimises."""

    @abstractmethod
    def logits(self, score: Score) -> Tensor:
        """One for each row of ``score``, on the CPU."""

    def quick_logits(self, score: Score) -> Tensor:
        """The logits by which epochs are compared."""
        return self.logits(score)

    def start_from(self, checkpoint: Checkpoint) -> None:
        """Take the weights with which training is to begin."""
        load_weights(self, checkpoint.arrays, checkpoint.path)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def tensor(self, array: np.ndarray) -> Tensor:
        """A copy of ``array`` on the network's device."""
        return torch.tensor(array, device=self.device)


@dataclass(frozen=True, eq=False)
class NetworkFilter:
    """A note filter that averages the logits of one or more networks of one kind."""

    MODEL: ClassVar[type[Model]]

    networks: Sequence[NoteNetwork]
    threshold: float = 0.5
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def from_checkpoints(cls, checkpoints: Sequence[Checkpoint], device: str = "cpu") -> Self:
        """The average of the networks in these files."""
        place, networks = find_device(device), []
        for checkpoint in checkpoints:
            network = blank(checkpoint.hyperparameters(cls.MODEL).build)
            load_weights(network, checkpoint.arrays, checkpoint.path)
            networks.append(network.to(place).eval())
        threshold = np.mean([checkpoint.header.threshold for checkpoint in checkpoints])
        return cls(networks, float(threshold), joint_provenance(checkpoints))

    def probabilities(self, score: Score) -> Floats:
        with inference(self.networks[0].device):
            logits = torch.stack([network.logits(score) for network in self.networks])
            return logits.mean(0).sigmoid().numpy()
