"""Times `find` over a folder, and compares its best 100 with those of the exhaustive search.

Run ``python -m benchmarks.concordance FOLDER [--copies 10] [--recall 20] [--seed 0]``. It uses an
index of its own, and prints Markdown tables, in L.
"""

import argparse
import os
import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import motivic
from benchmarks.commands import Cost, cost_of, print_header, print_row
from benchmarks.timing import loop_seconds, run_motivic
from pipelines.concordance.index import index_path
from pipelines.inputs import scores_in, stem_of
from scoreio.lines import steps_of
from scoreio.tables.note_csv import write_note_csv

TOP = 100
TIMED = (
    "G4:1/2 G4 G4 Eb4:2",
    "Bb4 A4 C5 B4",
    "rhythm: 3/4 1/4 1 3/4 1/4 1",
    "intervals: 4 2 2 -3",
    "D4 A4 F4 D4 C#4 D4 E4 F4",
    "C5:1/2 Eb5 G5 Ab5 B4:1 G5:1/2 F#5 F5 E5 Eb5",
)
TYPED = (
    "C4 D4 F4 E4",
    "C4 G4 F4 E4 D4 C5 G4",
    "E4:1 G4:1/2 C5 B4:3/4 A4:1/4 G4:1 C#4:1/2 D4:2",
    "C4+E4+G4:1 D4+F4+B4:1/2 D4+F4+B4 E4+G4+C5:2",
    "C5:1 G4:1/2 A4 Bb4:1 A4",
    "D4 Eb4 C4 B3",
    "rhythm: 3/2 1/2 1 1 2",
    "intervals: -4 2 -4 2",
    "contour: U U D R U",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=10, help="transposed ones; 0 for none")
    parser.add_argument("--recall", type=int, default=20, help="queries to compare; 0 for none")
    parser.add_argument("--seed", type=int, default=0, help="for the passages among them")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MOTIVIC_INDEX"] = scratch
        if not options.no_timing:
            time_searches(options.folder, options.copies, Path(scratch, "copies"))
        if options.recall:
            compare_with_exhaustive(options.folder, options.recall, options.seed)


def time_searches(folder: Path, copies: int, scratch: Path) -> None:
    print(f"L = {loop_seconds():.2f} s\n")
    columns = [_timings(folder)]
    if copies:
        write_copies(folder, copies, scratch)
        columns.append(_timings(scratch))
    print_header("Wall-clock / CPU", "The folder", *[f"{copies} copies"] * bool(copies))
    for row in zip(("Index, `--jobs 2`", "Its size, MB", *TIMED), *columns, strict=True):
        print_row(*row)


def write_copies(folder: Path, copies: int, scratch: Path) -> None:
    """As note tables, each a semitone above the last."""
    for path in scores_in(folder):
        score, name = motivic.load(path), path.relative_to(folder).with_name(stem_of(path))
        for shift in np.arange(copies) - copies // 2:
            steps = steps_of(np.array([shift]))
            moved = replace(score, pitch=score.pitch + shift, morphetic=score.morphetic + steps)
            copy = scratch / str(shift) / f"{name}.csv"
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(write_note_csv(moved))


def _timings(folder: Path) -> list[Cost | int]:
    """Of building the index, and the best of three for each query, from start to exit."""
    index_path().unlink(missing_ok=True)
    find = partial(run_motivic, "find", str(folder), "--top", str(TOP), "--query")
    built = cost_of(partial(find, TIMED[0], "--jobs", "2"))
    costs = [min(cost_of(partial(find, query)) for _ in range(3)) for query in TIMED]
    return [built, index_path().stat().st_size // 10**6, *costs]


def compare_with_exhaustive(folder: Path, count: int, seed: int) -> None:
    """Of the exhaustive search's best: how many the indexed search lists, out of how many."""
    kinds = "All", "Strict", "Variants"
    print_header("Query", "Scores searched", *kinds)
    totals = np.zeros((len(kinds), 2), int)
    for name, query, source in _queries(folder, count, seed):
        find = partial(motivic.find_across, folder, query, source=source, top=TOP)
        quick, best = find(), find(exhaustive=True)
        listed = {(each.path, each.occurrence.rows.tobytes()) for each in quick}
        is_listed = np.array([(x.path, x.occurrence.rows.tobytes()) in listed for x in best], bool)
        is_strict = np.array([each.occurrence.closeness > 0.9 for each in best], bool)
        masks = np.ones_like(is_strict), is_strict, ~is_strict
        counts = [((is_listed & mask).sum(), mask.sum()) for mask in masks]
        totals += counts
        print_row(name, quick.coverage[0].searched, *(f"{x} / {y}" for x, y in counts))
    print_row("All", "", *(f"{x} / {y}" for x, y in totals))


def _queries(folder: Path, count: int, seed: int) -> list[tuple[str, str, Path | None]]:
    """Some typed ones, and random passages of one to four bars."""
    queries: list[tuple[str, str, Path | None]] = [(text, text, None) for text in TYPED[:count]]
    choose, paths = random.Random(seed).choice, scores_in(folder)
    while len(queries) < count:
        path, first = choose(paths), choose([1, 1, 5, 9])
        bars = f"{first}-{first + choose([0, 1, 1, 3])}"
        try:
            notes = len(motivic.find(path, bars)[0].prototype)
        except motivic.MotivicError:
            continue
        if notes >= 4:
            queries.append((f"{bars} of {stem_of(path)} ({notes} notes)", bars, path))
    return queries


if __name__ == "__main__":
    main()
