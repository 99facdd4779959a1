"""MeloID: the melody CNN of Simonetta et al. (ISMIR 2019)."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor, nn
from torch.nn import functional

from mnid.cnn.convolution import convolve, convolve_transposed
from mnid.cnn.roll import PITCHES, Roll
from mnid.network import NetworkFilter, NoteNetwork
from mnid.training.models import MeloIdModel
from scoreio.arrays import Ints, Mask, offsets_of
from scoreio.score import Score

KERNEL = 32, 16
WINDOW = 64
MELODY_MOVES = -24, 12
_WINDOWS_AT_ONCE = 8
_COSINES = [dct(np.eye(size, dtype=np.float32), norm="ortho", axis=0) for size in KERNEL]


class RollWindow(NamedTuple):
    """The sounding pixels of one window."""

    pitch: Ints
    column: Ints
    melody: Mask


class MeloId(NoteNetwork):
    """Two convolutions, and the same two transposed, over windows of the piano roll.

    Each kernel is kept as its cosine transform. The network is the same, but Adam then scales
    every frequency by itself, and learns sharp detail in a fraction of the steps.
    """

    model: MeloIdModel

    def __init__(self, model: MeloIdModel) -> None:
        super().__init__(model)
        self.first = nn.Parameter(torch.empty(model.kernels, 1, *KERNEL))
        self.second = nn.Parameter(torch.empty(model.kernels, model.kernels, *KERNEL))
        for weights in self.parameters():
            nn.init.xavier_uniform_(weights)

    def kernels(self, coefficients: Tensor) -> Tensor:
        """The kernels of the ``first`` or ``second`` layer, in pixels."""
        pitch, time = (self.tensor(basis) for basis in _COSINES)
        return pitch.T @ coefficients @ time

    def forward(self, pixels: Tensor) -> Tensor:
        """The logit of each sounding pixel, given as rows of window, pitch and column."""
        window, pitch, column = pixels
        rolls = self.first.new_zeros(int(window[-1]) + 1, 1, PITCHES, WINDOW)
        rolls[window, 0, pitch, column] = 1
        # Nothing non-linear lies between the two convolutions, so they act as one larger one.
        kernels = convolve_transposed(self.kernels(self.second), self.kernels(self.first))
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
        windows = _windows(column)
        for first in range(0, len(windows), _WINDOWS_AT_ONCE):
            some = windows[first : first + _WINDOWS_AT_ONCE]
            pixels = _stacked([(score.pitch[note[i]], column[i] - start) for start, i in some])
            found = self(self.tensor(pixels)).sigmoid().cpu().numpy()
            np.add.at(probability, np.concatenate([inside for _, inside in some]), found / 2)
        ordered = probability[np.lexsort((probability, note))]
        bounds = offsets_of(np.bincount(note))
        middle = bounds[:-1] + bounds[1:]
        median = (ordered[(middle - 1) // 2] + ordered[middle // 2]) / 2
        return torch.from_numpy(median).logit(1e-6)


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
