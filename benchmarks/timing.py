"""Timers for the benchmarks. Times are reported in L, so that machines can be compared."""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache

_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time, summed over this process's threads, of several runs."""
    return _least(time.process_time, work, repeats)


def wall_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least elapsed time of several runs."""
    return _least(time.perf_counter, work, repeats)


@cache
def loop_seconds() -> float:
    """L: the time of a fixed Python loop, best of three."""
    return cpu_seconds(lambda: sum(i * i for i in range(30_000_000)), 3)


def run_motivic(*arguments: str) -> None:
    """Run a command in a process of its own, and discard what it prints."""
    subprocess.run([sys.executable, "-m", "motivic", *arguments], check=True, capture_output=True)


def peak_megabytes(*arguments: str) -> float:
    """The most memory that a ``motivic`` command holds. Needs Linux or macOS."""
    # A child's count starts from its parent's size, so a small process stands between.
    command = [sys.executable, "-c", _PEAK_MEMORY, sys.executable, "-m", "motivic", *arguments]
    peak = int(subprocess.run(command, check=True, capture_output=True).stdout)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _least(clock: Callable[[], float], work: Callable[[], object], repeats: int) -> float:
    least = math.inf
    for _ in range(repeats):
        start = clock()
        work()
        least = min(least, clock() - start)
    return least
