"""Makes a note filter of a user's own torch module, which maps windows of notes to logits."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mnid.cnn.motif import onsets_of
from mnid.network import NetworkFilter, NoteNetwork, joint_provenance, load_weights
from mnid.runtime import at_once, blank
from mnid.training.models import UserModel
from scoreio.arrays import Mask
from scoreio.errors import InputError, ParameterError
from scoreio.networks.checkpoint import Checkpoint
from scoreio.score import Score

# Makes the user's module from its settings. It comes from the user, never from a checkpoint.
ModuleMaker = Callable[[Mapping[str, Any]], nn.Module]

_NOTES_AT_ONCE = 8192


class UserNetwork(NoteNetwork):
    """Gives ``module`` tensors of windows by notes by features, which are never padded."""

    model: UserModel

    def __init__(self, model: UserModel, make_module: ModuleMaker) -> None:
        super().__init__(model)
        self.module: Any = make_module(model.settings)
        if not any(each.requires_grad for each in self.parameters()):
            raise ParameterError(f"{model.network}: has no parameters to train")

    def features(self, score: Score) -> np.ndarray:
        """The module's own, or else the CNN's. Integers stay so, since they may be tokens."""
        if not hasattr(self.module, "features") or isinstance(self.module.features, nn.Module):
            onsets, _, pixel = onsets_of(score)
            return onsets.channels[pixel]
        table = np.asarray(self.module.features(score))
        is_numeric = table.dtype.kind in "biuf"
        if table.shape[:1] != (len(score),) or not is_numeric or not np.isfinite(table).all():
            raise ParameterError(
                f"{self.model.network}: features(score) must return a row of finite numbers for "
                f"each of the {len(score)} notes of {score.name}"
            )
        return table.astype(np.int64 if table.dtype.kind in "iu" else np.float32)

    def forward(self, windows: Tensor) -> Tensor:
        logits, wanted = self.module(windows), tuple(windows.shape[:2])
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        if found not in (wanted, (*wanted, 1)):
            raise ParameterError(
                f"{self.model.network}: forward must return a logit for each note, "
                f"here in the shape {wanted}, and returned {found}"
            )
        return logits.reshape(wanted).float()

    def examples(
        self, score: Score, labels: Mask, generator: np.random.Generator
    ) -> list[tuple[np.ndarray, Mask]]:
        """The whole piece, once for each window that an epoch draws from it."""
        return [(self.features(score), labels)] * -(-len(score) // self.model.window)

    def collate(
        self, examples: list[tuple[np.ndarray, Mask]], generator: np.random.Generator
    ) -> list[list[Tensor]]:
        """Random windows, stacked by length, since a short piece gives a short one."""
        size = self.model.window
        by_length: dict[int, list[tuple[np.ndarray, Mask]]] = {}
        for features, labels in examples:
            start = generator.integers(max(len(labels) - size, 0) + 1)
            window = features[start : start + size], labels[start : start + size]
            by_length.setdefault(len(window[1]), []).append(window)
        return [
            [torch.from_numpy(np.stack(part)) for part in zip(*windows, strict=True)]
            for windows in by_length.values()
        ]

    def loss(self, batch: list[list[Tensor]]) -> Tensor:
        logits = torch.cat([self(windows).flatten() for windows, _ in batch])
        labels = torch.cat([labels.flatten() for _, labels in batch]).float()
        if hasattr(self.module, "loss") and not isinstance(self.module.loss, nn.Module):
            loss = self.module.loss(logits, labels)
            if not isinstance(loss, Tensor) or loss.numel() != 1:
                raise ParameterError(
                    f"{self.model.network}: loss must return a tensor of one number, such as a mean"
                )
            return loss.reshape(())
        weight = labels.new_tensor(self.model.motif_weight)
        return functional.binary_cross_entropy_with_logits(logits, labels, pos_weight=weight)

    def logits(self, score: Score) -> Tensor:
        """The mean over windows that overlap by half."""
        features, size = self.tensor(self.features(score)), min(self.model.window, len(score))
        last = len(score) - size
        rows = torch.tensor([*range(0, last, max(size // 2, 1)), last])[:, None] + torch.arange(
            size
        )
        batches = rows.split(max(at_once(_NOTES_AT_ONCE, self.device) // size, 1))
        logits = torch.cat([self(features[batch]).cpu() for batch in batches]).flatten()
        return rows.flatten().bincount(logits) / rows.flatten().bincount()


class UserNetworkFilter(NetworkFilter):
    """Keeps the notes that a user's network marks."""

    @property
    def users_modules(self) -> list[Any]:
        return [network.module for network in self.networks]


def users_filter(
    name: str, make_module: ModuleMaker, checkpoints: Sequence[Checkpoint], device: str
) -> NetworkFilter:
    """The average of these weights for the class ``name``, whose module may have been renamed."""
    networks = []
    for checkpoint in checkpoints:
        model = checkpoint.hyperparameters(UserModel)
        if model.network.partition(":")[2] != name.partition(":")[2]:
            raise InputError(f"{checkpoint.path}: holds weights for {model.network}, not {name}")
        network = blank(partial(UserNetwork, model, make_module))
        load_weights(network, checkpoint.arrays, checkpoint.path)
        networks.append(network.eval())
    threshold = np.mean([checkpoint.header.threshold for checkpoint in checkpoints])
    return UserNetworkFilter(networks, float(threshold), joint_provenance(checkpoints), device)
