"""Unpadded convolution with large kernels: by FFT on a CPU, directly on other devices."""

import torch
from scipy.fft import next_fast_len
from torch import Tensor
from torch.fft import irfft2, rfft2
from torch.nn import functional


def convolve(images: Tensor, kernels: Tensor) -> Tensor:
    """The same as ``conv2d(images, kernels)``."""
    if images.device.type != "cpu":
        return functional.conv2d(images, kernels)
    height, width = images.shape[2:]
    size = _fast(height, width)
    product = rfft2(images.float(), size)[:, None] * rfft2(kernels.float(), size).conj()
    whole = irfft2(_summed(product, 2), size)
    return whole[..., : height - kernels.shape[2] + 1, : width - kernels.shape[3] + 1]


def convolve_transposed(images: Tensor, kernels: Tensor) -> Tensor:
    """The same as ``conv_transpose2d(images, kernels)``."""
    if images.device.type != "cpu":
        return functional.conv_transpose2d(images, kernels)
    height, width = (images.shape[axis] + kernels.shape[axis] - 1 for axis in (2, 3))
    size = _fast(height, width)
    product = rfft2(images.float(), size)[:, :, None] * rfft2(kernels.float(), size)
    return irfft2(_summed(product, 1), size)[..., :height, :width]


def _fast(height: int, width: int) -> tuple[int, int]:
    return next_fast_len(height, real=True), next_fast_len(width, real=True)


def _summed(product: Tensor, axis: int) -> Tensor:
    return product.squeeze(axis) if product.shape[axis] == 1 else torch.sum(product, axis)
