"""Where our networks run, and how they keep out of the way of the calling program's torch."""

import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch
from torch import nn

from mnid import WORKER_NUMBER
from scoreio.errors import ParameterError

Network = TypeVar("Network", bound=nn.Module)

_OMP_PAUSE_SOFT = 1
_MOST_SECONDS_TO_END = 2
_ACCELERATOR_BATCHES = 16

# Calls from several threads may overlap, and only the first sees the program's own count.
_thread_counts: list[int] = []
_counting = threading.Lock()
_building = threading.Lock()
_moving = threading.Lock()

# The system's ids of the threads that have run a network.
_runners: set[int | None] = set()


def find_device(name: str) -> torch.device:
    """The device called ``name`` ("cpu", "cuda", "cuda:1", "mps"), if this machine has it.

    Where the name has no number, local workers take the machine's GPUs in turn.
    """
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise ParameterError(f"unknown device {name!r}; try cpu, cuda, cuda:N or mps") from error
    # The count comes first: without an accelerator, torch 2.6 refuses to name the current one.
    if device.type != "cpu" and (
        (device.index or 0) >= torch.accelerator.device_count()
        or device.type != getattr(torch.accelerator.current_accelerator(), "type", None)
    ):
        raise ParameterError(f"device {name} is not available on this machine; use cpu")
    if device.type != "cpu" and device.index is None and WORKER_NUMBER in os.environ:
        index = int(os.environ[WORKER_NUMBER]) % torch.accelerator.device_count()
        return torch.device(device.type, index)
    return device


def place(networks: Sequence[nn.Module], name: str | None) -> torch.device:
    """Move the networks to the device called ``name``, if any, and say where they are.

    Filters call it when they run, so that one can be loaded where there is no such device, and
    sent to workers.
    """
    with _moving:
        if name is not None:
            wanted = find_device(name)
            for network in networks:
                now = next(network.parameters()).device
                if now.type != wanted.type or wanted.index not in (None, now.index):
                    network.to(wanted)
        return next(networks[0].parameters()).device


def at_once(on_cpu: int, device: torch.device) -> int:
    """How much to run in one pass. What suits a CPU's caches would leave a GPU idle."""
    return on_cpu if device.type == "cpu" else _ACCELERATOR_BATCHES * on_cpu


def blank(build: Callable[[], Network]) -> Network:
    """A float32 network on the CPU to load weights into. Making it uses up no random numbers."""
    with _building, torch.random.fork_rng(devices=[]), torch.device("cpu"):
        return build().float()


@contextmanager
def inference(device: torch.device) -> Iterator[None]:
    """Without gradients, and in float32 even under the caller's autocast."""
    _runners.difference_update([each for each in _runners.copy() if not _exists(each)])
    _runners.add(threading.current_thread().native_id)
    with torch.inference_mode(), torch.autocast(device.type, enabled=False):
        yield


@contextmanager
def one_thread() -> Iterator[int]:
    """Limit torch to one thread for a while, and say how many the program gives it."""
    with _counting:
        _thread_counts.append(torch.get_num_threads())
        torch.set_num_threads(1)
    try:
        yield _thread_counts[0]
    finally:
        with _counting:
            torch.set_num_threads(_thread_counts[0])
            _thread_counts.pop()


def _let_runners_end() -> None:
    """A joined thread may still be freeing MKL's buffers, under a lock that a child would keep."""
    deadline = time.monotonic() + _MOST_SECONDS_TO_END
    joined = _runners - {thread.native_id for thread in threading.enumerate()}
    while any(map(_exists, joined)) and time.monotonic() < deadline:
        time.sleep(0.001)


def _exists(thread: int | None) -> bool:
    return Path(f"/proc/self/task/{thread}").exists()


def _survive_forks() -> None:
    os.register_at_fork(before=_let_runners_end)
    # A forked child would wait for ever for the GNU OpenMP threads that its parent had started.
    if pause := getattr(ctypes.CDLL(torch._C.__file__), "omp_pause_resource_all", None):
        os.register_at_fork(before=partial(pause, _OMP_PAUSE_SOFT))
    else:  # Before OpenMP 5 they cannot be stopped, so the child has to do without.
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


if hasattr(os, "register_at_fork"):
    _survive_forks()
