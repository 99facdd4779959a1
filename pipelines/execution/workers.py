"""Runs one job on many items: in this process, in local processes, or on a Dask cluster."""

import ctypes
import multiprocessing
import os
import pickle
import platform
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NoReturn, TypeVar

from mnid import WORKER_NUMBER, import_cleanly
from pipelines.execution.isolated import Isolated, WorkerDiedError, become_worker, pickled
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

    def check_device(self, name: str) -> None:
        """Refuse a device that this machine lacks, unless the work is done elsewhere."""
        if name != "cpu" and not self.scheduler:
            import_cleanly("mnid.runtime:find_device")(name)

    def map(
        self,
        job: Callable[[Item], Result],
        items: Iterable[Item],
        lost: Callable[[Item, str], Result] | None = None,
    ) -> Iterator[Result]:
        """Each item's result, as it is ready.

        A worker loads ``job``, with any models in it, once. Items are drawn only as they are
        needed, so memory does not grow with their number. When a worker dies, the items that were
        under way are run again, each alone. For one that kills its worker then too, ``lost`` is
        told the cause and gives the result; without it, that is an error.
        """
        if self.scheduler:
            return _on_cluster(job, items, self.scheduler, lost or _give_up)
        if self.jobs == 1:
            return map(job, items)
        return _in_processes(job, items, self.jobs, lost or _give_up)


def one_by_one(
    worker: Isolated, items: Iterable[Item], lost: Callable[[Item, str], Result]
) -> Iterator[Result]:
    """As `Workers.map`, with one worker, so that it is plain which item kills it."""
    for item in items:
        try:
            yield worker.call("__call__", item)
        except WorkerDiedError as error:
            yield lost(item, str(error))


def _give_up(item: object, cause: str) -> NoReturn:
    raise MotivicError(f"{getattr(item, 'name', 'a task')}: {cause}")


def _in_processes(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int,
    lost: Callable[[Item, str], Result],
) -> Iterator[Result]:
    joblib = import_cleanly("joblib")
    numbered = enumerate(items)
    under_way: dict[int, Item] = {}

    def calls() -> Iterator[object]:
        for number, item in numbered:
            under_way[number] = item
            yield joblib.delayed(_run_installed)(number, item)

    while True:
        # joblib starts its workers afresh, and shares the cores among their thread pools.
        parallel = joblib.Parallel(
            jobs,
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,
            initializer=_install,
            initargs=(pickled(job),),
        )
        is_broken = True
        with suppress(BrokenExecutor):
            for number, result in parallel(calls()):
                del under_way[number]
                yield result
            is_broken = False
        with Isolated(job) as worker:
            yield from one_by_one(worker, map(under_way.pop, list(under_way)), lost)
        if not is_broken:
            return


def _on_cluster(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    address: str,
    lost: Callable[[Item, str], Result],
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
        sent_job = client.submit(bytes, pickled(job), pure=False)
        under_way: dict[object, Item] = {}
        suspects = []

        def submit(item: Item) -> Any:
            task = client.submit(_run_pickled, sent_job, item, pure=False)
            under_way[task.key] = item
            return task

        tasks = map(submit, items)
        running = as_completed(loop=client.loop)
        try:
            while True:
                wanted = TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1)
                running.update(islice(tasks, max(wanted - running.count(), 0)))
                if running.is_empty():
                    break
                for task in running.next_batch():
                    item = under_way.pop(task.key)
                    try:
                        yield task.result()
                    except KilledWorker:  # Dask also blames the tasks that waited on that worker
                        suspects.append(item)
            for item in suspects:
                try:
                    yield submit(item).result()
                except KilledWorker:
                    yield lost(item, "it killed several workers in turn; it may need more memory")
        except (CancelledError, CommClosedError) as error:
            raise MotivicError(f"{address}: the scheduler was lost; run again") from error


def _install(pickled_job: bytes) -> None:
    global _job_of_this_process
    become_worker()
    # The pool names its processes in the order of starting: LokyProcess-1, LokyProcess-2...
    os.environ[WORKER_NUMBER] = multiprocessing.current_process().name.rpartition("-")[2]
    _job_of_this_process = pickle.loads(pickled_job)


def _run_installed(number: int, item: object) -> tuple[int, object]:
    return number, _job_of_this_process(item)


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
