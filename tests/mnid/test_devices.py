"""What can be checked of the GPU code without a GPU."""

import pickle

import msgspec
import numpy as np
import pytest
import torch

from mnid import WORKER_NUMBER
from mnid.checkpoint import load_filter
from mnid.line.ensemble import LineFilter, Member
from mnid.line.examples import LineExample, batch_of
from mnid.line.network import LineNetwork, LineShape
from mnid.midibert.masking import MaskedMidiBert
from mnid.network import NetworkFilter, build_network
from mnid.runtime import find_device, place
from mnid.training.models import AnyModel
from scoreio.errors import ParameterError
from scoreio.patterns import Patterns
from tests.mnid.pretend_gpu import PretendGpu, is_on_gpu, moved
from tests.mnid.scores import EVERY_TINY, TINY, random_score


def line_case(score, generator):
    example = LineExample(score, Patterns.from_lists([[[0, 1], [4, 5]], [[7, 8], [10, 11]]]))
    network = LineNetwork(LineShape(width=8), example.names)
    return network, batch_of([example] * 2, generator), LineFilter([Member(network, {})])


def case(kind, score, generator):
    """A network, a batch for it, and its filter."""
    if kind == "line":
        return line_case(score, generator)
    if kind == "pre-training":
        network = MaskedMidiBert(msgspec.convert(TINY["midibert"], AnyModel), 0.2)
        return network, network.collate(network.examples(score), generator), None
    network = build_network(msgspec.convert(EVERY_TINY[kind], AnyModel))
    batch = network.collate(network.examples(score, score.pitch > 60, generator)[:2], generator)
    return network, batch, NetworkFilter([network])


@pytest.mark.parametrize("kind", [*EVERY_TINY, "line", "pre-training"])
@torch.no_grad()
def test_the_gpus_way_stays_on_the_device_and_gives_the_cpus_values(kind):
    score = random_score(500 if kind == "line" else 30)
    network, batch, note_filter = case(kind, score, np.random.default_rng(0))

    def outputs():
        torch.manual_seed(0)
        loss = network.train().loss(batch)
        network.eval()
        return loss, note_filter.probabilities(score) if note_filter else 0

    expected = outputs()
    moved([*network.parameters(), *network.buffers(), batch])
    with PretendGpu():
        found = outputs()
    assert is_on_gpu(found[0])
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_the_pretend_gpu_notices_a_tensor_made_on_the_cpu():
    values = moved(torch.ones(3))
    with PretendGpu(), pytest.raises(AssertionError, match="mixes devices"):
        values * 2 + torch.arange(3)


@pytest.mark.parametrize("name", ["cnn", "line"])
def test_a_filter_needs_its_device_only_where_it_runs(name):
    sent = pickle.dumps(load_filter(name, 0, "cuda:99"))
    with pytest.raises(ParameterError, match="cuda:99 is not available"):
        pickle.loads(sent).probabilities(random_score(20))


def test_workers_take_the_gpus_in_turn_unless_one_is_named(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 3)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("cuda"))
    assert find_device("cuda").index is None
    network, places = torch.nn.Linear(1, 1), []
    network.to = places.append
    for number in "1234":
        monkeypatch.setenv(WORKER_NUMBER, number)
        place([network], "cuda")
    assert [each.index for each in places] == [1, 2, 0, 1]
    assert find_device("cuda:2").index == 2
