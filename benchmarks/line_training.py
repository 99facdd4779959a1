"""Compares the speed of training the line network on a CPU with that of another checkout.

Run ``python -m benchmarks.line_training CHECKOUT``, with BPS-Motif fetched. Each checkout trains
in turn, on one thread, with its own loop and its own ``learned`` config, on the same pieces.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

EVERY_NTH_PIECE, EPOCHS = 3, 6


def notes_a_second() -> float:
    """In the checkout that is the current folder. The first epoch, which warms up, is left out."""
    from msgspec.structs import replace

    from mnid.line import examples as line
    from mnid.line import network as networks
    from mnid.training.loop import fit
    from pipelines.datasets import load_dataset
    from pipelines.training.config import load_procedure

    if not Path(line.__file__).is_relative_to(Path.cwd()):
        sys.exit(f"{Path.cwd()}: is not a checkout of Motivic")
    config: Any = load_procedure("learned")
    pieces = load_dataset("bps-motif")[::EVERY_NTH_PIECE]
    if hasattr(line, "batch_of"):
        examples = [line.LineExample(piece.score, piece.truth) for piece in pieces]
        network, collate = networks.LineNetwork(config.network, examples[0].names), line.batch_of
    else:
        examples, network, collate = as_first_released(line, networks, config, pieces)
    settings = replace(config.fit, epochs=EPOCHS)
    with tempfile.TemporaryDirectory() as folder:
        curves = fit(network, examples, collate, settings, Path(folder), None, config.hardware)
    seconds = median(row["cpu_seconds"] for row in curves[1:])
    return sum(len(piece.score) for piece in pieces) / seconds


def as_first_released(line: Any, networks: Any, config: Any, pieces: Any) -> Any:
    """The examples, the network and the maker of batches, by the names of the first release."""
    return (
        [line.line_example(piece.score, piece.truth) for piece in pieces],
        networks.LineNetwork(config.network),
        lambda some, generator: [line.disguised(each, generator) for each in some],
    )


def measured_in(checkout: Path) -> float:
    code = f"import runpy; print(runpy.run_path({__file__!r})['notes_a_second']())"
    variables = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(checkout.resolve())}
    finished = subprocess.run(
        [sys.executable, "-c", code], cwd=checkout, env=variables, capture_output=True, text=True
    )
    if finished.returncode:
        sys.exit(finished.stderr)
    return float(finished.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the folder of the version to compare with")
    theirs, ours = map(measured_in, (parser.parse_args().checkout, Path(__file__).parents[1]))
    print(f"Notes a CPU second: {ours:,.0f} here, {theirs:,.0f} there; {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()
