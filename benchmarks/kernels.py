"""How fast the discovery methods are: ``python -m benchmarks.kernels [peers] [dataset] [command]``.

The datasets are looked for as by the ``motivic`` command.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import cpu_seconds, loop_seconds, peak_megabytes, run_motivic, wall_seconds
from pipelines.datasets import Piece, load_dataset
from rpd.cosiatec import Cosiatec
from rpd.csa import Csa
from rpd.metrics import evaluate
from rpd.protocol import Method
from rpd.siatec import Siatec
from rpd.siatec_compress import SiatecCompress
from rpd.siatec_cs import SiatecCS
from scoreio.score import Score
from scoreio.tables.note_csv import write_note_csv

METHODS: dict[str, Method] = {
    "siatec": Siatec(),
    "siatec-cs": SiatecCS(),
    "csa": Csa(),
    "cosiatec": Cosiatec(**Cosiatec.PRESETS["omnisia"]),
    "siatec-compress": SiatecCompress(**SiatecCompress.PRESETS["omnisia"]),
}

# CPU seconds of the fastest other program that gives the published result, where L was 0.97 s.
PEER_L = 0.97
PEER_PIECES = ("wtc2f20", "sonata01-3")
PEERS = {
    "siatec": ("posemir 0.3.1", 1.12, 5.4),
    "siatec-cs": ("Wang et al.", 105, 150),  # stopped at 150 s
    "csa": ("Wang et al.", 33.9, 81.4),
    "cosiatec": ("OMNISIA", 11.4, 91.4),
    "siatec-compress": ("OMNISIA", 6.8, 45.2),
}


def peers() -> None:
    """CPU time on a Bach fugue and a Beethoven minuet, against the other programs."""
    scores = {piece.name: piece.score for piece in load_dataset("jku-pdd-poly")}
    for name, (peer, *peer_seconds) in PEERS.items():
        for piece, theirs in zip(PEER_PIECES, peer_seconds, strict=True):
            ours = cpu_seconds(partial(METHODS[name].discover, scores[piece]), 7) / loop_seconds()
            print(f"{name:16} {piece:11} {ours:.4f} L, {theirs / PEER_L / ours:6,.0f} times {peer}")


def dataset() -> None:
    """The time to search, and to score, all of BPS-Motif with no note filter."""
    pieces = load_dataset("bps-motif")
    for name, method in METHODS.items():
        _search_and_score(method, pieces[0])
        seconds = np.sum([_search_and_score(method, piece) for piece in pieces], axis=0)
        elapsed, cpu, scoring = seconds / loop_seconds()
        print(f"{name:16} {elapsed:5.1f} L elapsed, {cpu:5.1f} L CPU; scoring {scoring:.2f} L CPU")


def _search_and_score(method: Method, piece: Piece) -> tuple[float, float, float]:
    start, cpu_start = time.perf_counter(), time.process_time()
    found = method.discover(piece.score)
    elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    return elapsed, cpu, cpu_seconds(partial(evaluate, piece.truth, found, piece.score))


def command() -> None:
    """A short piece from start to exit, and the peak memory on BPS-Motif's largest."""
    scores = [piece.score for piece in load_dataset("bps-motif")]
    short, largest = min(scores, key=lambda score: abs(len(score) - 2000)), max(scores, key=len)
    with tempfile.TemporaryDirectory() as folder:
        arguments = "discover", _saved(short, folder), "--mnid", "skyline", "--method", "csa"
        elapsed = wall_seconds(partial(run_motivic, *arguments), 5) / loop_seconds()
        print(f"skyline and csa, {len(short):,} notes, start to exit: {elapsed:.2f} L")
        for name in METHODS:
            peak = peak_megabytes("discover", _saved(largest, folder), "--method", name)
            print(f"{name:16} {len(largest):,} notes: {peak:.0f} MB")


def _saved(score: Score, folder: str) -> str:
    path = Path(folder, "notes.csv")
    path.write_text(write_note_csv(score), encoding="utf-8")
    return str(path)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, dataset, command)}
    print(f"L = {loop_seconds():.2f} s")
    for part in sys.argv[1:] or parts:
        parts[part]()
