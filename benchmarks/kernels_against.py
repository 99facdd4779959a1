"""Compares the published methods' CPU time and results on BPS-Motif with another checkout's.

Run ``python -m benchmarks.kernels_against CHECKOUT``. The two take turns at each piece, on one
thread, so that other work on the machine slows both alike.
"""

import argparse
import os
import sys
import time
import zlib
from pathlib import Path
from subprocess import PIPE, Popen

from benchmarks import kernels
from benchmarks.timing import loop_seconds
from pipelines.datasets import load_dataset


def serve() -> None:
    """In the current folder's checkout, answer each "METHOD PIECE" with seconds and a checksum."""
    if not Path(kernels.__file__).is_relative_to(Path.cwd()):
        sys.exit(f"{Path.cwd()}: is not a checkout of Motivic")
    scores = {piece.name: piece.score for piece in load_dataset("bps-motif")}
    for method in kernels.METHODS.values():
        method.discover(min(scores.values(), key=len))
    for name, piece in map(str.split, sys.stdin):
        start, found = time.process_time(), kernels.METHODS[name].discover(scores[piece])
        seconds, checksum = time.process_time() - start, 0
        for block in found.blocks():
            for part in block.notes, block.occurrence_offsets, block.pattern_offsets:
                checksum = zlib.crc32(part.astype("int64").data, checksum)
        print(seconds, checksum, flush=True)


def server_in(checkout: Path) -> Popen[str]:
    command = [sys.executable, "-c", f"import runpy; runpy.run_path({__file__!r})['serve']()"]
    variables = os.environ | {"NUMBA_NUM_THREADS": "1", "PYTHONPATH": str(checkout.resolve())}
    return Popen(command, cwd=checkout, env=variables, stdin=PIPE, stdout=PIPE, text=True)


def ask(server: Popen[str], method: str, piece: str) -> tuple[float, str]:
    assert server.stdin
    assert server.stdout
    print(method, piece, file=server.stdin, flush=True)
    if not (answer := server.stdout.readline()):
        sys.exit(f"{method} on {piece}: a checkout ended with status {server.wait()}")
    seconds, checksum = answer.split()
    return float(seconds) / loop_seconds(), checksum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the folder of the version to compare with")
    checkout = parser.parse_args().checkout
    pieces = [piece.name for piece in load_dataset("bps-motif")]
    print(f"L = {loop_seconds():.2f} s")
    with server_in(Path(__file__).parents[1]) as here, server_in(checkout) as there:
        for name in kernels.METHODS:
            turns = [(ask(here, name, piece), ask(there, name, piece)) for piece in pieces]
            ours, theirs = (sum(turn[side][0] for turn in turns) for side in (0, 1))
            same = sum(one[1] == other[1] for one, other in turns)
            print(
                f"{name:16} {ours:5.1f} L CPU here, {theirs:5.1f} L there; "
                f"{theirs / ours:.2f} times as fast; the same result on {same} of {len(pieces)}"
            )


if __name__ == "__main__":
    main()
