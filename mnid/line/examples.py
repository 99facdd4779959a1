"""Annotated pieces as training examples for the line network."""

from collections.abc import Sequence

import numpy as np
import torch

from mnid.line.inputs import InputNames, LineInput, line_features
from mnid.line.melody import SIGNED
from mnid.line.network import LineBatch, LineTargets
from scoreio.arrays import Floats, Ints, Mask, offsets_of, ranges
from scoreio.patterns import Patterns
from scoreio.score import Score

_SHIFT = 0.25
_HIDDEN = 0.1
_INVERTED = 0.4
_SIZE_UNIT = 288

# Of the parts that share an occurrence's notes in unison, these are taken to play it.
_PLAYED = 0.75


class LineExample:
    """The network's input for a score, with the targets that ``truth`` implies.

    ``unmarked`` is the weight of the notes outside every occurrence, which a partial annotation
    does not show to be wrong. ``names`` are the inputs, if not all that there are.
    """

    def __init__(
        self, score: Score, truth: Patterns, unmarked: float = 1, names: InputNames | None = None
    ) -> None:
        features = line_features(score)
        self.names = names or features.names
        self.inputs = features.tensors(self.names)
        self._spreads = [table.std(dim=0, correction=0) for table in self.inputs[:2]]
        note, place = _written_notes(score, truth)
        occurrence = np.searchsorted(truth.occurrence_offsets, place, side="right") - 1
        marks = np.zeros((len(score.written.row), 3), np.float32)
        marks[note, 0] = 1
        marks[note[place == truth.occurrence_offsets[occurrence]], 1] = 1
        marks[note[place == truth.occurrence_offsets[occurrence + 1] - 1], 2] = 1
        weight = np.where(marks[:, :1], 1, unmarked).astype(np.float32)
        motif = np.repeat(np.arange(len(truth)), np.diff(truth.pattern_offsets))
        self.targets = LineTargets(*map(torch.from_numpy, (marks, weight, note, occurrence, motif)))

    def expect(self, notes: Mask, probability: Floats) -> None:
        """Make these the targets of some written notes."""
        self.targets.marks.numpy()[notes] = probability

    def augmented(self, generator: np.random.Generator) -> LineInput:
        """The piece perhaps inverted, and with its features shifted or hidden.

        Each change is the same throughout the piece, so repeats stay repeats, but the network
        cannot recognise one of its few training pieces by its averages.
        """
        sign = -1 if generator.random() < _INVERTED else 1
        tables = {}
        for part, spread in zip(("notes", "events"), self._spreads, strict=True):
            scale = (generator.random(len(spread)) > _HIDDEN) / (1 - _HIDDEN)
            scale[[name.startswith(SIGNED) for name in self.names[part]]] *= sign
            shift = generator.normal(0, _SHIFT, len(spread)) * spread.numpy() * scale
            shift, scale = torch.tensor(np.array([shift, scale], np.float32))
            tables[part] = torch.addcmul(shift, getattr(self.inputs, part), scale)
        return self.inputs._replace(**tables)


def batch_of(examples: Sequence[LineExample], generator: np.random.Generator) -> LineBatch:
    """The augmented pieces end to end, to be read in one pass."""
    pieces = [example.augmented(generator) for example in examples]
    inputs = LineInput.join([*pieces, _padding(pieces)])
    return LineBatch(inputs, [example.targets for example in examples])


def _padding(pieces: Sequence[LineInput]) -> LineInput:
    """A blank piece that rounds the sizes up, since torch compiles its products for each shape."""
    notes, events = (sum(len(piece[part]) for piece in pieces) for part in (0, 1))
    more_events = _SIZE_UNIT - events % _SIZE_UNIT
    more_notes = more_events + -(notes + more_events) % _SIZE_UNIT
    return LineInput(
        pieces[0].notes.new_zeros(more_notes, pieces[0].notes.shape[1]),
        pieces[0].events.new_zeros(more_events, pieces[0].events.shape[1]),
        pieces[0].pools.new_zeros(more_events, pieces[0].pools.shape[1]),
        torch.arange(more_notes) % more_events,
        torch.arange(more_events),
    )


def _written_notes(score: Score, truth: Patterns) -> tuple[Ints, Ints]:
    """The written notes that play the occurrences, and the place of each in ``truth.notes``."""
    written, sizes = score.written, np.diff(truth.occurrence_offsets)
    starts, stops = (np.searchsorted(written.row, truth.notes + end) for end in (0, 1))
    note, place = ranges(starts, stops), np.repeat(np.arange(len(starts)), stops - starts)
    occurrence = np.repeat(np.arange(len(sizes)), sizes)[place]
    part = occurrence * (written.staff.max() + 1) + written.staff[note]
    held = np.bincount(part)[part]
    most = np.maximum.reduceat(held, offsets_of(stops - starts)[:-1])[place]
    plays = held >= _PLAYED * most
    return note[plays], place[plays]
