"""The line network: for each note, is it in a motif, and does an occurrence start or end there?"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import torch
from msgspec import Meta, field
from torch import Tensor, nn
from torch.nn import functional

from mnid.line.inputs import InputNames, LineInput
from mnid.line.lstm import read_along
from mnid.runtime import at_once
from mnid.training.settings import Count, Settings, Share

_ROWS_AT_ONCE = 1024
_MASK_STEPS = 251


class LineShape(Settings, frozen=True):
    """The sizes of a line network, and of the hidden layer of the scorers that follow it."""

    width: Annotated[int, Meta(ge=2, multiple_of=2)] = 64
    blocks: Count = 2
    pool_width: Count = 10
    embedding: Count = 16
    dropout: Share = 0.1
    scorer_width: Count = field(default=32, name="judge_width")


class LineTargets(NamedTuple):
    """What the network should say of one piece.

    ``marks`` has a row for each written note: in a motif, first of an occurrence, last of one.
    ``member_note`` and ``member_occurrence`` list the notes of the occurrences, and ``motif``
    says which motif each occurrence belongs to.
    """

    marks: Tensor
    weight: Tensor
    member_note: Tensor
    member_occurrence: Tensor
    motif: Tensor


class LineBatch(NamedTuple):
    """Several pieces end to end, and the targets of each."""

    inputs: LineInput
    targets: list[LineTargets]


def _group_means(values: Tensor, group: Tensor) -> Tensor:
    sizes = torch.bincount(group).clamp(min=1)
    sums = values.new_zeros(len(sizes), values.shape[1]).scatter_add_(
        0, group[:, None].expand_as(values), values
    )
    return sums / sizes[:, None]


def _by_rows(layer: Callable[..., Tensor], *tables: Tensor) -> Tensor:
    """A few rows at a time, so that a symphony's wide steps stay in the processor's cache."""
    if torch.is_grad_enabled():  # training keeps every step anyway
        return layer(*tables)
    count = at_once(_ROWS_AT_ONCE, tables[0].device)
    return torch.cat([*map(layer, *(table.split(count) for table in tables))])


def _joined(layer: nn.Module, *tables: Tensor) -> Tensor:
    """The layer's output for the tables side by side."""
    return _by_rows(lambda *rows: layer(torch.cat(rows, dim=1)), *tables).float()


class _Block(nn.Module):
    """Reads along each staff, then shares evidence between repeats and between staves."""

    def __init__(self, shape: LineShape, pools: int) -> None:
        super().__init__()
        width, pool_width = shape.width, shape.pool_width
        self.before_line, self.before_pool = nn.LayerNorm(width), nn.LayerNorm(width)
        self.along_line = nn.LSTM(width, width // 2, bidirectional=True)
        self.to_pools = nn.Linear(width, pools * pool_width)
        self.mix = nn.Sequential(
            nn.Linear(width + pools * pool_width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.dropout = shape.dropout

    def forward(self, state: Tensor, pools: Tensor) -> Tensor:
        state = state + self._dropped(read_along(self.along_line, self.before_line(state)))
        own = self.before_pool(state)
        group = pools.flatten()
        shared = _group_means(self.to_pools(own).float().view(len(group), -1), group)

        def mixed(own: Tensor, pools: Tensor) -> Tensor:
            heard = shared.index_select(0, pools.flatten()).view(len(own), -1)
            return self.mix(torch.cat((own, heard), dim=1))

        return state + self._dropped(_by_rows(mixed, own, pools))

    def _dropped(self, state: Tensor) -> Tensor:
        """Dropout by a short mask that repeats, as drawing a whole one is a tenth of training."""
        if not self.training:
            return state
        mask = functional.dropout(state.new_ones(_MASK_STEPS, state.shape[1]), self.dropout)
        return state * mask.repeat(len(state) // _MASK_STEPS + 1, 1)[: len(state)]


class LineNetwork(nn.Module):
    """Gives three logits for each written note, and an embedding in which a motif's notes agree."""

    def __init__(self, shape: LineShape, inputs: InputNames) -> None:
        super().__init__()
        self.shape = shape
        self.inputs = {part: list(inputs[part]) for part in ("notes", "events", "pools")}
        notes, events, pools = map(len, self.inputs.values())
        width, half = shape.width, shape.width // 2
        self.read_note = nn.Sequential(nn.Linear(notes, half), nn.ReLU())
        self.read_event = nn.Sequential(
            nn.Linear(events + 2 * half, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.blocks = nn.ModuleList(_Block(shape, pools) for _ in range(shape.blocks))
        self.norm = nn.LayerNorm(width)
        self.label = nn.Sequential(nn.Linear(width + half, width), nn.ReLU(), nn.Linear(width, 3))
        self.embed = nn.Linear(width, shape.embedding)

    def forward(self, inputs: LineInput) -> tuple[Tensor, Tensor]:
        notes = self.read_note(inputs.notes).float()
        chords = notes.index_select(0, inputs.top_note), _group_means(notes, inputs.event_of_note)
        state = _joined(self.read_event, inputs.events, *chords)
        for block in self.blocks:
            state = block(state, inputs.pools)
        state = self.norm(state).index_select(0, inputs.event_of_note)
        return _joined(self.label, state, notes), self.embed(state).float()

    def loss(self, batch: LineBatch) -> Tensor:
        sizes = [len(each.marks) for each in batch.targets]
        logits, embedding = (output[: sum(sizes)].split(sizes) for output in self(batch.inputs))
        return torch.stack(list(map(_piece_loss, logits, embedding, batch.targets))).mean()


def _piece_loss(logits: Tensor, embedding: Tensor, targets: LineTargets) -> Tensor:
    errors = functional.binary_cross_entropy_with_logits(
        logits, targets.marks, targets.weight, reduction="none"
    ).mean(dim=0)
    members = embedding.index_select(0, targets.member_note)
    occurrences = functional.normalize(_group_means(members, targets.member_occurrence))
    same = (targets.motif[:, None] == targets.motif).float()
    # Every motif counts alike, however often it occurs.
    weight = same.sum(dim=1).rsqrt()
    pair_errors = functional.binary_cross_entropy_with_logits(
        8 * (occurrences @ occurrences.T).float() - 5, same, reduction="none"
    )
    pair_error = (pair_errors * weight * weight[:, None]).sum() / weight.sum().clamp(min=1) ** 2
    return errors[0] + 2 * (errors[1] + errors[2]) + 0.5 * pair_error
