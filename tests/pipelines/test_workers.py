import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster

import motivic
from mnid import WORKER_NUMBER
from pipelines.execution.workers import Workers
from tests.motivic.command_line import motivic as command
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines import toys


@pytest.fixture(scope="module")
def cluster():
    """A scheduler and two worker processes, on loopback."""
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


@pytest.fixture
def corpus(tmp_path):
    return toys.write_dataset(tmp_path / "corpus", pieces=12)


def discover(corpus, out, *options):
    slow = ["--method", toys.METHOD, "--set", "pause=0.05", "--format", "json,txt"]
    output_of("discover", corpus, *slow, "--out-dir", out, *options)
    return toys.contents(out)


def test_local_processes_give_the_same_files_as_one(corpus, tmp_path):
    assert discover(corpus, tmp_path / "two", "--jobs", 2) == discover(corpus, tmp_path / "one")


def test_local_processes_give_the_default_methods_result_too(tmp_path):
    example = Path(__file__).parents[2] / "examples/example.musicxml"
    output_of("discover", example, "--out-dir", tmp_path, "--jobs", 2)
    motivic.discover(example).save(tmp_path / "here.json")
    assert (tmp_path / "example.json").read_bytes() == (tmp_path / "here.json").read_bytes()


def test_a_local_worker_gets_the_job_once_and_its_share_of_the_cores(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    items, threads = zip(*Workers(2).map(toys.CountedJob(tmp_path), range(20)), strict=True)
    assert sorted(items) == list(range(20))
    assert 1 <= len(list(tmp_path.iterdir())) <= 2
    assert all(2 * int(count) <= max(os.cpu_count(), 2) for count in threads)


def test_a_local_worker_that_dies_gets_one_line():
    with pytest.raises(motivic.MotivicError, match="worker process died"):
        list(Workers(2).map(os._exit, [1]))


@pytest.mark.skipif(os.name == "nt", reason="there, workers leave only once they are idle")
def test_local_workers_leave_when_the_batch_is_killed(corpus, tmp_path):
    options = ["--method", toys.METHOD, "--set", "pause=0.5", "--jobs", "2", "--out-dir", tmp_path]
    arguments = [sys.executable, "-m", "motivic", "discover", corpus, *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as batch:
        while not any(tmp_path.glob("*.json")) and batch.poll() is None:
            time.sleep(0.01)
        batch.kill()
        batch.communicate(timeout=60)  # Returns once no worker holds the pipe.
    assert batch.returncode < 0


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
def test_local_workers_leave_ctrl_c_to_the_parent():
    assert list(Workers(2).map(signal.raise_signal, [signal.SIGINT])) == [None]


def test_a_cluster_worker_loads_the_job_once(cluster, tmp_path):
    workers = Workers(scheduler=cluster.scheduler_address)
    results = list(workers.map(toys.CountedJob(tmp_path), range(20)))
    assert sorted(results) == [
        (item, os.environ.get("NUMBA_NUM_THREADS", "1")) for item in range(20)
    ]
    assert 1 <= len(list(tmp_path.iterdir())) <= 2


def test_crossval_on_a_cluster_gives_the_same_figures(cluster, corpus):
    there, here = (
        motivic.crossval(corpus, toys.METHOD, preset="pairs", mnid="skyline", scheduler=scheduler)
        for scheduler in (cluster.scheduler_address, None)
    )
    assert [(p.name, p.notes, p.metrics) for p in there.pieces] == [
        (p.name, p.notes, p.metrics) for p in here.pieces
    ]


def test_a_cluster_gives_the_same_files_when_a_worker_is_killed(cluster, corpus, tmp_path):
    out = tmp_path / "cluster"
    with ThreadPoolExecutor() as thread:
        batch = thread.submit(discover, corpus, out, "--scheduler", cluster.scheduler_address)
        while not any(out.glob("*.json")) and not batch.done():
            time.sleep(0.005)
        psutil.Process(cluster.workers[0].pid).kill()
        assert not batch.done()
    assert batch.result() == discover(corpus, tmp_path / "one")


def test_on_a_cluster_a_score_that_kills_its_workers_is_named(corpus, tmp_path):
    fatal = toys.write_score(corpus / "fatal.csv")
    options = ["--method", toys.METHOD, "--set", "mood=fussy", "--out-dir", tmp_path / "out"]
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
    ):
        finished = command("discover", corpus, *options, "--scheduler", cluster.scheduler_address)
    assert f"{fatal}: it killed several workers" in finished.err
    assert "12 analysed, 0 already done, 1 failed" in finished.err


def test_without_dask_the_message_says_what_to_install(cluster, corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    options = ["--out-dir", tmp_path / "out", "--scheduler", cluster.scheduler_address]
    assert "[cluster]" in refusal_of("discover", corpus, "--method", "none", *options)


def test_local_workers_are_numbered_in_turn(tmp_path):
    def number_once_both_are_busy(_):
        (tmp_path / os.environ[WORKER_NUMBER]).touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        return int(os.environ[WORKER_NUMBER])

    first, second = sorted(Workers(2).map(number_once_both_are_busy, range(2)))
    assert second == first + 1


def test_a_device_is_looked_for_by_a_clusters_workers_and_else_at_once(cluster, tmp_path):
    example = Path(__file__).parents[2] / "examples/example.musicxml"
    arguments = "discover", example, "--method=none", "--mnid=cnn", "--device=cuda:99", "--out-dir"
    assert "cuda:99 is not available" in refusal_of(*arguments, tmp_path / "here", "--jobs", 2)
    assert not (tmp_path / "here").exists()
    command(*arguments, tmp_path / "there", "--scheduler", cluster.scheduler_address)
    assert "cuda:99 is not available" in (tmp_path / "there/summary.csv").read_text()
