"""Fit the networks that estimate bars and staves: ``python -m pipelines.fit_estimators CORPUS NAME``.

Pieces that are also in a test dataset are never trained on.
"""

import csv
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from scoreio.arrays import Floats, Ints
from scoreio.estimators.bar_features import FIRST_CLASS, METRES, QUAVERS, QuaverGrid, bar_features
from scoreio.estimators.network import DILATIONS, REACH, forward, weights_path
from scoreio.estimators.staff_features import staff_features
from scoreio.load import load_score
from scoreio.score import Score

Split = Literal["training", "validation", "test"]
Example = tuple[Floats, Ints]

UNLABELLED = -100
CHANNELS = 40
STEPS = 5000
CROPS, CROP_LENGTH = 12, 256
LEARNING_RATE = 6e-3


def corpus_scores(corpus: Path, split: Split, scoring: str | None = None) -> Iterator[Score]:
    """A tenth of the pieces are for validation; a tenth, and those of other datasets, for testing."""
    with (corpus / "index.tsv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            tenth = zlib.crc32(row["file"].encode()) % 10 if row["also_in"] == "none" else 0
            if {0: "test", 1: "validation"}.get(tenth, "training") == split and (
                scoring in (None, row["scoring"])
            ):
                yield load_score(corpus / row["file"])


def staff_examples(corpus: Path) -> Iterator[Example]:
    for score in corpus_scores(corpus, "training", "keyboard"):
        if len(score.staff_names) == 2:
            notes = score.onset, score.duration, score.pitch, score.ticks_per_crotchet
            yield staff_features(*notes), score.staff


def bar_examples(corpus: Path) -> Iterator[Example]:
    """Every piece, and the bare melody of every fifth."""
    for index, score in enumerate(corpus_scores(corpus, "training")):
        yield _bar_example(score)
        if index % 5 == 0 and len(melody := top_line(score)):
            yield _bar_example(melody)


def top_line(score: Score) -> Score:
    """The highest note at each onset of the top staff."""
    upper = score.select(score.staff == 0)
    return upper.select(np.diff(upper.onset, append=np.inf) > 0)


def _bar_example(score: Score) -> Example:
    grid = QuaverGrid.fitting(score.onset, score.duration, score.ticks_per_crotchet)
    quavers, features = bar_features(score.onset, score.duration, score.pitch, grid)
    bars = score.bars
    downbeat, offset = grid.quaver(bars.start)
    bar = np.maximum(np.searchsorted(downbeat, quavers, side="right") - 1, 0)
    metre = np.array(list(map(_metre_index, bars.numerator, bars.denominator)))[bar]
    place = quavers - downbeat[bar]
    known = (metre >= 0) & (offset[bar] == 0) & (place >= 0) & (place < QUAVERS[metre])
    return features, np.where(known, FIRST_CLASS[metre] + place, UNLABELLED)


def _metre_index(numerator: int, denominator: int) -> int:
    """The metre itself, or the first with bars of its length (2/2 counts as 4/4), or -1."""
    if (numerator, denominator) in METRES:
        return METRES.index((numerator, denominator))
    alike = np.flatnonzero(QUAVERS * denominator == 8 * numerator)
    return alike[0] if len(alike) else -1


def fit(examples: Iterator[Example], classes: int, steps: int = STEPS) -> dict[str, np.ndarray]:
    """Train on random stretches of the examples, which are laid end to end with silence between."""
    import torch

    padded = [
        (
            np.pad(features, ((REACH, REACH), (0, 0))).astype(np.float16),
            np.pad(labels, REACH, constant_values=UNLABELLED),
        )
        for features, labels in examples
    ]
    features, labels = (
        torch.from_numpy(np.concatenate(each)) for each in zip(*padded, strict=True)
    )
    del padded
    torch.manual_seed(0)
    weights = {
        "input": torch.randn(features.shape[1], CHANNELS) / features.shape[1] ** 0.5,
        "input_bias": torch.zeros(CHANNELS),
        "output": torch.zeros(CHANNELS, classes),
        "output_bias": torch.zeros(classes),
    }
    for layer in range(len(DILATIONS)):
        weights[f"layer{layer}"] = 0.5 * torch.randn(3, CHANNELS, CHANNELS) / (3 * CHANNELS) ** 0.5
        weights[f"bias{layer}"] = torch.zeros(CHANNELS)
    parameters = [weight.requires_grad_() for weight in weights.values()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1
    )
    for _ in range(steps):
        starts = torch.randint(len(labels) - CROP_LENGTH, (CROPS, 1))
        rows = (starts + torch.arange(CROP_LENGTH)).flatten()
        wanted = labels[rows].view(CROPS, -1)
        # Steps close to the join of two crops see music from both.
        wanted[:, : REACH // 4] = wanted[:, -REACH // 4 :] = UNLABELLED
        logits = forward(weights, features[rows].float())
        loss = torch.nn.functional.cross_entropy(logits, wanted.flatten()[REACH:-REACH])
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
    return {name: weight.detach().half().numpy() for name, weight in weights.items()}


def main(corpus: str, name: str) -> None:
    """Fit the network for "bars" or "staves", and replace its shipped weights."""
    from safetensors.numpy import save_file

    examples, classes = {"bars": (bar_examples, FIRST_CLASS[-1]), "staves": (staff_examples, 2)}[
        name
    ]
    weights = fit(examples(Path(corpus)), int(classes))
    save_file(weights, weights_path(name), metadata={"version": "1"})


if __name__ == "__main__":
    main(*sys.argv[1:])
