"""Annotated pieces as training examples for the line network."""

import numpy as np
import torch

from mnid.line.inputs import InputNames, line_features
from mnid.line.melody import SIGNED
from mnid.line.network import LineExample
from scoreio.patterns import Patterns
from scoreio.score import Score

_SHIFT = 0.25
_HIDDEN = 0.1
_INVERTED = 0.4


def line_example(score: Score, truth: Patterns) -> LineExample:
    """The network's input for ``score``, with the targets that ``truth`` implies."""
    starts, stops = truth.occurrence_offsets[:-1], truth.occurrence_offsets[1:]
    targets = np.zeros((len(score), 3), np.float32)
    for column, rows in enumerate((truth.notes, truth.notes[starts], truth.notes[stops - 1])):
        targets[rows, column] = 1
    features = line_features(score)
    return LineExample(
        features.tensors(features.names),
        torch.from_numpy(targets[score.written.row]),
        torch.from_numpy(np.searchsorted(score.written.row, truth.notes)),
        torch.arange(len(starts)).repeat_interleave(torch.from_numpy(stops - starts)),
        torch.arange(len(truth)).repeat_interleave(
            torch.from_numpy(np.diff(truth.pattern_offsets))
        ),
    )


def augmented(
    example: LineExample, names: InputNames, generator: np.random.Generator
) -> LineExample:
    """The piece perhaps inverted, and with its features shifted or hidden.

    Each change is the same throughout the piece, so repeats stay repeats, but the network cannot
    recognise one of its few training pieces by its averages.
    """

    def changed(features: torch.Tensor) -> torch.Tensor:
        count = features.shape[1]
        shift = torch.tensor(generator.normal(0, _SHIFT, count), dtype=torch.float32)
        kept = torch.tensor(generator.random(count) > _HIDDEN) / (1 - _HIDDEN)
        return (features + shift * features.std(dim=0, correction=0)) * kept

    notes, events = changed(example.inputs.notes), changed(example.inputs.events)
    if generator.random() < _INVERTED:
        events[:, [name.startswith(SIGNED) for name in names["events"]]] *= -1
    inputs = example.inputs._replace(notes=notes, events=events)
    return example._replace(inputs=inputs)
