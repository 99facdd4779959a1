"""``make gpu-check`` has to be able to fail. Here the CPU takes the GPU's part."""

import pytest

from benchmarks import gpu
from benchmarks.gpu import GpuCheck


@pytest.fixture
def check(tmp_path):
    return GpuCheck("cpu", tmp_path)


def test_passes_a_sound_network(check):
    cells, faults = check.network("cnn")
    assert all(cells)
    assert not faults


def test_names_each_way_in_which_a_device_goes_wrong(check, monkeypatch):
    def wrong_after_the_first(function, spoil):
        calls = []

        def spoilt(*arguments):
            calls.append(function(*arguments))
            return calls[0] if len(calls) == 1 else spoil(*calls[-1])

        monkeypatch.setattr(gpu, function.__name__, spoilt)

    wrong_after_the_first(gpu.loss_and_gradient, lambda loss, gradient: (loss + 9, 1.1 * gradient))
    wrong_after_the_first(gpu.run, lambda probability, speed: (probability + 0.03, speed))
    _, faults = check.network("cnn")
    assert faults == ["the loss did not fall", "gradients differ", "probabilities differ"]
