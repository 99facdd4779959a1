"""The ``model`` section of a config: each kind of note classifier, and its hyperparameters."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from msgspec import Meta
from msgspec.structs import asdict, replace

from mnid.training.settings import Count, Positive, Settings, Share

# The kind of a pre-trained MidiBERT, which has no head and so is no note filter.
ENCODER = "midibert-encoder"


class Model(Settings, frozen=True, tag_field="kind"):
    """Enough to build a network, and to make its training examples."""

    @classmethod
    def kind(cls) -> str:
        """The name of this kind in configs and checkpoints."""
        return str(cls.__struct_config__.tag)

    def suited_to(self, hyperparameters: Mapping[str, Any]) -> Self:
        """This model, with whatever only the weights that it starts from can decide."""
        return self


class MeloIdModel(Model, frozen=True, tag="meloid"):
    """Simonetta's melody CNN. In ``moved_share`` of the windows, the melody changes octave."""

    kernels: Count = 21
    moved_share: Share = 0


class CnnModel(Model, frozen=True, tag="cnn"):
    """The motif-note CNN, with a block for each of ``column_widths`` (in demisemiquavers).

    Each training window is stretched in time by one of ``stretches``.
    """

    kernels: Count = 16
    column_widths: Annotated[tuple[Count, ...], Meta(min_length=1)] = (1, 2, 4)
    features: Count = 48
    dropout: Share = 0.1
    motif_weight: Positive = 2
    stretches: Annotated[tuple[Positive, ...], Meta(min_length=1)] = (0.5, 1, 1, 2)


class DenseCnnModel(Model, frozen=True, tag="dense-cnn"):
    """The paper's motif-note CNN. A training window is stretched by one of ``stretches``."""

    kernels: Count = 16
    window_notes: Count = 48
    motif_weight: Positive = 2
    stretches: Annotated[tuple[Positive, ...], Meta(min_length=1)] = (0.5, 1, 1, 2)


class MidiBertModel(Model, frozen=True, tag="midibert"):
    """MidiBERT; the defaults are the paper's. The sizes are those of `MidiBertConfig`.

    In training, each piece is read once for each of ``bar_scales``, each window is transposed by at
    most ``transposition`` semitones, and with ``octave_copies`` a piece may be read again with its
    other notes in another octave.
    """

    fields: Literal[4, 6] = 4
    embedding_size: Count = 256
    hidden_size: Count = 768
    num_hidden_layers: Count = 12
    num_attention_heads: Count = 12
    intermediate_size: Count = 3072
    classifier_size: Count = 256
    max_position_embeddings: Count = 512
    dropout: Share = 0.1
    attention_dropout: Share = 0.1

    motif_weight: Positive = 2
    bar_scales: Annotated[tuple[Positive, ...], Meta(min_length=1)] = (1,)
    transposition: Annotated[int, Meta(ge=0, le=24)] = 0
    octave_copies: bool = True

    def __post_init__(self) -> None:
        if self.hidden_size % self.num_attention_heads:
            raise ValueError("hidden_size must be a multiple of num_attention_heads")

    def sizes(self) -> dict[str, Any]:
        """The arguments of `MidiBertConfig`."""
        training = ("motif_weight", "bar_scales", "transposition", "octave_copies")
        return {name: value for name, value in asdict(self).items() if name not in training}

    def suited_to(self, hyperparameters: Mapping[str, Any]) -> Self:
        return replace(self, fields=hyperparameters.get("fields", self.fields))


class UserModel(Model, frozen=True, tag="user"):
    """A user's torch module, which reads ``window`` notes at a time.

    ``network`` is its ``module:Class``, ``settings`` its arguments, and ``code`` its source's hash.
    """

    network: str
    settings: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    code: str = ""
    window: Count = 256
    motif_weight: Positive = 2


AnyModel = MeloIdModel | CnnModel | DenseCnnModel | MidiBertModel | UserModel
