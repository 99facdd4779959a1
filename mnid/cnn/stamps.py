"""MeloID's layers on a zero-padded roll, worked out from its sounding pixels alone.

Of a column's 128 pixels about three sound. A convolution of the roll is therefore a few copies of
the kernel, a *stamp* around each of those pixels, and the decoder is read under the same stamps.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from mnid.cnn.roll import PITCHES
from scoreio.arrays import Floats, Ints
from scoreio.kernels.jit import inner, kernel

# Sums may be reordered and products fused, without which these loops would not be vectorised.
_vectorised: Any = numba.njit(fastmath={"reassoc", "contract"}, _nrt=False)  # type: ignore[call-overload]
_ONE, _TWO, _THREE = np.float32(1), np.float32(2), np.float32(3)


def stamped_logits(kernels: Tensor, pitch: Tensor, column: Tensor) -> Tensor:
    """The decoder's output at distinct pixels in order of column, on the CPU.

    ``kernels`` are the two convolutions as one, and no column is less than their reach.
    """
    stamp = kernels[:, 0].float().flip(1, 2).permute(2, 1, 0).contiguous()
    return _Stamping.apply(stamp, pitch.numpy(), column.numpy())


class _Stamping(torch.autograd.Function):
    """A stamp is indexed by column, pitch and channel, so what it adds to a column is one run."""

    @staticmethod
    def forward(ctx: Any, stamp: Tensor, pitch: Ints, column: Ints) -> Tensor:
        width, height, channels = stamp.shape
        rows, reach = stamp.detach().flatten(1).numpy(), width // 2
        times = np.arange(column[-1] + reach + 1)
        lowest = (pitch - height // 2) * channels
        start, stop = (
            np.maximum(lowest, 0),
            np.minimum(lowest + height * channels, PITCHES * channels),
        )
        pixels = np.stack((column - reach, start, start - lowest, stop - start), axis=1)
        near = np.searchsorted(column, times[:, None] + [-reach, reach + 1])
        hidden = torch.empty(len(times), PITCHES * channels, dtype=torch.float32)
        _encode(rows, pixels, near, hidden.numpy())
        ctx.arrays, ctx.shape = (rows, pixels, near, hidden.sigmoid_().numpy()), stamp.shape
        logits = _decode(rows, pixels, near, hidden.numpy(), _zeros(hidden.shape[1]))
        return torch.from_numpy(logits)

    @staticmethod
    def backward(ctx: Any, slopes: Tensor) -> tuple[Tensor, None, None]:
        stamp, pixels, near, hidden = ctx.arrays
        gradient, columns = _zeros(*stamp.shape), _zeros(2, hidden.shape[1])
        _add_gradient(stamp, pixels, near, hidden, slopes.contiguous().numpy(), gradient, columns)
        return torch.from_numpy(gradient).view(ctx.shape), None, None


def _zeros(*shape: int) -> Floats:
    """From torch, whose arrays start on a cache line."""
    return torch.zeros(shape, dtype=torch.float32).numpy()


@inner
def _place(pixels: Ints, pixel: int, time: int) -> tuple[int, int, int, int, int]:
    """The stamp's row that a pixel lays on a column, its run there, and the run in the column."""
    first_time, start, skipped, length = pixels[pixel]
    return time - first_time, skipped, skipped + length, start, start + length


@kernel
def _encode(stamp: Floats, pixels: Ints, near: Ints, hidden: Floats) -> None:
    for time in range(len(hidden)):
        hidden[time] = 0
        for pixel in range(near[time, 0], near[time, 1]):
            row, first, last, low, high = _place(pixels, pixel, time)
            _add(hidden[time, low:high], _ONE, stamp[row, first:last])


@kernel
def _decode(stamp: Floats, pixels: Ints, near: Ints, hidden: Floats, sent: Floats) -> Floats:
    logits = np.zeros(len(pixels), np.float32)
    for time in range(len(hidden)):
        _send(hidden[time], sent)
        for pixel in range(near[time, 0], near[time, 1]):
            row, first, last, low, high = _place(pixels, pixel, time)
            logits[pixel] += _dot(sent[low:high], stamp[row, first:last])
    return logits


@kernel
def _add_gradient(
    stamp: Floats,
    pixels: Ints,
    near: Ints,
    hidden: Floats,
    slopes: Floats,
    gradient: Floats,
    columns: Floats,
) -> None:
    """The stamp's, from both its uses: in the decoder, and in the encoder."""
    sent, back = columns[0], columns[1]
    for time in range(len(hidden)):
        back[:] = 0
        for pixel in range(near[time, 0], near[time, 1]):
            row, first, last, low, high = _place(pixels, pixel, time)
            _add(back[low:high], slopes[pixel], stamp[row, first:last])
        _send(hidden[time], sent)
        for cell in range(len(back)):
            back[cell] *= sent[cell] * (_TWO - _THREE * hidden[time, cell])
        for pixel in range(near[time, 0], near[time, 1]):
            row, first, last, low, high = _place(pixels, pixel, time)
            _add_both(gradient[row, first:last], slopes[pixel], sent[low:high], back[low:high])


@_vectorised
def _send(hidden: Floats, sent: Floats) -> None:
    for cell in range(len(sent)):
        sent[cell] = hidden[cell] * hidden[cell] * (_ONE - hidden[cell])


@_vectorised
def _add(total: Floats, scale: np.float32, values: Floats) -> None:
    for cell in range(len(total)):
        total[cell] += scale * values[cell]


@_vectorised
def _add_both(total: Floats, scale: np.float32, scaled: Floats, plain: Floats) -> None:
    for cell in range(len(total)):
        total[cell] += scale * scaled[cell] + plain[cell]


@_vectorised
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for cell in range(len(left)):
        total += left[cell] * right[cell]
    return total
