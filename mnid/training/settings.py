"""How a network is optimised, and on what hardware."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of every section of a config, so that a misspelt key is refused."""


class Hardware(Settings, frozen=True):
    """Lightning's options of the same names. Several devices or nodes train with DDP."""

    accelerator: Literal["cpu", "cuda", "mps"] = "cpu"
    devices: Count = 1
    nodes: Count = 1
    precision: Literal["32-true", "bf16-mixed"] = "32-true"

    @property
    def processes(self) -> int:
        """One for each device of each node."""
        return self.devices * self.nodes


class FitSettings(Settings, frozen=True):
    """One run of AdamW.

    ``batch_size`` counts the examples of all devices together. The one-cycle schedule rises for a
    tenth of the run and then falls to 0. ``keep`` says which epoch's weights are returned, and
    ``patience`` how many epochs may pass without a better validation score.
    """

    epochs: Count = 10
    batch_size: Count = 8
    learning_rate: Positive = 1e-3
    weight_decay: Annotated[float, Meta(ge=0)] = 0.01
    epsilon: Positive = 1e-8
    schedule: Literal["one-cycle", "constant"] = "one-cycle"
    clip_norm: Positive | None = None
    keep: Literal["best", "last"] = "best"
    patience: Count | None = None
    seed: Annotated[int, Meta(ge=0)] = 0
