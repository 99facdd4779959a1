"""The motif-note CNN as Wang et al. describe it: MeloID's layers, zero-padded, on a plain roll."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mnid.cnn.roll import PITCHES, Roll, within_range
from mnid.cnn.stamps import stamped_logits
from mnid.cnn.tied import TiedLayers, median_logits
from mnid.network import NetworkFilter
from mnid.runtime import at_once
from mnid.training.models import DenseCnnModel
from scoreio.arrays import Ints, Mask
from scoreio.score import Score

KERNEL = 33, 17
# The two convolutions together reach so many columns each way, and all four layers twice as many.
REACH = KERNEL[1] - 1
# With a kernel's reach of silence on every side, no layer's padding cuts anything off.
LOWEST_PITCH, HIGHEST_PITCH = KERNEL[0] // 2, PITCHES - 1 - KERNEL[0] // 2
_COLUMNS_AT_ONCE = 1024


class DenseCnn(TiedLayers):
    """Gives each sounding pixel a logit, and each note the median of its pixels."""

    model: DenseCnnModel

    def __init__(self, model: DenseCnnModel) -> None:
        super().__init__(model, model.kernels, KERNEL)

    def examples(
        self, score: Score, labels: Mask, generator: np.random.Generator
    ) -> list[tuple[Roll, Mask]]:
        """The whole piece, once for each window that an epoch draws from it."""
        roll = _roll_of(score)
        return [(roll, labels)] * -(-len(score) // self.model.window_notes)

    def collate(
        self, examples: list[tuple[Roll, Mask]], generator: np.random.Generator
    ) -> list[Tensor]:
        """Random windows at random speeds on one roll, between silences that no layer spans."""
        size, windows, end = self.model.window_notes, [], REACH
        for roll, labels in examples:
            first = generator.integers(max(len(labels) - size, 0) + 1)
            notes, stretch = slice(first, first + size), generator.choice(self.model.stretches)
            start = roll.start[notes] - roll.start[first]
            start, stop = np.rint(stretch * np.array([start, start + roll.length[notes]]))
            length = np.maximum(stop - start, 1).astype(np.int64)
            windows.append((end + start.astype(np.int64), length, roll.pitch[notes], labels[notes]))
            end += int((start + length).max()) + 2 * REACH
        start, length, pitch, labels = map(np.concatenate, zip(*windows, strict=True))
        pixels, note, pixel = _sounding(Roll(start, length, pitch))
        # Every note counts alike, however long it is.
        weight = np.where(labels, self.model.motif_weight, 1) / np.bincount(note) / len(labels)
        targets = np.array([labels[note], weight[note]], np.float32)
        return [torch.from_numpy(array) for array in (pixels, pixel, targets)]

    def loss(self, batch: list[Tensor]) -> Tensor:
        pixels, pixel, (labels, weight) = batch
        logits = pixel_logits(self.joined_kernels(), *pixels)[pixel]
        return functional.binary_cross_entropy_with_logits(logits, labels, weight, reduction="sum")

    def logits(self, score: Score) -> Tensor:
        """Of the whole roll. It is read in parts, each with all the columns that bear on it."""
        (pitch, column), note, pixel = _sounding(_roll_of(score))
        kernels, size, parts = self.joined_kernels(), at_once(_COLUMNS_AT_ONCE, self.device), []
        for start in np.unique(column // size) * size:
            edges = start - 2 * REACH, start, start + size, start + size + 2 * REACH
            before, first, end, after = np.searchsorted(column, edges)
            near = np.stack((pitch[before:after], column[before:after] - column[before] + REACH))
            parts.append(pixel_logits(kernels, *self.tensor(near))[first - before : end - before])
        return median_logits(torch.cat(parts).sigmoid().cpu().numpy()[pixel], note)


class DenseCnnFilter(NetworkFilter):
    """Keeps the notes that the paper's CNN marks."""

    MODEL, NETWORK = DenseCnnModel, DenseCnn


def pixel_logits(kernels: Tensor, pitch: Tensor, column: Tensor) -> Tensor:
    """The output at the sounding pixels, which are in order of column and start from `REACH` on."""
    if kernels.device.type == "cpu":
        return stamped_logits(kernels, pitch, column)
    # cuDNN plans afresh for each shape, so the roll is rounded up with silence.
    columns = -(-(int(column[-1]) + REACH + 1) // _COLUMNS_AT_ONCE) * _COLUMNS_AT_ONCE
    roll, padding = kernels.new_zeros(1, 1, PITCHES, columns), (KERNEL[0] - 1, REACH)
    roll[0, 0, pitch, column] = 1
    hidden = functional.conv2d(roll, kernels, padding=padding).sigmoid()
    image = functional.conv_transpose2d(hidden * hidden * (1 - hidden), kernels, padding=padding)
    return image[0, 0, pitch, column].float()


def _roll_of(score: Score) -> Roll:
    """Pitches far beyond the piano's move in by octaves."""
    roll = Roll.of(score)
    return Roll(roll.start, roll.length, within_range(roll.pitch, LOWEST_PITCH, HIGHEST_PITCH))


def _sounding(roll: Roll) -> tuple[Ints, Ints, Ints]:
    """The pitches and columns of the distinct pixels; then each note's pixels, as two lists."""
    note, column = roll.pixels()
    places, pixel = np.unique(column * PITCHES + roll.pitch[note], return_inverse=True)
    return np.stack((places % PITCHES, places // PITCHES)), note, pixel
