"""MeloID's four layers: two convolutions, and the same two transposed."""

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor, nn

from mnid.cnn.convolution import convolve_transposed
from mnid.network import NoteNetwork
from mnid.training.models import Model
from scoreio.arrays import Floats, Ints, offsets_of


class TiedLayers(NoteNetwork):
    """The weights of the four layers, which have no biases.

    Each kernel is kept as its cosine transform. The network is the same, but Adam then scales
    every frequency by itself, and learns sharp detail in a fraction of the steps.
    """

    pitch_cosines: Tensor
    time_cosines: Tensor

    def __init__(self, model: Model, kernels: int, size: tuple[int, int]) -> None:
        super().__init__(model)
        self.first = nn.Parameter(torch.empty(kernels, 1, *size))
        self.second = nn.Parameter(torch.empty(kernels, kernels, *size))
        for weights in self.parameters():
            nn.init.xavier_uniform_(weights)
        for name, length in zip(("pitch_cosines", "time_cosines"), size, strict=True):
            cosines = dct(np.eye(length, dtype=np.float32), norm="ortho", axis=0)
            self.register_buffer(name, torch.tensor(cosines), persistent=False)

    def kernels(self, coefficients: Tensor) -> Tensor:
        """The kernels of the ``first`` or ``second`` layer, in pixels."""
        return self.pitch_cosines.T @ coefficients @ self.time_cosines

    def joined_kernels(self) -> Tensor:
        """Nothing non-linear lies between the two convolutions, so they act as one larger one."""
        return convolve_transposed(self.kernels(self.second), self.kernels(self.first))


def median_logits(probability: Floats, note: Ints) -> Tensor:
    """For each note, the logit of the median of its pixels."""
    ordered = probability[np.lexsort((probability, note))]
    bounds = offsets_of(np.bincount(note))
    middle = bounds[:-1] + bounds[1:]
    median = (ordered[(middle - 1) // 2] + ordered[middle // 2]) / 2
    return torch.from_numpy(median).logit(1e-6)
