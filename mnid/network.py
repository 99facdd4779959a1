"""What the trainable note classifiers share, and the filter that averages several of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from mnid import FILTER_KINDS, import_cleanly
from mnid.protocol import Provenance
from mnid.runtime import blank, inference, place
from mnid.training.models import Model
from scoreio.arrays import Floats, Mask
from scoreio.errors import InputError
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
        checkpoint.require(self.model.kind())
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
    """A note filter that averages the logits of one or more networks of one kind.

    They move to ``device`` when they first run. Without one, they run where they are.
    """

    MODEL: ClassVar[type[Model]]
    NETWORK: ClassVar[type[NoteNetwork]]

    networks: Sequence[NoteNetwork]
    threshold: float = 0.5
    provenance: Provenance = field(default_factory=Provenance)
    device: str | None = None

    @classmethod
    def from_checkpoints(cls, checkpoints: Sequence[Checkpoint], device: str = "cpu") -> Self:
        """The average of the networks in these files."""
        networks = []
        for checkpoint in checkpoints:
            network = blank(partial(cls.NETWORK, checkpoint.hyperparameters(cls.MODEL)))
            load_weights(network, checkpoint.arrays, checkpoint.path)
            networks.append(network.eval())
        threshold = np.mean([checkpoint.header.threshold for checkpoint in checkpoints])
        return cls(networks, float(threshold), joint_provenance(checkpoints), device)

    def probabilities(self, score: Score) -> Floats:
        with inference(place(self.networks, self.device)):
            logits = torch.stack([network.logits(score) for network in self.networks])
            return logits.mean(0).sigmoid().numpy()


def build_network(model: Model) -> NoteNetwork:
    """A new network of the model's kind, with random weights."""
    return import_cleanly(FILTER_KINDS[model.kind()]).NETWORK(model)


def arrays_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, arrays: Mapping[str, np.ndarray], source: Path) -> None:
    """Like ``load_state_dict``, but a mismatch is reported in one line."""
    found = {name: array.shape for name, array in arrays.items()}
    wanted = {
        name: found.get(name, ()) if is_lazy(tensor) else tuple(tensor.shape)
        for name, tensor in network.state_dict().items()
    }
    for name in sorted(wanted | found):
        if wanted.get(name) != found.get(name):
            raise InputError(
                f"{source}: the weights do not fit the model: {name} is "
                f"{found.get(name, 'absent')} in the file and {wanted.get(name, 'absent')} "
                "in the model"
            )
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})


def joint_provenance(checkpoints: Sequence[Checkpoint]) -> Provenance:
    """The provenance of a model that uses all of these checkpoints."""
    return Provenance(
        {key: name for each in checkpoints for key, name in each.header.seen.items()},
        {f"{each.path.parent.name}/{each.path.name}": each.sha256 for each in checkpoints},
    )
