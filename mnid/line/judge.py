"""The small networks that answer the learned method's questions from tables of features."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Judge(nn.Module):
    """One hidden layer over standardised features. Its outputs are logits."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int, width: int, answers: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.hidden, self.output = nn.Linear(features, width), nn.Linear(width, answers)

    def standardise_to(self, features: Tensor) -> None:
        """Take the scale of each feature from the training rows."""
        self.mean, self.spread = features.mean(dim=0), features.std(dim=0, correction=0) + 0.01

    def forward(self, features: Tensor) -> Tensor:
        # Scaling the weights costs less than scaling thousands of rows.
        weight = self.hidden.weight / self.spread
        hidden = functional.linear(features, weight, self.hidden.bias - weight @ self.mean)
        return self.output(hidden.relu())

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        features, answers = batch
        return functional.binary_cross_entropy_with_logits(self(features).float(), answers)
