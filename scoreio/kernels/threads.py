"""Runs kernels on several cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import numba

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count() -> int:
    """``NUMBA_NUM_THREADS`` if it is set, or else the cores that this process may use."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def map_in_threads(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Like `map`, in order, with only a few jobs under way at a time.

    A kernel cannot be interrupted, so keep each job short: Ctrl-C waits for those under way.
    """
    jobs = iter(jobs)
    opening = list(islice(jobs, 2))
    threads = thread_count()
    if threads == 1 or len(opening) < 2:
        yield from map(work, chain(opening, jobs))
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for job in chain(opening, jobs):
            pending.append(pool.submit(work, job))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
