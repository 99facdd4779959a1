import csv
from dataclasses import replace

import pytest
import torch
from torch import nn

from mnid.training import loop
from mnid.training.loop import fit
from mnid.training.settings import FitSettings, Hardware
from scoreio.errors import InputError, ParameterError

POINTS = [(x / 10, 3 * x / 10 - 1) for x in range(-10, 10)]


class Line(nn.Module):
    def __init__(self, dropout=0.0):
        super().__init__()
        torch.manual_seed(0)
        self.line = nn.Linear(1, 1)
        self.dropout = nn.Dropout(dropout)

    def loss(self, batch):
        return (self.line(self.dropout(batch[:, :1])) - batch[:, 1:]).square().mean()


def collate(points, generator):
    return torch.tensor(points)


def test_learns_a_line_and_logs_its_curve(tmp_path):
    network = Line()
    settings = FitSettings(epochs=12, batch_size=4, learning_rate=0.3, weight_decay=0)
    fit(network, POINTS, collate, settings, tmp_path)
    assert network.line.weight.item() == pytest.approx(3, abs=0.1)
    assert network.line.bias.item() == pytest.approx(-1, abs=0.1)
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert [int(row["epoch"]) for row in rows] == list(range(1, 13))
    assert float(rows[-1]["loss"]) < float(rows[0]["loss"]) / 100


def test_a_run_stopped_in_mid_epoch_ends_like_an_unbroken_one(tmp_path):
    settings = FitSettings(epochs=4, batch_size=5, learning_rate=0.1)
    unbroken, resumed, batches = Line(0.3), Line(0.3), []

    def failing(points, generator):
        batches.append(points)
        if len(batches) == 11:
            raise MemoryError
        return collate(points, generator)

    fit(unbroken, POINTS, collate, settings, tmp_path / "unbroken")
    with pytest.raises(MemoryError):
        fit(Line(0.3), POINTS, failing, settings, tmp_path / "broken")
    fit(resumed, POINTS, failing, settings, tmp_path / "broken")
    assert len(batches) == 11 + 2 * 4
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_keeps_the_later_best_epoch_and_stays_stopped_once_out_of_patience(tmp_path):
    scores, slopes = [0.5, 0.7, 0.7, 0.6, 0.1, 0.9], []

    def validate(network):
        slopes.append(network.line.weight.item())
        return scores[len(slopes) - 1]

    for _ in range(2):
        network = Line()
        fit(network, POINTS, collate, FitSettings(epochs=6, patience=2), tmp_path, validate)
        assert len(slopes) == 5
        assert network.line.weight.item() == slopes[2]


def test_refuses_to_resume_with_other_settings(tmp_path):
    fit(Line(), POINTS, collate, FitSettings(epochs=1), tmp_path)
    with pytest.raises(ParameterError, match="other settings"):
        fit(Line(), POINTS, collate, FitSettings(epochs=1, seed=1), tmp_path)


def test_names_a_damaged_state(tmp_path):
    torch.save({}, tmp_path / "resume.ckpt")
    with pytest.raises(InputError, match=r"resume\.ckpt: damaged"):
        fit(Line(), POINTS, collate, FitSettings(), tmp_path)


def test_refuses_missing_devices(tmp_path):
    hardware = Hardware(accelerator="cuda", devices=99)
    with pytest.raises(ParameterError, match="cuda:98 is not available"):
        fit(Line(), POINTS, collate, FitSettings(), tmp_path, hardware=hardware)


@pytest.mark.parametrize("processes", [1, 3, 4])
def test_each_process_gets_other_examples_even_with_a_batch_of_one(
    processes, tmp_path, monkeypatch
):
    class Started(Exception):  # noqa: N818
        pass

    def stop(trainer, module, state):
        raise Started(module.first)

    monkeypatch.setattr(loop, "_run", stop)
    monkeypatch.setattr(loop, "check_hardware", lambda hardware: None)
    settings, hardware = FitSettings(batch_size=1), Hardware(nodes=processes)
    with pytest.raises(Started) as started:
        fit(Line(), range(10), lambda some, _: some, settings, tmp_path, hardware=hardware)
    epochs = [replace(started.value.args[0], rank=x, processes=processes) for x in range(processes)]
    steps = [[each for share in step for each in share] for step in zip(*epochs, strict=True)]
    assert len(steps) == -(-10 // processes)
    assert all(len(set(step)) == len(step) == processes for step in steps)
    assert {each for step in steps for each in step} == set(range(10))
