"""Runs one job on many items: in this process, in local processes, or on a Dask cluster."""

import ctypes
import os
import pickle
import platform
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from scoreio.errors import MotivicError, ParameterError

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
TASKS_PER_THREAD = 4
# M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, at the values that glibc reaches when left alone.
_GLIBC_THRESHOLDS = {-1: 64 << 20, -3: 32 << 20}

_job_of_this_process: Callable[[Any], Any]


@dataclass(frozen=True)
class Workers:
    """``jobs`` local processes (-1 for one on each core), or the Dask ``scheduler``'s workers."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs < 1 and self.jobs != -1:
            raise ParameterError(f"jobs must be at least 1, or -1 for every core, not {self.jobs}")
        if self.scheduler and self.jobs != 1:
            raise ParameterError("give --jobs or --scheduler, not both")

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Each item's result, as it is ready.

        A worker loads ``job``, with any models in it, once. Items are drawn only as they are
        needed, so memory does not grow with their number.
        """
        if self.scheduler:
            return _on_cluster(job, items, self.scheduler)
        return map(job, items) if self.jobs == 1 else _in_processes(job, items, self.jobs)


def _in_processes(
    job: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    from joblib import Parallel, delayed

    # joblib starts its workers afresh, and shares the cores among their thread pools.
    parallel = Parallel(
        jobs,
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_install,
        initargs=(_pickled(job),),
    )
    try:
        yield from parallel(delayed(_run_installed)(item) for item in items)
    except BrokenExecutor as error:
        raise MotivicError(
            "a worker process died, perhaps for lack of memory; run again with fewer --jobs"
        ) from error


def _on_cluster(
    job: Callable[[Item], Result], items: Iterable[Item], address: str
) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise MotivicError(
            "--scheduler needs Dask: run pip install '.[cluster]' in Motivic's folder"
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ParameterError(f"{address}: no Dask scheduler answers there") from error
    with client:
        if not client.nthreads():
            print(f"{address}: waiting for workers", file=sys.stderr)
        # A task, unlike scattered data, can be run again when the worker that held it is lost.
        pickled = client.submit(bytes, _pickled(job), pure=False)
        tasks = (client.submit(_run_pickled, pickled, item, pure=False) for item in items)
        running = as_completed(loop=client.loop)
        try:
            while True:
                wanted = TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1)
                running.update(islice(tasks, max(wanted - running.count(), 0)))
                if running.is_empty():
                    return
                yield from (task.result() for task in running.next_batch())
        except KilledWorker as error:
            raise MotivicError(f"{address}: one task killed several workers in turn") from error
        except (CancelledError, CommClosedError) as error:
            raise MotivicError(f"{address}: the scheduler was lost; run again") from error


def _pickled(job: object) -> bytes:
    import cloudpickle

    return cloudpickle.dumps(job)


def _install(pickled_job: bytes) -> None:
    global _job_of_this_process
    # Ctrl-C reaches every process of the terminal, and it is for the parent to end the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    _job_of_this_process = pickle.loads(pickled_job)


def _exit_with_parent(parent: int) -> None:
    """joblib's workers would outlive a batch that is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run_installed(item: object) -> object:
    return _job_of_this_process(item)


def _run_pickled(pickled_job: bytes, item: object) -> object:
    return _unpickled(pickled_job)(item)


@lru_cache(maxsize=1)
def _unpickled(pickled_job: bytes) -> Callable[[Any], Any]:
    """Kept here and not by Dask, which drops idle copies and would load the models again."""
    # Dask limits OpenMP and BLAS to one thread, but not Numba.
    os.environ.setdefault("NUMBA_NUM_THREADS", "1")
    # It also has glibc hand back each array's pages at once, which nearly doubles our time.
    if platform.libc_ver()[0] == "glibc":
        for option, size in _GLIBC_THRESHOLDS.items():
            ctypes.CDLL(None).mallopt(option, size)
    return pickle.loads(pickled_job)
