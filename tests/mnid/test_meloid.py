import numpy as np
import torch
from torch.nn import functional

from mnid.cnn.roll import Roll
from mnid.network import build_network
from mnid.training.models import MeloIdModel
from tests.mnid.scores import random_score, score_of


def literal_meloid(roll, first, second):
    """The four layers, as Simonetta's code has them."""
    hidden = functional.conv2d(functional.conv2d(roll, first), second).sigmoid()
    decoded = functional.conv_transpose2d(hidden * hidden * (1 - hidden), second)
    return functional.conv_transpose2d(decoded, first).sigmoid() * roll


@torch.no_grad()
def test_equals_four_layers_over_averaged_windows_and_the_median_of_each_note():
    torch.manual_seed(0)
    network, score = build_network(MeloIdModel(kernels=2)), random_score(20)
    network.second.mul_(20)
    note, column = Roll.of(score).pixels()
    roll = torch.zeros(1, 1, 128, 160)
    roll[0, 0, score.pitch[note], column + 32] = 1
    kernels = network.kernels(network.first), network.kernels(network.second)
    image = torch.zeros_like(roll)
    for start in range(0, 97, 32):
        image[..., start : start + 64] += (
            literal_meloid(roll[..., start : start + 64], *kernels) / 2
        )
    pixels = image[0, 0, score.pitch[note], column + 32].numpy()
    expected = [np.median(pixels[note == row]) for row in range(len(score))]
    assert np.ptp(expected) > 0.02
    np.testing.assert_allclose(network.logits(score).sigmoid(), expected, atol=1e-4)


def test_has_the_two_weight_arrays_of_the_original():
    shapes = [tuple(weights.shape) for weights in build_network(MeloIdModel()).parameters()]
    assert shapes == [(21, 1, 32, 16), (21, 21, 32, 16)]


def test_augmentation_moves_the_melody_alone():
    network = build_network(MeloIdModel(kernels=1, moved_share=1))
    generator = np.random.default_rng(0)
    windows = network.examples(
        score_of([(0, 1, 40), (0, 1, 70)]), np.array([0, 1], bool), generator
    )
    (_, pitch, _), melody = network.collate(windows * 10, generator)
    assert set(pitch[melody == 0].tolist()) == {40}
    assert set(pitch[melody == 1].tolist()) == {46, 82}
