"""What five pieces of a new style teach a line model: ``python -m benchmarks.fine_tuning INIT``.

``INIT`` must never have seen `renaissance`. It is fine-tuned on five pieces of one fold, and
scored on the other folds, which hold other masses. It is then fine-tuned on what a simulated
reader confirms, rejects and adds in its own results, for each piece's first five motifs.
"""

import shutil
import sys
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

import motivic
from benchmarks.timing import loop_seconds, run_motivic, wall_seconds
from pipelines.datasets import Piece, load_dataset
from pipelines.datasets.location import find_data
from rpd.metrics import evaluate

PIECES, REVIEWED_MOTIFS = 5, 5


def three_layer(model: str | Path, pieces: list[Piece]) -> float:
    found = (motivic.discover(piece.score, mnid=model).analysis.patterns for piece in pieces)
    return fmean(
        evaluate(piece.truth, patterns, piece.score).three_layer.f1
        for piece, patterns in zip(pieces, found, strict=True)
    )


def review(piece: Piece, model: str, path: Path) -> None:
    """Mend each of the first motifs by the annotated one that is most like it, or delete it."""
    editor = motivic.edit(motivic.discover(piece.score, mnid=model), path)
    for motif in list(editor.result.motifs)[:REVIEWED_MOTIFS]:
        rows = np.concatenate([each.rows for each in motif.occurrences])
        meant = max(piece.truth, key=lambda true: np.isin(np.concatenate(true), rows).mean())
        editor.delete(motif)
        if np.isin(np.concatenate(meant), rows).mean() > 0.25:
            made = editor.create(meant[0], search=False)
            for occurrence in meant[1:]:
                editor.add(made, occurrence)


def main(init: str, fold: int = 0) -> None:
    pieces, source = load_dataset("renaissance"), find_data("styles/renaissance", None)
    taught = [piece for piece in pieces if piece.fold == fold][:PIECES]
    others = [piece for piece in pieces if piece.fold != fold]
    print(f"before: {three_layer(init, others):.3f}")
    for kind in "annotated", "reviewed":
        with TemporaryDirectory() as folder, TemporaryDirectory() as out:
            for piece in taught:
                shutil.copy(source / f"{piece.name}.csv.gz", folder)
                if kind == "annotated":
                    shutil.copy(source / f"{piece.name}.txt", folder)
                else:
                    review(piece, init, Path(folder, f"{piece.name}.json"))
            keys = f"init={init}", f"dataset={folder}", f"out={out}", "folds=false"
            train = partial(run_motivic, "train", "learned", *(f"--set={key}" for key in keys))
            time = wall_seconds(train) / loop_seconds()
            print(f"{kind}: {three_layer(out, others):.3f}, after {time:.0f} L", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
