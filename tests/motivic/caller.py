"""A program with its own use of torch, which prints as JSON what calling Motivic did to it."""

import json
import multiprocessing
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import threadpoolctl
import torch

import motivic
from mnid import TRAINED_FILTERS
from pipelines.registry import METHODS
from tests.pipelines.toys import write_dataset

EXAMPLE = Path(__file__).parents[2] / "examples" / "example.musicxml"


def state(libraries):
    return {
        "torch's generator": torch.get_rng_state().tolist(),
        "NumPy's generator": np.random.get_state()[1].tolist(),  # noqa: NPY002
        "NumPy's place": np.random.get_state()[2],  # noqa: NPY002
        "Python's generator": random.getstate(),
        "torch's threads": torch.get_num_threads(),
        "BLAS and OpenMP threads": libraries.info(),
        "Numba's threads": numba.config.NUMBA_NUM_THREADS,
        "gradients": torch.is_grad_enabled(),
        "dtype": torch.get_default_dtype(),
        **os.environ,
    }


def calls(folder):
    yield "load", motivic.load(EXAMPLE)
    for method in METHODS:
        yield method, motivic.discover(EXAMPLE, method)
    for mnid in ("skyline", *TRAINED_FILTERS):
        yield mnid, motivic.discover(EXAMPLE, "none", mnid=mnid)
    yield "find", motivic.find(EXAMPLE, "G4 A4 B4 D5")
    result = motivic.discover(EXAMPLE)
    for extension in ("json", "mid", "html", "png"):
        yield extension, result.save(folder / f"result.{extension}")
    yield "crossval", motivic.crossval(write_dataset(folder / "pieces", 2), out_dir=folder / "run")
    yield "jobs", motivic.crossval(folder / "pieces", "none", jobs=2)
    with ThreadPoolExecutor(3) as pool:
        yield "threads", list(pool.map(motivic.discover, [EXAMPLE] * 6))


def work():
    """Large enough for torch to share it among threads."""
    return torch.ones(10**6).sum().item(), len(motivic.discover(EXAMPLE, mnid="cnn").motifs)


def main(folder):
    libraries, changed = threadpoolctl.ThreadpoolController(), {}
    torch.set_num_threads(3)
    libraries.limit(limits=2, user_api="blas")
    before = state(libraries)
    for number, (name, _) in enumerate(calls(folder)):
        after = state(libraries)
        if keys := [key for key in before | after if before.get(key) != after.get(key)]:
            changed[name] = keys
        # A count that was noted once, and put back ever after, would pass unseen.
        libraries.limit(limits=2 + number % 3, user_api="blas")
        before = state(libraries)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(work).get(timeout=60)
    print(json.dumps({"changed": changed, "forked": forked, "here": work()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
