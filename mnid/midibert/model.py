"""The network, as transformers models. transformers 5 has no BERT with relative positions."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedConfig, PreTrainedModel, initialization
from transformers.modeling_outputs import BaseModelOutput, TokenClassifierOutput

from mnid.midibert.tokens import CLASSES, FIELD_SIZES, MOTIF, OTHER
from scoreio.errors import LimitError

UNLABELLED = -100

_NORM_EPSILON = 1e-12
_BAR_PAD = FIELD_SIZES[4][0] - 2


class MidiBertConfig(PreTrainedConfig):
    """The sizes of the network. The defaults are those of the original.

    ``threshold`` and ``seen`` are those of a checkpoint's header, so that a saved model keeps them.
    """

    model_type = "midibert"

    fields: int = 4
    embedding_size: int = 256
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    intermediate_size: int = 3072
    classifier_size: int = 256
    max_position_embeddings: int = 512
    dropout: float = 0.1
    attention_dropout: float = 0.1
    motif_weight: float = 2.0
    threshold: float = 0.5
    seen: dict[str, str] | None = None


class RelativeAttention(nn.Module):
    """BERT's ``relative_key_query``: i scores j by q·k + q·r + k·r, where r depends on i - j."""

    def __init__(self, config: MidiBertConfig) -> None:
        super().__init__()
        width, self.heads = config.hidden_size, config.num_attention_heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.distances = nn.Embedding(2 * config.max_position_embeddings - 1, width // self.heads)
        self.dropout = nn.Dropout(config.attention_dropout)

    def forward(self, hidden: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            project(hidden).unflatten(2, (self.heads, -1)).transpose(1, 2).contiguous()
            for project in (self.query, self.key, self.value)
        )
        size, centre = hidden.shape[1], self.distances.num_embeddings // 2
        scale = query.shape[-1] ** -0.5
        table = self.distances.weight[centre - size + 1 : centre + size] * scale
        scores = (query * scale) @ key.mT
        scores += _by_distance(query @ table.flip(0).T)
        scores += _by_distance(key @ table.T).mT
        scores += padding.to(scores.dtype)
        attended = self.dropout(scores.softmax(-1)) @ value
        return self.output(attended.transpose(1, 2).flatten(2))


def _by_distance(scores: Tensor) -> Tensor:
    """From n rows of 2n - 1 distances, the view whose [i, j] is ``scores[i, j - i + n - 1]``."""
    *batch, size, _ = scores.shape
    *strides, row, _ = scores.stride()
    return scores.as_strided((*batch, size, size), (*strides, row - 1, 1), size - 1)


class BertLayer(nn.Module):
    """A post-norm BERT layer."""

    def __init__(self, config: MidiBertConfig) -> None:
        super().__init__()
        self.attention = RelativeAttention(config)
        self.attention_norm = nn.LayerNorm(config.hidden_size, _NORM_EPSILON)
        self.widen = nn.Linear(config.hidden_size, config.intermediate_size)
        self.narrow = nn.Linear(config.intermediate_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size, _NORM_EPSILON)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, hidden: Tensor, padding: Tensor) -> Tensor:
        hidden = self.attention_norm(hidden + self.dropout(self.attention(hidden, padding)))
        return self.norm(hidden + self.dropout(self.narrow(functional.gelu(self.widen(hidden)))))


class MidiBertPreTrainedModel(PreTrainedModel):
    """Gives the models below ``from_pretrained`` and ``save_pretrained``."""

    config: MidiBertConfig
    base_model_prefix = "midibert"
    main_input_name = "words"

    def _init_weights(self, module: nn.Module) -> None:
        # BERT's 0.02 at BERT's width.
        deviation = 0.02 * math.sqrt(768 / self.config.hidden_size)
        if isinstance(module, nn.Linear):
            initialization.normal_(module.weight, std=deviation)
            initialization.zeros_(module.bias)
        elif isinstance(module, nn.Embedding) and module.num_embeddings > 2:
            initialization.copy_(module.weight, _waves(*module.weight.shape))
        else:
            super()._init_weights(module)


def _waves(rows: int, columns: int) -> Tensor:
    """Sinusoids, so that near pitches, times and distances start out alike."""
    periods = torch.logspace(math.log2(3), math.log2(2 * rows), columns, base=2)
    phases = torch.arange(rows)[:, None] / periods + torch.arange(columns) / 4
    return 0.3 * torch.sin(2 * math.pi * phases) + 0.03 * torch.randn(rows, columns)


class MidiBert(MidiBertPreTrainedModel):
    """The encoder: windows of words in, a vector for each word out. PAD is not attended to."""

    def __init__(self, config: MidiBertConfig) -> None:
        super().__init__(config)
        sizes = FIELD_SIZES[config.fields]
        self.fields = nn.ModuleList(nn.Embedding(size, config.embedding_size) for size in sizes)
        self.join = nn.Linear(len(sizes) * config.embedding_size, config.hidden_size)
        self.token_types = nn.Embedding(2, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size, _NORM_EPSILON)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(BertLayer(config) for _ in range(config.num_hidden_layers))
        self.post_init()

    def forward(self, words: Tensor, output_hidden_states: bool | None = None) -> BaseModelOutput:
        """``hidden_states``, if asked for, are the first layer's input and each layer's output."""
        if words.shape[1] > (most := self.config.max_position_embeddings):
            raise LimitError(
                f"a window of {words.shape[1]:,} notes is past this MidiBERT's limit of {most:,} "
                "(max_position_embeddings); cut the piece into windows"
            )
        if output_hidden_states is None:
            output_hidden_states = self.config.output_hidden_states
        fields = [table(ids) for table, ids in zip(self.fields, words.unbind(-1), strict=True)]
        hidden = self.join(torch.cat(fields, -1) * math.sqrt(self.config.embedding_size))
        hidden = self.dropout(self.norm(hidden + self.token_types.weight[0]))
        padding = -1e4 * (words[:, None, None, :, 0] == _BAR_PAD)
        states: Any = (hidden,) if output_hidden_states else None
        for layer in self.layers:
            hidden = layer(hidden, padding)
            states = states and (*states, hidden)
        return BaseModelOutput(last_hidden_state=hidden, hidden_states=states)


class MidiBertForNotes(MidiBertPreTrainedModel):
    """The encoder with a head that gives each word a logit for each of `CLASSES`."""

    def __init__(self, config: MidiBertConfig) -> None:
        super().__init__(config)
        self.midibert = MidiBert(config)
        self.classifier = nn.Sequential(
            nn.Dropout(config.dropout),
            nn.Linear(config.hidden_size, config.classifier_size),
            nn.ReLU(),
            nn.Linear(config.classifier_size, len(CLASSES)),
        )
        self.post_init()

    def forward(
        self, words: Tensor, labels: Tensor | None = None, output_hidden_states: bool | None = None
    ) -> TokenClassifierOutput:
        """``labels`` has a class for each word, or is a mask of the motif notes.

        The loss leaves out PAD and `UNLABELLED`.
        """
        encoded = self.midibert(words, output_hidden_states)
        logits = self.classifier(encoded.last_hidden_state)
        loss: Any = None if labels is None else self._loss(logits, words, labels)
        return TokenClassifierOutput(loss=loss, logits=logits, hidden_states=encoded.hidden_states)

    def _loss(self, logits: Tensor, words: Tensor, labels: Tensor) -> Tensor:
        labels = torch.where(labels, MOTIF, OTHER) if labels.dtype == torch.bool else labels.long()
        real = (words[..., 0] != _BAR_PAD) & (labels != UNLABELLED)
        losses = functional.cross_entropy(logits[real].float(), labels[real], reduction="none")
        return (losses * torch.where(labels[real] == MOTIF, self.config.motif_weight, 1)).mean()
