"""Annotated pieces as training examples for the line network."""

import numpy as np
import torch

from mnid.line.inputs import DIRECTED_FEATURES, line_input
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
    return LineExample(
        line_input(score),
        torch.from_numpy(targets[score.written.row]),
        torch.from_numpy(np.searchsorted(score.written.row, truth.notes)),
        torch.arange(len(starts)).repeat_interleave(torch.from_numpy(stops - starts)),
        torch.arange(len(truth)).repeat_interleave(
            torch.from_numpy(np.diff(truth.pattern_offsets))
        ),
    )


def disguised(example: LineExample, generator: np.random.Generator) -> LineExample:
    """The piece perhaps inverted, and with its features shifted or hidden.

    Each change is the same throughout the piece, so repeats stay repeats, but the network cannot
    recognise one of its few training pieces by its averages.
    """

    def changed(features: torch.Tensor) -> torch.Tensor:
        count = features.shape[1]
        shift = torch.tensor(generator.normal(0, _SHIFT, count), dtype=torch.float32)
        kept = torch.tensor(generator.random(count) > _HIDDEN) / (1 - _HIDDEN)
        return (features + shift * features.std(dim=0, correction=0)) * kept

    notes, events = changed(example.inputs.note_features), changed(example.inputs.event_features)
    if generator.random() < _INVERTED:
        events[:, :DIRECTED_FEATURES] *= -1
    inputs = example.inputs._replace(note_features=notes, event_features=events)
    return example._replace(inputs=inputs)
