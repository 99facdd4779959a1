"""MeloID: the melody CNN of Simonetta et al. (ISMIR 2019)."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mnid.cnn.convolution import convolve, convolve_transposed
from mnid.cnn.roll import PITCHES, Roll
from mnid.cnn.tied import TiedLayers, median_logits
from mnid.network import NetworkFilter
from mnid.runtime import at_once
from mnid.training.models import MeloIdModel
from scoreio.arrays import Ints, Mask
from scoreio.score import Score

KERNEL = 32, 16
WINDOW = 64
MELODY_MOVES = -24, 12
_WINDOWS_AT_ONCE = 8


class RollWindow(NamedTuple):
    """The sounding pixels of one window."""

    pitch: Ints
    column: Ints
    melody: Mask


class MeloId(TiedLayers):
    """The four layers, unpadded, over windows of the piano roll."""

    model: MeloIdModel

    def __init__(self, model: MeloIdModel) -> None:
        super().__init__(model, model.kernels, KERNEL)

    def forward(self, pixels: Tensor) -> Tensor:
        """The logit of each sounding pixel, given as rows of window, pitch and column."""
        window, pitch, column = pixels
        rolls = self.first.new_zeros(int(window[-1]) + 1, 1, PITCHES, WINDOW)
        rolls[window, 0, pitch, column] = 1
        kernels = self.joined_kernels()
        hidden = convolve(rolls, kernels).sigmoid()
        image = convolve_transposed(hidden * hidden * (1 - hidden), kernels)
        return image[window, 0, pitch, column].float()

    def examples(
        self, score: Score, labels: Mask, generator: np.random.Generator
    ) -> list[RollWindow]:
        note, column = Roll.of(score).pixels()
        return [
            RollWindow(score.pitch[note[inside]], column[inside] - start, labels[note[inside]])
            for start, inside in _windows(column)
        ]

    def collate(self, examples: list[RollWindow], generator: np.random.Generator) -> list[Tensor]:
        moves = generator.choice(MELODY_MOVES, len(examples))
        moves *= generator.random(len(examples)) < self.model.moved_share
        pixels = _stacked(
            [
                (np.clip(window.pitch + move * window.melody, 0, PITCHES - 1), window.column)
                for window, move in zip(examples, moves, strict=True)
            ]
        )
        melody = np.concatenate([window.melody for window in examples])
        return [torch.from_numpy(pixels), torch.from_numpy(melody).float()]

    def loss(self, batch: list[Tensor]) -> Tensor:
        pixels, melody = batch
        return functional.mse_loss(self(pixels).sigmoid(), melody).sqrt()

    def logits(self, score: Score) -> Tensor:
        """A pixel takes the mean of its two windows, and a note the median of its pixels."""
        note, column = Roll.of(score).pixels()
        probability = np.zeros(len(note), np.float32)
        windows, count = _windows(column), at_once(_WINDOWS_AT_ONCE, self.device)
        for first in range(0, len(windows), count):
            some = windows[first : first + count]
            pixels = _stacked([(score.pitch[note[i]], column[i] - start) for start, i in some])
            found = self(self.tensor(pixels)).sigmoid().cpu().numpy()
            np.add.at(probability, np.concatenate([inside for _, inside in some]), found / 2)
        return median_logits(probability, note)


class MeloIdFilter(NetworkFilter):
    """Keeps the melody."""

    MODEL, NETWORK = MeloIdModel, MeloId


def _windows(column: Ints) -> list[tuple[int, Ints]]:
    """The first column and the pixels of each half-overlapping window that is not empty."""
    order = np.argsort(column, kind="stable")
    starts = np.arange(-WINDOW // 2, column.max() + 1, WINDOW // 2)
    firsts, ends = np.searchsorted(column[order], [starts, starts + WINDOW])
    return [(s, order[a:b]) for s, a, b in zip(starts, firsts, ends, strict=True) if a < b]


def _stacked(windows: list[tuple[Ints, Ints]]) -> Ints:
    """Pairs of pitches and columns, as the rows that `MeloId.forward` takes."""
    number = np.repeat(np.arange(len(windows)), [len(pitch) for pitch, _ in windows])
    return np.vstack((number, np.concatenate(windows, axis=1)))
