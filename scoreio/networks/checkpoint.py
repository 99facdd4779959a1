"""The one format for weights: safetensors with a versioned header. Opening it never runs code."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors.numpy

from scoreio.errors import InputError, ParameterError
from scoreio.files import write_whole
from scoreio.networks.scorer import Scorer

FORMAT_VERSION = 2

Shape = TypeVar("Shape")


class Header(msgspec.Struct, frozen=True):
    """What a checkpoint says about its weights.

    ``seen`` maps the `Score.fingerprint` of each piece that they or their teachers trained or
    validated on to its name. ``inputs`` names the columns of each table that the networks read.
    """

    kind: str
    hyperparameters: dict[str, Any] = {}
    threshold: float = 0.5
    seen: dict[str, str] = {}
    inputs: dict[str, list[str]] = {}
    version: int = FORMAT_VERSION


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """An opened checkpoint file."""

    path: Path
    header: Header
    arrays: dict[str, np.ndarray]
    sha256: str

    def hyperparameters(self, shape: type[Shape]) -> Shape:
        """The hyperparameters, as an instance of the Struct or dataclass ``shape``."""
        try:
            return msgspec.convert(self.header.hyperparameters, shape)
        except msgspec.ValidationError as error:
            raise InputError(f"{self.path}: wrong hyperparameters: {error}") from error

    def part(self, prefix: str) -> dict[str, np.ndarray]:
        """As float32, the arrays whose names start with ``prefix``, under the rest of the name."""
        return {
            name.removeprefix(prefix): array.astype(np.float32)
            for name, array in self.arrays.items()
            if name.startswith(prefix)
        }

    def scorer(self, name: str, member: str = "") -> Scorer:
        """The scorer whose arrays start with ``member`` and its ``name``."""
        if not (weights := self.part(f"{member}{name}.")) or name not in self.header.inputs:
            raise InputError(f"{self.path}: the weights lack the scorer {member}{name}")
        return Scorer(self.header.inputs[name], weights)

    def require(self, kind: str | None) -> None:
        """Refuse a model of another kind."""
        if kind not in (None, found := self.header.kind):
            raise InputError(f"{self.path}: holds a {found} model, where a {kind} model is needed")


def write_checkpoint(
    path: Path, header: Header, arrays: Mapping[str, np.ndarray], precision: type = np.float16
) -> None:
    """Write the arrays, with their floats at ``precision``."""
    with np.errstate(over="ignore"):
        stored = {
            name: np.asarray(array, precision if array.dtype.kind == "f" else None, order="C")
            for name, array in arrays.items()
        }
    # An attention mask holds minus infinity.
    if not all((np.isfinite(x) | (arrays[name] == -np.inf)).all() for name, x in stored.items()):
        raise ParameterError(f"{path}: training diverged; lower the learning rate")
    fields = msgspec.to_builtins(header)
    text = msgspec.json.encode(fields | {"sha256": _digest(stored, fields)}).decode()
    write_whole(path, safetensors.numpy.save(stored, {"motivic": text}))


def read_checkpoint(path: Path, kind: str | None = None) -> Checkpoint:
    """Open and check a checkpoint, which must hold a model of ``kind`` if that is given."""
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            if (text := (file.metadata() or {}).get("motivic")) is None:
                raise InputError(f"{path}: these weights were not written by Motivic")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        fields = msgspec.json.decode(text, type=dict)
        if (version := fields.get("version")) not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{path}: checkpoint format {version} needs a newer Motivic")
        header = msgspec.convert(fields, Header)
    except (OSError, TypeError, safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: damaged, or not a safetensors checkpoint ({error})") from error
    # Version 1's checksum leaves out the header.
    checksum = fields.pop("sha256" if header.version > 1 else "tensors_sha256", None)
    if checksum != _digest(arrays, fields if header.version > 1 else None):
        raise InputError(f"{path}: damaged: the weights do not match their checksum")
    checkpoint = Checkpoint(path, header, arrays, file_sha256(path))
    checkpoint.require(kind)
    return checkpoint


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(arrays: Mapping[str, np.ndarray], fields: dict[str, Any] | None) -> str:
    digest = hashlib.sha256(msgspec.json.encode(fields, order="sorted") if fields else b"")
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
