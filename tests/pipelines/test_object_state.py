import os
import re
import subprocess
import sys
import threading
from collections import OrderedDict
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

import motivic
from pipelines.evaluation.object_state import state_digest
from tests.pipelines import toys


class Above:
    def __init__(self, pitch):
        self._floor = pitch

    def probabilities(self, score):
        return score.pitch > self._floor

    def discover(self, score):
        return motivic.Patterns.from_lists([[np.flatnonzero(self.probabilities(score))]])


class Slotted:
    __slots__ = ("__floor",)

    def __init__(self, pitch):
        self.__floor = pitch


def network(value):
    layer = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.constant_(layer.weight, value)
    return torch.nn.Sequential(layer)


def knot(value):
    holder = Above(value)
    holder.owner, holder.lock = holder, threading.Lock()
    return holder


HOLDERS = {
    "slot": Slotted,
    "middle of an array": lambda x: np.insert(np.zeros(5000), 2500, x),
    "array of objects": lambda x: np.array([x, None]),
    "tensor": lambda x: torch.tensor(x, dtype=torch.bfloat16),
    "column of a tensor": lambda x: torch.full((3, 3), x)[:, 1],
    "network": network,
    "set": lambda x: {"tenor", "alto", "bass", str(x)},
    "ordered dict": lambda x: OrderedDict(floor=x),
    "closure": lambda x: lambda: x,
    "partial": lambda x: partial(max, x),
    "bound method": lambda x: Above(x).probabilities,
    "pattern": lambda x: re.compile(str(x)),
    "generator": np.random.default_rng,
    "cycle and lock": knot,
}


def digests(value):
    return [state_digest(Above(hold(value))) for hold in HOLDERS.values()]


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_a_value_counts_wherever_it_is_kept(hold):
    first, again, other = (state_digest(Above(hold(value))) for value in (65, 65, 72))
    assert first == again != other


def test_a_constant_of_the_class_counts():
    first, other = (type("Above", (), {"floor": floor})() for floor in (65, 72))
    assert state_digest(first) != state_digest(other)


def test_another_process_agrees():
    code = "from tests.pipelines.test_object_state import digests; print(*digests(65))"
    printed = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
    )
    assert printed.split() == digests(65)


@pytest.mark.parametrize("role", ["mnid", "method"])
def test_a_run_folder_takes_an_equal_object_and_refuses_another(role, tmp_path):
    dataset, out = toys.write_dataset(tmp_path / "pieces", 2), tmp_path / "run"

    def run(floor):
        motivic.crossval(dataset, **{"method": "none", role: Above(floor)}, out_dir=out)

    run(65)
    run(65)
    before = toys.contents(out)
    with pytest.raises(motivic.OutputError, match="other settings"):
        run(72)
    assert toys.contents(out) == before
