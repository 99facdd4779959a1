"""Times a batch in one single-threaded process, in two processes, and on a local Dask cluster.

Run ``python -m benchmarks.corpus FOLDER [OPTIONS OF DISCOVER]``. It prints a Markdown table, in L.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from distributed import LocalCluster

from benchmarks.commands import cost_of, print_header, print_row
from benchmarks.timing import cpu_seconds, loop_seconds, peak_megabytes
from pipelines.execution.workers import Workers

EMPTY_TASKS = 400


def main() -> None:
    os.environ.update(
        dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    )
    print(f"L = {loop_seconds():.2f} s")
    print_header("Workers", "Wall-clock / CPU", "Largest process, MB")
    with tempfile.TemporaryDirectory() as folder:

        def time_batch(label: str, out: str, *options: str) -> None:
            command = ["discover", *sys.argv[1:], "--out-dir", str(Path(folder, out)), *options]
            cost = cost_of(partial(peak_megabytes, *command))
            print_row(label, cost, f"{cost.value:.0f}")

        time_batch("`--jobs 1`", "one")
        time_batch("`--jobs 2`", "two", "--jobs", "2")
        time_batch("again, with all finished", "two", "--jobs", "2")
        with LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster:
            address = cluster.scheduler_address
            time_batch("Dask, 2 workers (CPU and memory: client)", "dask", "--scheduler", address)
            workers = Workers(scheduler=address)
            seconds = cpu_seconds(lambda: list(workers.map(abs, range(EMPTY_TASKS))))
    print(f"\nScheduler and client CPU for each task: {seconds / EMPTY_TASKS / loop_seconds():.4f}")


if __name__ == "__main__":
    main()
