"""An LSTM that reads scores of any length without the process growing."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class PaddedLstm(nn.LSTM):
    """One bidirectional layer, which rounds a sequence up to one of four lengths in each octave.

    On a CPU, torch keeps a compiled LSTM for each of a thousand lengths. Each direction meets the
    padding last, so the outputs are those of `nn.LSTM`. The final state is not given.
    """

    def forward(self, steps: Any, state: Any = None) -> Any:
        plain = isinstance(steps, Tensor) and steps.dim() == 2 and state is None
        if self.training or not plain or not steps.is_cpu:
            return super().forward(steps, state)
        forwards, backwards = self.all_weights
        halves = self._read(steps, forwards), self._read(steps.flip(0), backwards).flip(0)
        return torch.cat(halves, dim=1), None

    def _read(self, steps: Tensor, weights: Any) -> Tensor:
        unit = 1 << max(len(steps).bit_length() - 3, 5)
        padded = functional.pad(steps, (0, 0, 0, -len(steps) % unit))[:, None]
        start = [steps.new_zeros(1, 1, self.hidden_size)] * 2
        outputs, *_ = torch.lstm(padded, start, weights, self.bias, 1, 0.0, False, False, False)
        return outputs[: len(steps), 0]
