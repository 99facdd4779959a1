"""Runs kernels on several cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import numba

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count() -> int:
    """``NUMBA_NUM_THREADS`` if it is set, or else the cores that this process may use."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def map_in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`, in order, with only a few jobs under way at a time.

    A kernel cannot be interrupted, so keep each job short: Ctrl-C waits for those under way.
    """
    jobs = iter(jobs)
    opening = list(islice(jobs, 2))
    threads = threads or thread_count()
    if threads == 1 or len(opening) < 2:
        yield from map(work, chain(opening, jobs))
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Callable[[], Result]] = deque()
        for job in chain(opening, jobs):
            try:
                pending.append(pool.submit(work, job).result)
            except RuntimeError as error:
                if "interpreter shutdown" not in str(error):
                    raise
                pending.append(partial(work, job))  # pools close when the main thread ends
            if len(pending) > threads:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
