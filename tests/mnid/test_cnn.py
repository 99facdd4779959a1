import numpy as np
import pytest
import torch
from torch.nn import functional

from mnid.cnn import motif as cnn
from mnid.network import build_network
from mnid.training.models import CnnModel
from tests.mnid.scores import random_score, score_of


@pytest.mark.parametrize("width", [1, 3])
@torch.no_grad()
def test_masked_convolution_equals_a_dense_one_read_at_the_onsets(width, monkeypatch):
    monkeypatch.setattr(cnn, "_TARGETS_AT_ONCE", 7)
    torch.manual_seed(0)
    onsets, *_ = cnn.onsets_of(random_score(60))
    layer, values = cnn.MaskedConvolution(3, width), torch.randn(len(onsets.pitch), 3)
    image = torch.zeros(3, 128, onsets.column.max() + 1)
    image[:, onsets.pitch, onsets.column] = values.T
    assert layer.kernels.shape[:2] == (33, 17)
    widths = torch.tensor([width] * 8 + [1] + [width] * 8)
    kernels = layer.kernels.repeat_interleave(widths, 1).permute(2, 0, 1)[:, None]
    dense = functional.conv2d(image, kernels, padding="same", groups=3)
    torch.testing.assert_close(layer(values, onsets), dense[:, onsets.pitch, onsets.column].T)


def test_windows_of_one_batch_do_not_see_each_other():
    network, generator = build_network(CnnModel()), np.random.default_rng(0)
    score = random_score(30)
    examples = network.examples(score, score.pitch > 60, generator) * 3
    onsets, labels = network.collate(examples, generator)
    assert labels.tolist() == (score.pitch > 60).tolist() * 3
    (pairs,) = cnn.neighbours(onsets, max(network.model.column_widths), network.device)
    assert (pairs[0] // len(score) == pairs[1] // len(score)).all()


def test_notes_in_one_pixel_share_its_logit():
    score = score_of([(0, 1, 60), (1, 1, 60), (96, 96, 67)], ticks=96)
    logits = build_network(CnnModel()).eval().logits(score)
    assert logits[0] == logits[1] != logits[2]
