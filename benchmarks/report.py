"""What reading notation and writing its report cost: ``python -m benchmarks.report SCORE...``.

The search is not timed. CPU time includes verovio's process, except on Windows.
"""

import os
import sys
import time
from pathlib import Path

import motivic
from benchmarks.timing import cpu_seconds, loop_seconds
from scoreio.analysis import Analysis
from scoreio.load import load_score

HEADINGS = ("Score", "Notes", "Method", "Reading", "With report, CPU", "Elapsed", "Page")


def measure(path: Path, method: str | None) -> list[str]:
    """One row of the table: the best of three runs, each from the file."""
    analysis = motivic.discover(path, method=method).analysis
    runs = []
    for _ in range(3):
        cpu, wall = sum(os.times()[:4]), time.perf_counter()
        page = motivic.report.render([Analysis(load_score(path), analysis.patterns)], ".html")
        runs.append((sum(os.times()[:4]) - cpu, time.perf_counter() - wall))
    seconds = (cpu_seconds(lambda: load_score(path), 3), *map(min, zip(*runs, strict=True)))
    return [
        path.name,
        f"{len(analysis.score):,}",
        analysis.settings["method"],
        *(f"{each / loop_seconds():.1f} L" for each in seconds),
        f"{len(page) / 10**6:.1f} MB",
    ]


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:] or ["examples/example.musicxml"]]
    rows = [measure(path, method) for path in paths for method in (None, "siatec")]
    for row in (HEADINGS, ["---"] * len(HEADINGS), *rows):
        print("|", " | ".join(row), "|")
