"""Torch networks in checkpoints, the files behind a name, and the filters that they hold."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
from torch import nn

from mnid import FILTER_KINDS, TRAINED_FILTERS, import_cleanly
from mnid.midibert.official import read_official
from mnid.midibert.pretrained import is_pretrained, read_pretrained
from mnid.network import arrays_of
from mnid.protocol import NoteFilter
from mnid.resources import fold_path, paths_by_fold, shipped
from mnid.training.models import ENCODER, UserModel
from scoreio.errors import InputError
from scoreio.networks.checkpoint import (
    Checkpoint,
    Header,
    file_sha256,
    read_checkpoint,
    write_checkpoint,
)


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
    # A user's network may hold values, such as running variances, that float16 cannot.
    precision = np.float32 if kind == UserModel.kind() else np.float16
    write_checkpoint(path, header, arrays_of(network), precision)


def load_checkpoint(path: Path, kind: str | None = None) -> Checkpoint:
    """`read_checkpoint`, a MidiBERT from ``save_pretrained``, or a ``.ckpt`` of its authors.

    The last does not say what it saw.
    """
    if is_pretrained(path):
        return read_pretrained(path, kind)
    if path.suffix != ".ckpt" or not path.is_file():
        return read_checkpoint(path, kind)
    found, sizes, tensors = read_official(path)
    arrays = {name: tensor.float().numpy() for name, tensor in tensors.items()}
    checkpoint = Checkpoint(path, Header(found, dict(sizes)), arrays, file_sha256(path))
    checkpoint.require(kind)
    return checkpoint


def checkpoint_paths(name_or_path: str | Path, fold: int | None) -> list[Path]:
    """The files behind a shipped name, a checkpoint, a folder of them, or a path with {fold}.

    Without ``fold``, a folder gives its model of all pieces, or else every fold's.
    """
    if "{fold}" in str(name_or_path):
        named = paths_by_fold(str(name_or_path), fold).items()
        return [fold_path(path, each) if _has_folds(path) else path for each, path in named]
    if name_or_path == ENCODER:
        return [shipped("checkpoints") / "midibert" / "encoder.safetensors"]
    path = Path(name_or_path)
    if name_or_path in TRAINED_FILTERS:
        path = shipped("checkpoints") / path
    if not _has_folds(path):
        return [path]
    if fold is not None or fold_path(path, None).exists():
        return [fold_path(path, fold)]
    if not (paths := sorted(path.glob("fold*.safetensors"))):
        raise InputError(f"{path}: there are no checkpoints (foldK.safetensors) here")
    return paths


def _has_folds(path: Path) -> bool:
    return path.is_dir() and not is_pretrained(path)


def load_filter(
    name_or_path: str | Path, fold: int | None = None, device: str = "cpu"
) -> NoteFilter:
    """A trained filter, from anything that `checkpoint_paths` takes.

    Without ``fold``, the folds of a shipped model or of a folder are averaged.
    """
    first, *others = checkpoint_paths(name_or_path, fold)
    checkpoint = load_checkpoint(first)
    if (kind := checkpoint.header.kind) == UserModel.kind():
        name = checkpoint.hyperparameters(UserModel).network
        raise InputError(
            f"{first}: holds weights for {name}, and opening weights never imports code; "
            f"if you trust that class, name it: --mnid {name}@{name_or_path}"
        )
    if kind not in FILTER_KINDS:
        raise InputError(f"{first}: holds a {kind} model, which is not a note filter")
    maker = import_cleanly(FILTER_KINDS[kind])
    return maker.from_checkpoints([checkpoint, *(load_checkpoint(x, kind) for x in others)], device)
