import msgspec
import numpy as np
import pytest
import torch

from mnid.midibert.masking import MaskedMidiBert
from mnid.training.models import MidiBertModel
from tests.mnid.scores import TINY


def test_the_loss_keeps_its_digits_under_bf16():
    network = MaskedMidiBert(msgspec.convert(TINY["midibert"], MidiBertModel), 0.15)
    for weights in network.heads.parameters():
        torch.nn.init.zeros_(weights)
    window = np.zeros((network.model.max_position_embeddings, len(network.sizes)), np.int64)
    with torch.autocast("cpu", torch.bfloat16):
        loss = network.loss(network.collate([window], np.random.default_rng(0)))
    # Equal logits cost the logarithm of the number of choices.
    expected = np.average(np.log(network.sizes), weights=network.sizes)
    assert loss.item() == pytest.approx(expected, rel=1e-6)
