import pytest
import torch
from torch.nn import functional

from mnid.cnn.convolution import convolve, convolve_transposed


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("ours", "direct"),
    [(convolve, functional.conv2d), (convolve_transposed, functional.conv_transpose2d)],
)
def test_fft_gives_the_values_and_gradients_of_direct_convolution(ours, direct, channels):
    torch.manual_seed(0)
    images = torch.randn(2, channels, 23, 19, requires_grad=True)
    shape = (4, channels) if ours is convolve else (channels, 4)
    kernels = torch.randn(*shape, 7, 4, requires_grad=True)
    results = [function(images, kernels) for function in (ours, direct)]
    gradients = [torch.autograd.grad(x.sin().sum(), (images, kernels)) for x in results]
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)
