"""Writes bert4.safetensors: a tiny MidiBERT on the BERT of transformers 4, and its output.

Run it in an environment with transformers 4.57.1. It does not use Motivic.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn
from transformers import BertConfig, BertModel

SIZES = 4, 18, 88, 66


class Original(nn.Module):
    def __init__(self, width, **sizes):
        super().__init__()
        config = BertConfig(
            position_embedding_type="relative_key_query", attn_implementation="eager", **sizes
        )
        self.word_emb = nn.ModuleList(nn.ModuleDict({"lut": nn.Embedding(n, width)}) for n in SIZES)
        self.in_linear = nn.Linear(4 * width, config.hidden_size)
        self.bert = BertModel(config)

    def forward(self, words):
        fields = [field.lut(words[..., i]) for i, field in enumerate(self.word_emb)]
        joined = self.in_linear(torch.cat(fields, -1) * fields[0].shape[-1] ** 0.5)
        return self.bert(inputs_embeds=joined, attention_mask=words[..., 0] != 2).last_hidden_state


def padded_words(length):
    words = torch.stack([torch.randint(size - 2, (2, length)) for size in SIZES], -1)
    words[0, :3] = words[1, -5:] = torch.tensor(SIZES) - 2
    return words


if __name__ == "__main__":
    torch.manual_seed(0)
    model = Original(
        4,
        vocab_size=2,
        hidden_size=12,
        num_hidden_layers=2,
        num_attention_heads=3,
        intermediate_size=20,
        max_position_embeddings=16,
    ).eval()
    for parameter in model.parameters():
        nn.init.normal_(parameter, std=0.5)
    words = padded_words(16)
    outputs = {"words": words, "output": model(words), "short_output": model(words[:, :9])}
    save_file(model.state_dict() | outputs, Path(__file__).with_name("bert4.safetensors"))
