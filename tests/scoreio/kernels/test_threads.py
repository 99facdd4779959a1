import threading
from itertools import count

import numba
import pytest

from scoreio.kernels.threads import map_in_threads


def test_results_come_in_order_and_jobs_are_drawn_as_needed(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    jobs = count()
    results = map_in_threads(lambda job: job * job, jobs)
    assert [next(results) for _ in range(20)] == [job * job for job in range(20)]
    results.close()
    assert next(jobs) <= 24


def test_jobs_run_at_the_same_time(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    both = threading.Barrier(2, timeout=30)
    assert sorted(map_in_threads(lambda _: both.wait(), range(2))) == [0, 1]


def test_one_thread_means_the_caller_s_own(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert set(map_in_threads(lambda _: threading.get_ident(), range(5))) == {threading.get_ident()}


def test_an_error_in_a_job_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda job: 1 / job, [2, 1, 0, 1]))
