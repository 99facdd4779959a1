"""The API and the program that calls it leave each other alone."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
import torch

import motivic
from mnid import TRAINED_FILTERS
from mnid.checkpoint import checkpoint_paths, load_filter
from tests.motivic.caller import EXAMPLE


def printed_by(*arguments):
    # Libraries that this process has imported have left theirs.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("KMP_", "TORCHIND"))}
    command = sys.executable, *arguments
    return subprocess.check_output(command, cwd=EXAMPLE.parents[1], env=environment, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_no_call_changes_the_process_and_a_forked_worker_still_works(tmp_path):
    found = json.loads(printed_by("-m", "tests.motivic.caller", tmp_path))
    assert found["changed"] == {}
    assert found["forked"] == found["here"]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_fork_waits_until_a_joined_thread_has_really_ended():
    code = f"""
import ctypes, os, threading
import motivic
libc, key = ctypes.CDLL(None), ctypes.c_uint()
libc.pthread_key_create(ctypes.byref(key), libc.usleep)
def work():
    motivic.discover({str(EXAMPLE)!r})
    libc.pthread_setspecific(key, ctypes.c_void_p(300_000))  # it sleeps as it ends
thread = threading.Thread(target=work)
thread.start()
thread.join()
if not os.fork():
    os._exit(0)
print(str(thread.native_id) in os.listdir("/proc/self/task"))
"""
    assert printed_by("-c", code) == "False\n"


def test_overlapping_calls_leave_blas_as_it_was():
    code = """
import threadpoolctl
from concurrent.futures import ThreadPoolExecutor
from pipelines.execution.blas import one_blas_thread
def count():
    return threadpoolctl.ThreadpoolController().select(user_api="blas").info()[0]["num_threads"]
before, calls = count(), [(ThreadPoolExecutor(1), one_blas_thread()) for _ in range(2)]
for thread, limit in calls:
    thread.submit(limit.__enter__).result()
during = count()
for thread, limit in calls:
    thread.submit(limit.__exit__, None, None, None).result()
print(during, count() - before)
"""
    assert printed_by("-c", code) == "1 0\n"


def test_a_thread_may_go_on_after_the_main_one_has_ended():
    code = f"""
import threading, motivic
def work():
    threading.main_thread().join()
    print(len(motivic.discover({str(EXAMPLE)!r}).motifs))
print(len(motivic.discover({str(EXAMPLE)!r}).motifs))
threading.Thread(target=work).start()
"""
    first, late = printed_by("-c", code).split()
    assert first == late


def test_the_first_imports_leave_the_environment_alone():
    code = f"""
import os
before = set(os.environ.items())
import motivic
motivic.discover({str(EXAMPLE)!r})
print(before ^ set(os.environ.items()))
"""
    assert printed_by("-c", code) == "set()\n"


def test_compiled_kernels_load_without_scipys_linear_algebra():
    """Numba's array functions import it, which adds a third to a short command's time."""
    code = f"""
import sys, motivic
for result in motivic.discover({str(EXAMPLE)!r}, "csa"), motivic.find({str(EXAMPLE)!r}, "1"):
    assert result.motifs[0].occurrences[1].relation
print("scipy.linalg" in sys.modules)
"""
    printed_by("-c", code)  # compiles them
    assert printed_by("-c", code) == "False\n"


@contextmanager
def default_dtype(dtype):
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("name", TRAINED_FILTERS)
def test_results_do_not_depend_on_torchs_modes(name):
    def analysis():
        mnid = load_filter(checkpoint_paths(name, 0)[0])
        return motivic.discover(EXAMPLE, mnid=mnid).analysis

    plain = analysis()
    dtypes = torch.float64, torch.bfloat16, torch.float16
    for mode in (partial(torch.autocast, "cpu"), *(partial(default_dtype, x) for x in dtypes)):
        with mode():
            other = analysis()
        np.testing.assert_array_equal(other.probability, plain.probability)
        np.testing.assert_array_equal(other.patterns.notes, plain.patterns.notes)
