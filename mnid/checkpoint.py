"""Torch networks in checkpoints, the files behind a name, and the filters that they hold."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import nn

from mnid import TRAINED_FILTERS, import_cleanly
from mnid.folds import paths_by_fold
from mnid.midibert.official import read_official
from mnid.models import ENCODER
from mnid.protocol import NoteFilter, Provenance
from mnid.resources import shipped
from scoreio.errors import InputError
from scoreio.networks.checkpoint import (
    Checkpoint,
    Header,
    file_sha256,
    read_checkpoint,
    write_checkpoint,
)

# A model trained on the pieces of every fold, which takes the place of their average.
ALL_PIECES_FILE = "all.safetensors"

SHIPPED = {name: name for name in TRAINED_FILTERS} | {ENCODER: "midibert/encoder.safetensors"}


def arrays_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, arrays: Mapping[str, np.ndarray], source: Path) -> None:
    """Like ``load_state_dict``, but a mismatch is reported in one line."""
    wanted = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    found = {name: array.shape for name, array in arrays.items()}
    for name in sorted(wanted | found):
        if wanted.get(name) != found.get(name):
            raise InputError(
                f"{source}: the weights do not fit the model: {name} is "
                f"{found.get(name, 'absent')} in the file and {wanted.get(name, 'absent')} "
                "in the model"
            )
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})


def save_checkpoint(
    path: Path,
    network: nn.Module,
    kind: str,
    hyperparameters: object,
    *,
    threshold: float = 0.5,
    seen: Mapping[str, str],
) -> None:
    """Write the network's weights. ``hyperparameters`` is a Struct, a dataclass or a dict."""
    header = Header(kind, msgspec.to_builtins(hyperparameters), float(threshold), dict(seen))
    write_checkpoint(path, header, arrays_of(network))


def load_checkpoint(path: Path, kind: str | None = None) -> Checkpoint:
    """`read_checkpoint`, or a ``.ckpt`` of MidiBERT's authors, which does not say what it saw."""
    if path.suffix != ".ckpt" or not path.is_file():
        return read_checkpoint(path, kind)
    found, sizes, tensors = read_official(path)
    arrays = {name: tensor.float().numpy() for name, tensor in tensors.items()}
    checkpoint = Checkpoint(path, Header(found, dict(sizes)), arrays, file_sha256(path))
    checkpoint.require(kind)
    return checkpoint


def joint_provenance(checkpoints: Iterable[Checkpoint]) -> Provenance:
    """The provenance of a model that uses all of these checkpoints."""
    seen: dict[str, str] = {}
    weights = {}
    for checkpoint in checkpoints:
        seen |= checkpoint.header.seen
        weights[f"{checkpoint.path.parent.name}/{checkpoint.path.name}"] = checkpoint.sha256
    return Provenance(seen, weights)


def fold_path(folder: Path, fold: int | None) -> Path:
    """Where a folder of checkpoints keeps the given fold, or the model of every piece."""
    return folder / (ALL_PIECES_FILE if fold is None else f"fold{fold}.safetensors")


def fold_paths(folder: Path, fold: int | None) -> list[Path]:
    """One fold's checkpoint in ``folder``; or else `ALL_PIECES_FILE`, or every fold's."""
    if fold is not None or fold_path(folder, None).exists():
        return [fold_path(folder, fold)]
    if not (paths := sorted(folder.glob("fold*.safetensors"))):
        raise InputError(f"{folder}: there are no checkpoints (foldK.safetensors) here")
    return paths


def checkpoint_paths(name_or_path: str | Path, fold: int | None) -> list[Path]:
    """The files behind a shipped name, a checkpoint, a folder of them, or a path with {fold}."""
    text = str(name_or_path)
    if "{fold}" in text:
        named = paths_by_fold(text, fold).items()
        return [fold_path(path, each) if path.is_dir() else path for each, path in named]
    if name_or_path in SHIPPED:
        text = str(shipped("checkpoints") / SHIPPED[text])
    return fold_paths(Path(text), fold) if Path(text).is_dir() else [Path(text)]


def load_filter(
    name_or_path: str | Path, fold: int | None = None, device: str = "cpu"
) -> NoteFilter:
    """A trained filter, from anything that `checkpoint_paths` takes.

    Without ``fold``, the folds of a shipped model or of a folder are averaged.
    """
    first, *others = checkpoint_paths(name_or_path, fold)
    checkpoint = load_checkpoint(first)
    if (kind := checkpoint.header.kind) not in TRAINED_FILTERS:
        raise InputError(f"{first}: holds a {kind} model, which is not a note filter")
    maker = import_cleanly(TRAINED_FILTERS[kind])
    return maker.from_checkpoints([checkpoint, *(load_checkpoint(x, kind) for x in others)], device)
