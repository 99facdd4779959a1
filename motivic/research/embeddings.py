"""The vectors that the trained filters give notes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mnid.cnn.motif import Cnn, onsets_of
from mnid.line.ensemble import LineFilter
from mnid.midibert.tokens import cut, pad_word, tokenise
from mnid.network import NetworkFilter
from mnid.runtime import at_once, inference, place
from scoreio.arrays import Floats
from scoreio.errors import ParameterError
from scoreio.parts import split_into_parts
from scoreio.score import Score

_WORDS_AT_ONCE = 1024


def note_embeddings(note_filter: object, score: Score, name: str) -> Floats:
    """A row for each row of ``score``, with each network's columns in turn."""
    if isinstance(note_filter, LineFilter):
        return _of_lines(note_filter, score)
    if not isinstance(note_filter, NetworkFilter) or not (
        read := _READERS.get(note_filter.networks[0].model.kind())
    ):
        raise ParameterError(f"{name}: has no note embeddings; line, cnn and midibert models have")
    with inference(place(note_filter.networks, note_filter.device)):
        vectors = [read(network, score) for network in note_filter.networks]
        return torch.cat(vectors, 1).float().cpu().numpy()


def _of_lines(model: LineFilter, score: Score) -> Floats:
    """A unison has its upper part's vector. Parts that only double are not read, and have zeros."""
    parts = split_into_parts(score)
    written = model.read(parts.score).embedding
    first = np.searchsorted(parts.score.written.row, np.arange(len(parts.score)))
    vectors = np.zeros((len(score), written[0].size), np.float32)
    vectors[parts.is_kept] = written[first].reshape(len(first), -1)
    return vectors


def _of_cnn(network: Cnn, score: Score) -> Tensor:
    """What its head reads."""
    onsets, _, pixel = onsets_of(score)
    features = network.embed(network.tensor(onsets.channels))
    for block in network.blocks:
        features = block(features, onsets)
    return features[pixel]


def _of_midibert(network: Any, score: Score) -> Tensor:
    """The last hidden layer, over consecutive windows."""
    fields, size = network.model.fields, network.model.max_position_embeddings
    windows = network.tensor(cut(tokenise(score, fields), size, 0, pad_word(fields)))
    batches = windows.split(max(at_once(_WORDS_AT_ONCE, network.device) // size, 1))
    hidden = torch.cat([network.transformer.midibert(batch).last_hidden_state for batch in batches])
    return hidden.flatten(0, 1)[: len(score)]


_READERS: dict[str, Callable[[Any, Score], Tensor]] = {"cnn": _of_cnn, "midibert": _of_midibert}
