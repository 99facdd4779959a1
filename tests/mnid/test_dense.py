import numpy as np
import pytest
import torch
from torch.nn import functional

from mnid.cnn import dense
from mnid.cnn.roll import Roll
from mnid.network import build_network
from mnid.training.models import DenseCnnModel
from pipelines.training.config import load_procedure
from tests.mnid.scores import random_score, score_of

SILENCE = 40


def small_network(**settings):
    torch.manual_seed(0)
    network = build_network(DenseCnnModel(kernels=2, **settings))
    network.second.data *= 5
    return network


def literal_notes(network, score):
    """The logits of each note's pixels, from four zero-padded layers over the whole roll."""
    note, column = Roll.of(score).pixels()
    pixels = 0, 0, score.pitch[note], column + SILENCE
    roll = torch.zeros(1, 1, 128, column.max() + 2 * SILENCE)
    roll[pixels] = 1
    first, second = network.kernels(network.first), network.kernels(network.second)
    image = functional.conv2d(roll, first, padding=(16, 8))
    hidden = functional.conv2d(image, second, padding=(16, 8)).sigmoid()
    image = functional.conv_transpose2d(hidden * hidden * (1 - hidden), second, padding=(16, 8))
    image = functional.conv_transpose2d(image, first, padding=(16, 8))
    return image[pixels].split(np.bincount(note).tolist())


def wide_score():
    """With the highest and lowest pitches, a long rest, and notes that overlap in unison."""
    score = random_score(25)
    notes = np.c_[score.onset, score.duration, score.pitch] * [4, 4, 1]
    notes[:, :2] //= score.ticks_per_crotchet
    return score_of([*notes, (3, 5, 16), (4, 1, 111), (50, 8, 60), (52, 8, 60)])


@torch.no_grad()
def test_equals_four_padded_layers_and_the_median_of_each_note(monkeypatch):
    monkeypatch.setattr(dense, "_COLUMNS_AT_ONCE", 24)
    network, score = small_network(), wide_score()
    expected = [np.median(pixels.sigmoid()) for pixels in literal_notes(network, score)]
    assert np.ptp(expected) > 0.1
    np.testing.assert_allclose(network.logits(score).sigmoid(), expected, atol=1e-5)


def test_a_batch_has_the_loss_and_gradients_of_its_windows_alone():
    network, score = small_network(stretches=(1,), motif_weight=3), wide_score()
    labels, generator = score.pitch > 60, np.random.default_rng(0)
    loss = network.loss(network.collate(network.examples(score, labels, generator) * 2, generator))
    errors = [
        3 * functional.softplus(-pixels).mean() if label else functional.softplus(pixels).mean()
        for pixels, label in zip(literal_notes(network, score), labels, strict=True)
    ]
    expected = torch.stack(errors).mean()
    torch.testing.assert_close(loss, expected)
    gradients = (torch.autograd.grad(x, list(network.parameters())) for x in (loss, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


@torch.no_grad()
def test_pitches_far_beyond_the_piano_move_in_by_octaves():
    network = small_network()
    far, near = (score_of([(0, 4, low), (4, 4, high)]) for low, high in ((3, 127), (27, 103)))
    assert network.logits(far).equal(network.logits(near))


@pytest.mark.parametrize(
    ("config", "settings", "shapes"),
    [
        ("cnn-paper", {}, [(16, 1, 33, 17), (16, 16, 33, 17)]),
        ("cnn-paper", {"model.kernels": 20}, [(20, 1, 33, 17), (20, 20, 33, 17)]),
        ("meloid", {"model.kernels": 20}, [(20, 1, 32, 16), (20, 20, 32, 16)]),
    ],
)
def test_the_papers_sizes(config, settings, shapes):
    network = build_network(load_procedure(config, settings).model)
    assert [weights.shape for weights in network.parameters()] == shapes
