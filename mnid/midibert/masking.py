"""Pre-training: the encoder learns to restore words that were hidden or replaced."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mnid.midibert.model import MidiBert, MidiBertConfig
from mnid.midibert.tokens import FIELD_SIZES, cut, pad_word, tokenise, transposed
from mnid.training.models import MidiBertModel
from scoreio.arrays import Ints
from scoreio.score import Score

HIDDEN_SHARE, REPLACED_SHARE = 0.8, 0.1


class MaskedMidiBert(nn.Module):
    """The encoder, with a linear head for each field, asked for ``drawn_share`` of the words."""

    def __init__(self, model: MidiBertModel, drawn_share: float) -> None:
        super().__init__()
        self.model, self.sizes = model, FIELD_SIZES[model.fields]
        self.drawn = max(round(drawn_share * model.max_position_embeddings), 1)
        self.encoder = MidiBert(MidiBertConfig(**model.sizes()))
        self.heads = nn.Linear(model.hidden_size, sum(self.sizes))

    def examples(self, score: Score) -> list[Ints]:
        """The windows of one piece."""
        model, filler = self.model, pad_word(self.model.fields)
        return [
            window
            for scale in model.bar_scales
            for window in cut(
                tokenise(score, model.fields, scale), model.max_position_embeddings, 0, filler
            )
        ]

    def collate(self, examples: list[Ints], generator: np.random.Generator) -> list[Tensor]:
        """The damaged windows, the places drawn in each, and the true words there."""
        words = transposed(np.stack(examples), self.model.transposition, generator)
        window = np.arange(len(words))[:, None]
        places = generator.random(words.shape[:2]).argsort()[:, : self.drawn]
        answers = words[window, places]
        hidden, replaced = round(HIDDEN_SHARE * self.drawn), round(REPLACED_SHARE * self.drawn)
        words[window, places[:, :hidden]] = pad_word(self.model.fields) + 1
        # Random words are real ones, since PAD would hide its place from attention.
        words[window, places[:, hidden : hidden + replaced]] = generator.integers(
            pad_word(self.model.fields), size=(len(words), replaced, len(self.sizes))
        )
        return [torch.from_numpy(array) for array in (words, places, answers)]

    def loss(self, batch: list[Tensor]) -> Tensor:
        """The fields' cross-entropies, weighted by the sizes of their vocabularies."""
        words, places, answers = batch
        hidden = (
            self.encoder(words).last_hidden_state.take_along_dim(places[..., None], 1).flatten(0, 1)
        )
        logits = self.heads(hidden).float().split(self.sizes, 1)
        losses = torch.stack(list(map(functional.cross_entropy, logits, answers.flatten(0, 1).T)))
        # Autocast would round a matrix product to bf16.
        return (losses * losses.new_tensor(self.sizes)).sum() / sum(self.sizes)
