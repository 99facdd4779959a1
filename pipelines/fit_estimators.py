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
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import msgspec
import numpy as np
import torch

from mnid.training.loop import fit
from mnid.training.settings import FitSettings
from scoreio.arrays import Features, Ints, table_of
from scoreio.estimators.network import DILATIONS, REACH, forward, weights_path
from scoreio.estimators.signatures import FIRST_CLASS, METRES, QUAVERS, QuaverGrid, bar_features
from scoreio.estimators.staves import staff_features
from scoreio.load import load_score
from scoreio.networks.checkpoint import Header, write_checkpoint
from scoreio.score import Score

Split = Literal["training", "validation", "test"]
Example = tuple[Features, Ints]

TRAINING_LICENCE = "CC0-1.0"
SONGS, QUARTETS = "voice and piano", "string quartet"
UNLABELLED = -100
CHANNELS = 40
CROPS, CROP_LENGTH = 42_000, 256
SETTINGS = FitSettings(epochs=1, batch_size=12, learning_rate=6e-3, clip_norm=1.0)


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


class _TrainableEstimator(torch.nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        weights = {
            "input": torch.randn(inputs, CHANNELS) / inputs**0.5,
            "input_bias": torch.zeros(CHANNELS),
            "output": torch.zeros(CHANNELS, classes),
            "output_bias": torch.zeros(classes),
        }
        for layer in range(len(DILATIONS)):
            weights[f"layer{layer}"] = torch.randn(3, CHANNELS, CHANNELS) / (12 * CHANNELS) ** 0.5
            weights[f"bias{layer}"] = torch.zeros(CHANNELS)
        self.weights = torch.nn.ParameterDict(weights)

    def loss(self, batch: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        logits = forward(dict(self.weights), batch[0])
        return torch.nn.functional.cross_entropy(logits, batch[1][REACH:-REACH])


def fit_estimator(
    examples: Iterator[Example], classes: int, weight_decay: float, crops: int = CROPS
) -> tuple[list[str], dict[str, np.ndarray]]:
    """Inputs and weights, from random crops of the examples, laid end to end with gaps."""
    tables, targets = [], []
    for features, wanted in examples:
        inputs = list(features)
        tables.append(np.pad(table_of(features, inputs, np.float16), ((REACH, REACH), (0, 0))))
        targets.append(np.pad(wanted, REACH, constant_values=UNLABELLED))
    table, labels = (torch.from_numpy(np.concatenate(each)) for each in (tables, targets))

    def collate(starts: list[int], _: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
        rows = torch.tensor(starts)[:, None] + torch.arange(CROP_LENGTH)
        wanted = labels[rows]
        # Steps close to the join of two crops see music from both.
        wanted[:, : REACH // 4] = wanted[:, -REACH // 4 :] = UNLABELLED
        return table[rows.flatten()].float(), wanted.flatten()

    torch.manual_seed(SETTINGS.seed)
    network = _TrainableEstimator(len(inputs), classes)
    starts = torch.randint(len(labels) - CROP_LENGTH, (crops,)).tolist()
    settings = msgspec.structs.replace(SETTINGS, weight_decay=weight_decay)
    with TemporaryDirectory() as run_dir:
        fit(network, starts, collate, settings, Path(run_dir))
    return inputs, {name: each.detach().numpy() for name, each in network.weights.items()}


def pieces_seen(corpus: Path) -> dict[str, str]:
    """The name of each piece that was trained or validated on, by its fingerprint."""
    scores = chain(corpus_scores(corpus, "training"), corpus_scores(corpus, "validation"))
    return {each.fingerprint(): Path(each.name).relative_to(corpus).as_posix() for each in scores}


def main(corpus: Path, name: str) -> None:
    """Fit the network for "bars" or "staves", and replace its shipped weights."""
    examples, classes, weight_decay = {
        "bars": (bar_examples, int(FIRST_CLASS[-1]), 0.4),
        "staves": (staff_examples, 2, 0.05),
    }[name]
    inputs, weights = fit_estimator(examples(corpus), classes, weight_decay)
    header = Header("estimator", seen=pieces_seen(corpus), inputs={"steps": inputs})
    write_checkpoint(weights_path(name), header, weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
