import pytest
import torch
from torch import nn

from mnid.line.lstm import read_along
from tests.mnid.pretend_gpu import PretendGpu, moved


@pytest.mark.parametrize("length", [1, 352, 353, 700, 9000])
def test_reading_in_windows_gives_what_one_pass_would(length):
    torch.manual_seed(0)
    lstm, steps = nn.LSTM(6, 4, bidirectional=True).eval(), torch.randn(length, 6)
    torch.testing.assert_close(read_along(lstm, steps), lstm(steps)[0], atol=1e-4, rtol=0)


def test_in_training_every_step_keeps_its_place():
    torch.manual_seed(0)
    lstm, steps = nn.LSTM(6, 4, bidirectional=True), torch.randn(500, 6)
    errors = (read_along(lstm, steps) - lstm(steps)[0]).abs().amax(dim=1)
    assert errors.median() < 1e-3 < errors.max()


@pytest.mark.parametrize("training", [True, False])
@torch.no_grad()
def test_a_long_piece_stays_within_the_steps_that_cudnn_takes(training):
    lstm, shapes = nn.LSTM(1, 1, bidirectional=True).train(training), []
    lstm.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    assert len(read_along(lstm, torch.zeros(70_000, 1))) == 70_000
    assert max(map(max, shapes)) <= 65_535


@torch.no_grad()
def test_a_gpu_runs_it_without_autocast(request):
    lstm, seen = nn.LSTM(1, 1, bidirectional=True), []
    lstm.register_forward_pre_hook(lambda *_: seen.append(torch.is_autocast_enabled("cuda")))
    steps, _ = moved([torch.zeros(5, 1), list(lstm.parameters())])
    request.addfinalizer(lambda: torch.set_autocast_enabled("cuda", False))
    torch.set_autocast_enabled("cuda", True)
    with PretendGpu():
        read_along(lstm, steps)
    assert (seen, torch.is_autocast_enabled("cuda")) == ([False], True)
