"""An LSTM that reads a long sequence as a batch of short ones. cuDNN refuses 65,536 steps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mnid.runtime import at_once

_TRAINING_STEPS = 96
# Each window is read with a margin on either side, beyond which the network remembers little.
_STEPS, _MARGIN = 256, 48
# On a CPU, torch keeps a compiled LSTM for every shape that it meets, so there must be few.
_WINDOWS_AT_ONCE = 32


def read_along(lstm: nn.LSTM, steps: Tensor) -> Tensor:
    """The output of one bidirectional layer. Windows side by side keep any processor busy."""
    if steps.device.type == "cpu":
        return _read_in_windows(lstm, steps)
    # Autocast may give cuDNN's LSTM float16 in place of bf16, and small gradients would be lost.
    with torch.autocast(steps.device.type, enabled=False):
        return _read_in_windows(lstm, steps.float())


def _read_in_windows(lstm: nn.LSTM, steps: Tensor) -> Tensor:
    if lstm.training:
        lead = int(torch.randint(_TRAINING_STEPS, ()))
        padded = functional.pad(steps, (0, 0, lead, -(lead + len(steps)) % _TRAINING_STEPS))
        windows = lstm(padded.unflatten(0, (-1, _TRAINING_STEPS)).transpose(0, 1))[0]
        return windows.transpose(0, 1).flatten(0, 1)[lead : lead + len(steps)]
    length = _STEPS + 2 * _MARGIN
    if len(steps) <= length:
        return lstm(steps)[0]
    # The first and last windows lie flush with the ends, so nothing is padded.
    places = torch.arange(len(steps), device=steps.device)
    starts = (places[::_STEPS] - _MARGIN).clamp(0, len(steps) - length)
    count = at_once(_WINDOWS_AT_ONCE, steps.device)
    batches = (places[:length, None] + some for some in starts.split(count))
    windows = torch.cat([lstm(steps[batch])[0] for batch in batches], dim=1)
    window = places // _STEPS
    return windows[places - starts[window], window]
