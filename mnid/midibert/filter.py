"""Fine-tuning MidiBERT to mark motif notes, and marking them."""

from collections.abc import Sequence
from typing import Self, cast

import numpy as np
import torch
from torch import Tensor

from mnid.midibert.model import MidiBertConfig, MidiBertForNotes
from mnid.midibert.tokens import (
    HIGHEST_PITCH,
    LOWEST_PITCH,
    MOTIF,
    OTHER,
    PADDING,
    PITCH_FIELD,
    UNUSED,
    cut,
    pad_word,
    tokenise,
    transposed,
)
from mnid.network import NetworkFilter, NoteNetwork, load_weights
from mnid.runtime import at_once
from mnid.training.models import ENCODER, MidiBertModel
from scoreio.arrays import Ints, Mask
from scoreio.networks.checkpoint import Checkpoint
from scoreio.score import Score

_OCTAVE_MOVES, _OCTAVE_CHANCES = (12, -12, 0), (0.25, 0.375, 0.375)
_LOWEST_MOVED_PITCH = 24
_WORDS_AT_ONCE = 1024


class MidiBertNetwork(NoteNetwork):
    """Cuts scores into windows for ``transformer``."""

    model: MidiBertModel

    def __init__(self, model: MidiBertModel) -> None:
        super().__init__(model)
        config = MidiBertConfig(**model.sizes(), motif_weight=float(model.motif_weight))
        self.transformer = MidiBertForNotes(config)

    def start_from(self, checkpoint: Checkpoint) -> None:
        if checkpoint.header.kind == ENCODER:
            load_weights(self.transformer.midibert, checkpoint.arrays, checkpoint.path)
        else:
            super().start_from(checkpoint)

    def examples(
        self, score: Score, labels: Mask, generator: np.random.Generator
    ) -> list[tuple[Ints, Ints]]:
        model, size = self.model, self.model.max_position_embeddings
        versions = [tokenise(score, model.fields, scale) for scale in model.bar_scales]
        if model.octave_copies and (move := generator.choice(_OCTAVE_MOVES, p=_OCTAVE_CHANCES)):
            moved = np.clip(score.pitch + move, _LOWEST_MOVED_PITCH, HIGHEST_PITCH) - LOWEST_PITCH
            versions.append(versions[0].copy())
            versions[-1][~labels, PITCH_FIELD] = moved[~labels]
        classes = np.where(labels, MOTIF, OTHER)
        return [
            window
            for words in versions
            for offset in (0, size // 2)
            for window in zip(
                cut(words, size, offset, pad_word(model.fields)),
                cut(classes, size, offset, PADDING),
                strict=True,
            )
        ]

    def collate(
        self, examples: list[tuple[Ints, Ints]], generator: np.random.Generator
    ) -> list[Tensor]:
        words, classes = map(np.stack, zip(*examples, strict=True))
        words = transposed(words, self.model.transposition, generator)
        return [torch.from_numpy(words), torch.from_numpy(classes)]

    def loss(self, batch: list[Tensor]) -> Tensor:
        return self.transformer(*batch).loss

    def logits(self, score: Score) -> Tensor:
        size = self.model.max_position_embeddings
        return self._logits(score, (0, size // 4, size // 2))

    def quick_logits(self, score: Score) -> Tensor:
        return self._logits(score, (0,))

    def _logits(self, score: Score, offsets: Sequence[int]) -> Tensor:
        """How far the motif classes lead the others, on average over the offsets."""
        fields, size = self.model.fields, self.model.max_position_embeddings
        words, passes = tokenise(score, fields), []
        for offset in offsets:
            windows = self.tensor(cut(words, size, offset, pad_word(fields)))
            batches = windows.split(max(at_once(_WORDS_AT_ONCE, self.device) // size, 1))
            logits = torch.cat([self.transformer(each).logits for each in batches]).flatten(0, 1)
            logits = logits[offset : offset + len(score)].float().cpu()
            # As in the original, a pass that finds no motif note is raised until one ties.
            lead = logits[:, [MOTIF, UNUSED]].amax(1) - logits[:, OTHER]
            logits[:, [MOTIF, UNUSED]] -= lead.max().clamp(max=0)
            passes.append(logits)
        mean = torch.stack(passes).mean(0)
        return mean[:, [MOTIF, UNUSED]].amax(1) - mean[:, [PADDING, OTHER]].amax(1)


class MidiBertFilter(NetworkFilter):
    """Keeps the notes that MidiBERT marks."""

    MODEL, NETWORK = MidiBertModel, MidiBertNetwork

    @classmethod
    def from_checkpoints(cls, checkpoints: Sequence[Checkpoint], device: str = "cpu") -> Self:
        loaded = super().from_checkpoints(checkpoints, device)
        for network, checkpoint in zip(loaded.networks, checkpoints, strict=True):
            config = cast(MidiBertNetwork, network).transformer.config
            config.threshold, config.seen = checkpoint.header.threshold, checkpoint.header.seen
        return loaded
