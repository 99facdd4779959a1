"""Times the commands and the Python functions on small, usual and ten-times inputs.

Run ``python -m benchmarks.commands [--mnid F] [--method M]``, with BPS-Motif fetched. It prints
Markdown tables, in L.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import motivic
from benchmarks.timing import loop_seconds, peak_megabytes, run_motivic
from pipelines.datasets import load_dataset
from scoreio.tables.note_csv import write_note_csv

EXAMPLE = Path(__file__).parents[1] / "examples" / "example.musicxml"
USUAL_NOTES = 4_000

FOR_EACH_SCORE = (
    "discover {score}",
    "discover {score} -o {result}",
    "discover {score} -o {page}",
    "discover {score} --level all",
    "find {score} --query G4:1/2,G4,G4,Eb4:2",
    "notes {score}",
    "evaluate {result} {result}",
    "show {score} {result} -o {page}",
)
ONCE = (
    "--help",
    "data list",
    "crossval --out-dir {first}",
    "crossval --bare --out-dir {second}",
    "compare {first} {second}",
    "reproduce 2",
    "train cnn --fold 0 --set pseudo_labels=null --set out={trained}",
)


class Cost(NamedTuple):
    """Wall-clock and CPU time in L, child processes included, and what the work returned."""

    wall: float
    cpu: float
    value: object

    def __str__(self) -> str:
        return f"{self.wall:.2f} / {self.cpu:.2f}"


def cost_of(work: Callable[[], object]) -> Cost:
    def cpu() -> float:
        return time.process_time() + sum(os.times()[2:4])

    wall_before, cpu_before = time.perf_counter(), cpu()
    value = work()
    wall, used = time.perf_counter() - wall_before, cpu() - cpu_before
    return Cost(wall / loop_seconds(), used / loop_seconds(), value)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def write_sonatas(path: Path, notes: int) -> Path:
    """The first ``notes`` notes of BPS-Motif's movements laid end to end, from the second on."""
    tables, start = [], 0
    for piece in load_dataset("bps-motif")[1:]:
        score, crotchet = piece.score, piece.score.ticks_per_crotchet
        onset = start + score.onset / crotchet
        tables.append([onset, score.pitch, score.duration / crotchet, score.staff])
        start = 12 * (onset[-1] // 12 + 2)
    columns = np.concatenate(tables, axis=1)[:, :notes]
    table = dict(zip(("onset", "pitch", "duration", "staff"), columns, strict=True))
    path.write_text(write_note_csv(motivic.load(table)), encoding="utf-8")
    return path


def time_commands(scores: list[Path], folder: Path, options: list[str]) -> None:
    folders = ("first", "second", "trained")
    files = {"result": "result.json", "page": "page.html"} | {name: name for name in folders}

    def cell(command: str, score: Path = EXAMPLE) -> str:
        paths = {key: folder / f"{score.stem}-{name}" for key, name in files.items()}
        arguments = [word.format(score=score, **paths) for word in command.split()]
        arguments += options if arguments[0] in ("discover", "crossval") else []
        cost = cost_of(partial(peak_megabytes, *arguments))
        return f"{cost}, {cost.value:.0f} MB"

    def label(command: str) -> str:
        names = {key: key.upper() for key in ("score", *folders)}
        return f"`{command.format_map(files | names)}`"

    print_header("Command", *(f"{len(motivic.load(score)):,} notes" for score in scores))
    for command in FOR_EACH_SCORE:
        print_row(label(command), *(cell(command, score) for score in scores))
    print_header("Command", "Cost")
    for command in ONCE:
        print_row(label(command), cell(command))


def time_functions(scores: list[Path], folder: Path, search: dict[str, str]) -> None:
    """The first call of each function pays for imports and loading; the others are warm."""
    loaded = {path: motivic.load(path) for path in scores}
    results: dict[Path, motivic.Result] = {}
    calls: dict[str, Callable[[Path], object]] = {
        "load": motivic.load,
        "discover": lambda path: results.update({path: motivic.discover(loaded[path], **search)}),
        "find": lambda path: motivic.find(loaded[path], "G4:1/2 G4 G4 Eb4:2"),
        "Result.save": lambda path: results[path].save(folder / f"{path.stem}.json"),
        "load_result": lambda path: motivic.load_result(folder / f"{path.stem}.json"),
        "evaluate": lambda path: motivic.evaluate(results[path], results[path]),
    }
    print_header("Function", "First call", *(f"{len(score):,} notes" for score in loaded.values()))
    for name, call in calls.items():
        print_row(f"`{name}`", *(cost_of(partial(call, path)) for path in [scores[0], *scores]))


def time_first_run(folder: Path, options: list[str]) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "no-kernels-yet")
    cost = cost_of(partial(run_motivic, "discover", str(EXAMPLE), *options))
    print(f"\nFirst `discover`, compiling: {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--mnid")
    parser.add_argument("--method")
    search = vars(parser.parse_args())
    options = [f"--{key}={value}" for key, value in search.items()]
    print(f"L = {loop_seconds():.2f} s. Each cell is wall-clock / CPU time, in L.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = {"usual.csv": USUAL_NOTES, "tenfold.csv": 10 * USUAL_NOTES}
        scores = [EXAMPLE, *(write_sonatas(folder / file, notes) for file, notes in sizes.items())]
        time_functions(scores, folder, search)
        time_commands(scores, folder, options)
        time_first_run(folder, options)


if __name__ == "__main__":
    main()
