"""The motif-note CNN: kernels of 33 semitones by 17 columns, on a roll of demisemiquavers.

Every layer is masked by the roll's onsets, so a convolution is a sum over pairs of nearby notes,
and the empty pixels cost nothing.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mnid.baselines import Skyline
from mnid.cnn.roll import PITCHES, Roll
from mnid.network import NetworkFilter, NoteNetwork
from mnid.runtime import at_once
from mnid.training.models import CnnModel
from scoreio.arrays import Floats, Ints, Mask
from scoreio.score import Score

PITCH_REACH, COLUMN_REACH = 16, 8
KERNEL = 2 * PITCH_REACH + 1, 2 * COLUMN_REACH + 1
CHANNELS = 10
_LENGTH_CHANNEL, _PITCH_CHANNEL = 0, 1
_PITCH_NOISE_OCTAVES = 0.3
WINDOW_NOTES = 192
_TARGETS_AT_ONCE = 1024
_RISES = 2 * PITCHES - 1


class Onsets(NamedTuple):
    """The pixels at which notes start, in order of column, with their input channels.

    The channels say how long and how high the note is, whether it is in the skyline, at the top or
    bottom of its chord and on the top staff, and where it falls in its bar.
    """

    column: Ints
    pitch: Ints
    channels: Floats


def onsets_of(score: Score) -> tuple[Onsets, Ints, Ints]:
    """The onset pixels of a score, the first note at each, and the pixel of each note."""
    roll = Roll.of(score)
    _, first, pixel = np.unique(
        roll.start * PITCHES + roll.pitch, return_index=True, return_inverse=True
    )
    return Onsets(roll.start[first], roll.pitch[first], _channels(score, roll)[first]), first, pixel


def _channels(score: Score, roll: Roll) -> Floats:
    bar = score.bars.index_at(score.onset)
    in_bar = score.onset - score.bars.start[bar]
    length = np.log2(roll.length)
    columns = [
        length - 2,
        (score.pitch - 64) / 12,
        length - np.median(length),
        Skyline().probabilities(score),
        np.diff(score.onset, append=score.onset[-1] + 1) > 0,
        np.diff(score.onset, prepend=score.onset[0] - 1) > 0,
        score.staff == score.staff.min(),
        in_bar == 0,
        in_bar % (score.ticks_per_crotchet * score.bars.beat_crotchets()[bar]) == 0,
        np.minimum(in_bar / score.bars.length[bar], 1),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def neighbours(onsets: Onsets, column_width: int, device: torch.device) -> Iterator[list[Tensor]]:
    """Target pixels, source pixels and kernel taps, for some of the targets at a time."""
    arrays = onsets.column, onsets.column * _RISES + onsets.pitch, _taps(column_width)
    column, place, taps = (torch.from_numpy(each).to(device) for each in arrays)
    reach, count = COLUMN_REACH * column_width, at_once(_TARGETS_AT_ONCE, device)
    origin = place - len(taps) // 2
    for start in range(0, len(column), count):
        first = torch.searchsorted(column, column[start : start + count] - reach)
        end = torch.searchsorted(column, column[start : start + count] + reach, side="right")
        target = torch.repeat_interleave(end - first)
        skipped = (end - (end - first).cumsum(0)).index_select(0, target)
        source, target = torch.arange(len(target), device=device) + skipped, target + start
        tap = taps.index_select(0, place.index_select(0, source) - origin.index_select(0, target))
        near = (tap >= 0).nonzero()[:, 0]
        yield [each.index_select(0, near) for each in (target, source, tap)]


@cache
def _taps(column_width: int) -> Ints:
    """The kernel's tap for each step in time and rise in pitch, or -1. No move is in the middle."""
    reach = COLUMN_REACH * column_width
    step, rise = np.ogrid[-reach : reach + 1, 1 - PITCHES : PITCHES]
    step = np.sign(step) * -(-np.abs(step) // column_width)
    tap = (rise + PITCH_REACH) * KERNEL[1] + step + COLUMN_REACH
    return np.where(np.abs(rise) <= PITCH_REACH, tap, -1).ravel()


class MaskedConvolution(nn.Module):
    """A zero-padded convolution with a kernel for each channel, read at the onsets alone."""

    def __init__(self, kernels: int, column_width: int) -> None:
        super().__init__()
        self.column_width = column_width
        self.kernels = nn.Parameter(0.02 * torch.randn(*KERNEL, kernels))

    def forward(self, values: Tensor, onsets: Onsets) -> Tensor:
        values = values.float()
        total = torch.zeros_like(values)
        for target, source, tap in neighbours(onsets, self.column_width, values.device):
            terms = values.index_select(0, source) * self.kernels.flatten(0, 1).index_select(0, tap)
            total.index_add_(0, target, terms)
        return total


class ConvolutionBlock(nn.Module):
    """A convolution between 1x1 layers, with a residual connection."""

    def __init__(self, model: CnnModel, column_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(model.features)
        self.narrow = nn.Linear(model.features, model.kernels)
        self.convolution = MaskedConvolution(model.kernels, column_width)
        self.mix = nn.Sequential(
            nn.Linear(model.features + model.kernels, 2 * model.features),
            nn.ReLU(),
            nn.Linear(2 * model.features, model.features),
        )
        self.dropout = nn.Dropout(model.dropout)

    def forward(self, features: Tensor, onsets: Onsets) -> Tensor:
        own = self.norm(features)
        context = self.dropout(self.convolution(self.narrow(own), onsets))
        return features + self.mix(torch.cat((own, context), 1))


class Cnn(NoteNetwork):
    """Gives each onset of the piano roll a logit."""

    model: CnnModel

    def __init__(self, model: CnnModel) -> None:
        super().__init__(model)
        self.embed = nn.Linear(CHANNELS, model.features)
        self.blocks = nn.ModuleList(ConvolutionBlock(model, width) for width in model.column_widths)
        self.head = nn.Sequential(nn.LayerNorm(model.features), nn.Linear(model.features, 1))

    def forward(self, onsets: Onsets) -> Tensor:
        features = self.embed(self.tensor(onsets.channels))
        for block in self.blocks:
            features = block(features, onsets)
        return self.head(features)[:, 0].float()

    def examples(
        self, score: Score, labels: Mask, generator: np.random.Generator
    ) -> list[tuple[np.ndarray, ...]]:
        """The whole piece, once for each window that an epoch draws from it."""
        onsets, first, _ = onsets_of(score)
        return [(*onsets, labels[first])] * -(-len(first) // WINDOW_NOTES)

    def collate(
        self, examples: list[tuple[np.ndarray, ...]], generator: np.random.Generator
    ) -> tuple[Onsets, Tensor]:
        """Random windows at random speeds and heights, between silences that no kernel spans."""
        windows, end = [], 0
        for piece in examples:
            start = generator.integers(max(len(piece[0]) - WINDOW_NOTES, 0) + 1)
            column, pitch, channels, labels = (
                x[start : start + WINDOW_NOTES].copy() for x in piece
            )
            stretch = generator.choice(self.model.stretches)
            column = end + np.rint((column - column[0]) * stretch).astype(np.int64)
            channels[:, _LENGTH_CHANNEL] += np.log2(stretch)
            channels[:, _PITCH_CHANNEL] += generator.normal(0, _PITCH_NOISE_OCTAVES)
            windows.append((column, pitch, channels, labels))
            end = column[-1] + KERNEL[1] * max(self.model.column_widths)
        *onsets, labels = map(np.concatenate, zip(*windows, strict=True))
        return Onsets(*onsets), torch.from_numpy(labels).float()

    def loss(self, batch: tuple[Onsets, Tensor]) -> Tensor:
        onsets, labels = batch
        weight = labels.new_tensor(self.model.motif_weight)
        return functional.binary_cross_entropy_with_logits(self(onsets), labels, pos_weight=weight)

    def logits(self, score: Score) -> Tensor:
        onsets, _, pixel = onsets_of(score)
        return self(onsets).cpu()[pixel]


class CnnFilter(NetworkFilter):
    """Keeps the notes that the CNN marks."""

    MODEL, NETWORK = CnnModel, Cnn
