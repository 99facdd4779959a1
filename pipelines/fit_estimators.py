"""Fit the networks that estimate bars and staves.

Run ``python -m pipelines.fit_estimators CORPUS bars`` (or ``staves``). They are fitted only on the
corpus's CC0 songs and quartets, so that the shipped weights are free for any use. Keyboard music is
imitated by taking some of those pieces' staves.
"""

import csv
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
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

TRAINING_LICENCE = "CC0-1.0"
SONGS, QUARTETS = "voice and piano", "string quartet"
UNLABELLED = -100
CHANNELS = 40
STEPS = 3500
CROPS, CROP_LENGTH = 12, 256
LEARNING_RATE = 6e-3


def corpus_scores(corpus: Path, split: Split, scoring: str | None = None) -> Iterator[Score]:
    """A tenth of the pieces validate; a tenth, and those of other datasets, are for testing.

    Of the rest, those under `TRAINING_LICENCE` are for training.
    """
    with (corpus / "index.tsv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            tenth = zlib.crc32(row["file"].encode()) % 10 if row["also_in"] == "none" else 0
            rest = "training" if row["licence"] == TRAINING_LICENCE else None
            in_split = {0: "test", 1: "validation"}.get(tenth, rest) == split
            if in_split and scoring in (None, row["scoring"]):
                yield load_score(corpus / row["file"])


def keyboard_reductions(corpus: Path, scoring: str) -> Iterator[tuple[Score, Ints]]:
    """Training pieces cut down to what two hands might play, with the hand of each note."""
    for score in corpus_scores(corpus, "training", scoring):
        last = len(score.staff_names) - 1
        if scoring == SONGS:
            # The piano part is real keyboard music, so it counts twice.
            choices = [([last - 1], [last])] * 2 + [([0], [last])] * (last > 1)
        else:
            choices = [([0], [last]), ([0, 1], [last - 1, last])]
        for upper, lower in choices:
            part = score.select_written(np.isin(score.written.staff, upper + lower))
            if len(part):
                yield part, np.isin(part.staff, lower).astype(np.int64)


def staff_examples(corpus: Path) -> Iterator[Example]:
    for scoring in (SONGS, QUARTETS):
        for part, hand in keyboard_reductions(corpus, scoring):
            notes = part.onset, part.duration, part.pitch, part.ticks_per_crotchet
            yield staff_features(*notes), hand


def bar_examples(corpus: Path) -> Iterator[Example]:
    """Every piece, its bare melody and its reductions; some also in a rarer triple metre."""
    for index, score in enumerate(corpus_scores(corpus, "training")):
        yield _bar_example(score)
        if len(melody := top_line(score)):
            yield _bar_example(melody)
        if (score.bars.numerator == 3).all() and (score.bars.denominator == 4).all():
            yield _bar_example(_in_metre(score, denominator=8 if index % 3 else 2))
    for scoring in (SONGS, QUARTETS):
        yield from (_bar_example(part) for part, _ in keyboard_reductions(corpus, scoring))


def top_line(score: Score) -> Score:
    """The highest note at each onset of the top staff."""
    upper = score.select(score.staff == 0)
    return upper.select(np.diff(upper.onset, append=np.inf) > 0)


def _in_metre(score: Score, denominator: int) -> Score:
    """A piece whose beats are crotchets, with every note value halved (8) or doubled (2)."""
    bars = score.bars
    return replace(
        score,
        onset=4 * score.onset,
        written=replace(score.written, duration=4 * score.written.duration),
        bars=replace(bars, start=4 * bars.start, denominator=np.full(len(bars), denominator)),
        ticks_per_crotchet=denominator * score.ticks_per_crotchet,
    )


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


def fit(
    examples: Iterator[Example], classes: int, weight_decay: float, steps: int = STEPS
) -> dict[str, np.ndarray]:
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
    optimiser = torch.optim.AdamW(parameters, weight_decay=weight_decay, fused=True)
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

    if name == "bars":
        weights = fit(bar_examples(Path(corpus)), int(FIRST_CLASS[-1]), weight_decay=0.4)
    else:
        weights = fit(staff_examples(Path(corpus)), 2, weight_decay=0.05)
    save_file(weights, weights_path(name), metadata={"version": "1"})


if __name__ == "__main__":
    main(*sys.argv[1:])
