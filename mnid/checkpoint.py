"""Checkpoints: float16 safetensors with a versioned header. Opening one never runs code."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import msgspec
import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from mnid.environment import environment_kept
from mnid.folds import paths_by_fold
from mnid.isolation import Network
from mnid.midibert.official import read_official
from mnid.models import ENCODER
from mnid.protocol import NoteFilter, Provenance
from mnid.resources import shipped
from scoreio.errors import InputError, ParameterError
from scoreio.files import write_whole

FORMAT_VERSION = 1

# A model trained on the pieces of every fold, which takes the place of their average.
ALL_PIECES_FILE = "all.safetensors"

# Each class offers `from_checkpoints(paths, device)` and `shipped(fold, device)`.
FILTERS = {
    "cnn": "mnid.cnn:CnnFilter",
    "line": "mnid.line.filter:LineFilter",
    "meloid": "mnid.meloid:MeloIdFilter",
    "midibert": "mnid.midibert.filter:MidiBertFilter",
}
SHIPPED = {name: name for name in FILTERS} | {ENCODER: "midibert/encoder.safetensors"}

Shape = TypeVar("Shape")


class Header(msgspec.Struct, frozen=True):
    """What a checkpoint says about its weights. ``seen`` is as in `Provenance`."""

    kind: str
    hyperparameters: dict[str, Any]
    threshold: float
    seen: dict[str, str]
    tensors_sha256: str
    version: int = FORMAT_VERSION


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """An opened checkpoint file."""

    path: Path
    header: Header
    tensors: dict[str, Tensor]
    sha256: str

    def hyperparameters(self, shape: type[Shape]) -> Shape:
        """The hyperparameters, as an instance of the Struct or dataclass ``shape``."""
        try:
            return msgspec.convert(self.header.hyperparameters, shape)
        except msgspec.ValidationError as error:
            raise InputError(f"{self.path}: wrong hyperparameters: {error}") from error

    def restore(self, network: Network) -> Network:
        """Put the weights into ``network``, and return it in evaluation mode."""
        load_weights(network, self.tensors, self.path)
        return network.eval()


def load_weights(network: nn.Module, tensors: Mapping[str, Tensor], source: Path) -> None:
    """Like ``load_state_dict``, but a mismatch is reported in one line."""
    wanted = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    found = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
    for name in sorted(wanted | found):
        if wanted.get(name) != found.get(name):
            raise InputError(
                f"{source}: the weights do not fit the model: {name} is "
                f"{found.get(name, 'absent')} in the file and {wanted.get(name, 'absent')} "
                "in the model"
            )
    network.load_state_dict(tensors)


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
    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ParameterError(f"{path}: training diverged; lower the learning rate")
    settings = msgspec.to_builtins(hyperparameters)
    header = Header(kind, settings, float(threshold), dict(seen), _digest(tensors))
    metadata = {"motivic": msgspec.json.encode(header).decode()}
    write_whole(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path, kind: str | None = None) -> Checkpoint:
    """Open and check a checkpoint, which must hold a model of ``kind`` if that is given.

    A ``.ckpt`` file is taken for one of MidiBERT's authors, which does not say what it has seen.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint")
    if path.suffix == ".ckpt":
        found, sizes, tensors = read_official(path)
        header = Header(found, dict(sizes), 0.5, {}, "")
    else:
        header, tensors = _read_safetensors(path)
    if kind not in (None, header.kind):
        raise InputError(f"{path}: holds a {header.kind} model, where a {kind} model is needed")
    with path.open("rb") as file:
        return Checkpoint(path, header, tensors, hashlib.file_digest(file, "sha256").hexdigest())


def _read_safetensors(path: Path) -> tuple[Header, dict[str, Tensor]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get("motivic")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if text is None:
            raise InputError(f"{path}: these weights were not written by Motivic")
        if (version := msgspec.json.decode(text, type=dict).get("version")) != FORMAT_VERSION:
            raise InputError(f"{path}: checkpoint format {version} needs a newer Motivic")
        header = msgspec.json.decode(text, type=Header)
    except (OSError, safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: damaged, or not a safetensors checkpoint ({error})") from error
    if header.tensors_sha256 != _digest(tensors):
        raise InputError(f"{path}: damaged: the weights do not match their checksum")
    return header, tensors


def _digest(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def joint_provenance(checkpoints: Iterable[Checkpoint]) -> Provenance:
    """The provenance of a model that uses all of these checkpoints."""
    seen: dict[str, str] = {}
    weights = {}
    for checkpoint in checkpoints:
        seen |= checkpoint.header.seen
        weights[f"{checkpoint.path.parent.name}/{checkpoint.path.name}"] = checkpoint.sha256
    return Provenance(seen, weights)


def fold_path(folder: Path, fold: int) -> Path:
    """Where a folder of checkpoints keeps the given fold."""
    return folder / f"fold{fold}.safetensors"


def fold_paths(folder: Path, fold: int | None) -> list[Path]:
    """One fold's checkpoint in ``folder``; or else `ALL_PIECES_FILE`, or every fold's."""
    if fold is not None:
        return [fold_path(folder, fold)]
    if (folder / ALL_PIECES_FILE).exists():
        return [folder / ALL_PIECES_FILE]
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
    if name_or_path in FILTERS:
        return _filter_class(str(name_or_path)).shipped(fold, device)
    paths = checkpoint_paths(name_or_path, fold)
    kind = load_checkpoint(paths[0]).header.kind
    if kind not in FILTERS:
        raise InputError(f"{paths[0]}: holds a {kind} model, which is not a note filter")
    return _filter_class(kind).from_checkpoints(paths, device)


@environment_kept()
def _filter_class(kind: str) -> Any:
    return resolve_name(FILTERS[kind])
