"""Reads what ``save_pretrained`` wrote: JSON and safetensors, so no code in it can run."""

import hashlib
from pathlib import Path

import msgspec
import safetensors.torch

from mnid.training.models import ENCODER, MidiBertModel
from mnid.training.settings import Share
from scoreio.errors import InputError
from scoreio.networks.checkpoint import Checkpoint, Header, file_sha256

CONFIG_FILE, WEIGHTS_FILE = "config.json", "model.safetensors"


class _SavedConfig(msgspec.Struct):
    model_type: str
    threshold: Share = 0.5
    seen: dict[str, str] | None = None


def is_pretrained(path: Path) -> bool:
    """Whether this is such a folder, and not one of folds; or the weights in one."""
    folder = _folder(path)
    has_folds = folder == path and any(x.name != WEIGHTS_FILE for x in path.glob("*.safetensors"))
    return (folder / CONFIG_FILE).is_file() and not has_folds


def read_pretrained(path: Path, kind: str | None = None) -> Checkpoint:
    """A `MidiBertForNotes`, or a `MidiBert` encoder."""
    config, weights = _folder(path) / CONFIG_FILE, _folder(path) / WEIGHTS_FILE
    try:
        keys = msgspec.json.decode(text := config.read_bytes())
        saved = msgspec.convert(keys, _SavedConfig)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{config}: not the config of a saved model ({error})") from error
    if saved.model_type != MidiBertModel.kind():
        raise InputError(f"{config}: describes a {saved.model_type} model, and not a MidiBERT")
    if not weights.is_file():
        raise InputError(f"{config.parent}: has no {WEIGHTS_FILE}; other formats are not opened")
    try:
        tensors = safetensors.torch.load_file(weights)
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"{weights}: damaged, or not a safetensors file ({error})") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{weights}: some weights are not finite; its training diverged")
    has_head = any(name.startswith("classifier.") for name in tensors)
    found, prefix = (MidiBertModel.kind(), "transformer.") if has_head else (ENCODER, "")
    sizes = {name: keys[name] for name in MidiBertModel.__struct_fields__ if name in keys}
    checkpoint = Checkpoint(
        weights,
        Header(found, sizes, saved.threshold, saved.seen or {}),
        {prefix + name: tensor.float().numpy() for name, tensor in tensors.items()},
        hashlib.sha256(text + file_sha256(weights).encode()).hexdigest(),
    )
    checkpoint.require(kind)
    return checkpoint


def _folder(path: Path) -> Path:
    return path.parent if path.name == WEIGHTS_FILE else path
