"""Reads a training config: versioned YAML whose ``procedure`` key says what the others mean."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import msgspec
import numpy as np
import yaml
from msgspec.structs import asdict, replace

from mnid.resources import SEED, seed_folder, shipped
from mnid.training.models import UserModel
from mnid.training.settings import FitSettings
from pipelines.description import is_plain, plain, source_digest
from pipelines.registry import network_class
from pipelines.settings import context_for, resolve_settings
from rpd.settings import check_number
from scoreio.errors import InputError, MotivicError, ParameterError

FORMAT_VERSION = 1

PROCEDURES = {
    "note-filter": "pipelines.training.note_filter:NoteFilterProcedure",
    "pre-training": "pipelines.training.pre_training:PreTrainingProcedure",
    "learned": "pipelines.training.line.procedure:LearnedProcedure",
    "themes": "pipelines.training.themes.procedure:ThemeProcedure",
}

# The keys of a user's model that Motivic reads. The others go to the class.
_TRAINING_KEYS = ("window", "motif_weight")
_KIND_ADVICE = "; give cnn, dense-cnn, meloid, midibert, or your own class as module:Class"


class Procedure(Protocol):
    """A msgspec Struct of a config's keys, other than ``version`` and ``procedure``."""

    @property
    def out(self) -> Path: ...

    def run(self, fold: int | None) -> object:
        """Do whatever is not yet done, for one fold or for all."""
        ...


Config = str | Path | Mapping[str, Any]


def load_procedure(config: Config, overrides: Mapping[str, object] | None = None) -> Procedure:
    """The procedure of a config file, a shipped config's name, or a dict of a config's keys.

    ``overrides`` maps keys such as "fit.epochs" to values, or to their YAML text.
    """
    if isinstance(config, Mapping):
        source, keys = "the config", {"version": FORMAT_VERSION} | _as_in_yaml(config)
    else:
        source = str(path := _find(config))
        try:
            keys = yaml.safe_load(path.read_bytes())
        except (OSError, yaml.YAMLError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(keys, dict) or keys.pop("version", None) != FORMAT_VERSION:
        raise InputError(f"{source}: a training config needs the line 'version: {FORMAT_VERSION}'")
    overrides = overrides or {}
    _drop_other_models_keys(keys, overrides.get("model.kind"))
    for key, value in overrides.items():
        _apply(key, value, keys)
    if (name := str(keys.pop("procedure", None))) not in PROCEDURES:
        raise InputError(f"{source}: 'procedure' must be one of {', '.join(PROCEDURES)}")
    if not find_spec("lightning"):
        raise MotivicError("training needs the extra: pip install '.[train]' in Motivic's folder")
    model = keys.get("model")
    if name == "note-filter" and isinstance(model, dict) and _users_network(model.get("kind")):
        keys["model"] = _users_model(model)
    try:
        # Not strict, because YAML reads 2e-5 as text.
        return msgspec.convert(
            keys, resolve_name(PROCEDURES[name]), strict=False, dec_hook=lambda kind, x: kind(x)
        )
    except msgspec.ValidationError as error:
        advice = _KIND_ADVICE if name == "note-filter" and "$.model.kind" in str(error) else ""
        raise InputError(f"{source}: {str(error).replace('$.', '')}{advice}") from error


def run_training(procedure: Procedure, fold: int | None, seeds: int | None) -> None:
    """Do whatever is not yet done: once, or into ``out/seedK`` for each of ``seeds``."""
    if seeds is None:
        procedure.run(fold)
        return
    check_number("seeds", seeds, 1, whole=True)
    if hasattr(procedure, "with_shared_steps_fixed"):
        procedure = procedure.with_shared_steps_fixed()
    for seed in range(seeds):
        _reseeded(procedure, seed).run(fold)


def _reseeded(procedure: Any, seed: int) -> Procedure:
    # An ensemble's members may take consecutive seeds, which two runs must not share.
    step = seed * (getattr(procedure, "members", None) or 1)
    changes: dict[str, Any] = {
        name: replace(value, seed=value.seed + step)
        for name, value in asdict(procedure).items()
        if isinstance(value, FitSettings)
    }
    if init := getattr(procedure, "init", None):
        changes["init"] = init.replace(SEED, str(seed))
    return replace(procedure, out=seed_folder(procedure.out, seed), **changes)


def _users_network(kind: object) -> str | None:
    """The ``module:Class`` that a model's ``kind`` stands for, if it is not one of Motivic's."""
    if isinstance(kind, type):
        return f"{kind.__module__}:{kind.__qualname__}"
    return kind if isinstance(kind, str) and ":" in kind else None


def _drop_other_models_keys(keys: dict[str, Any], kind: object) -> None:
    """A user's network takes over a config's procedure, but not the sizes of its model."""
    model, name = keys.get("model"), _users_network(kind)
    if name and isinstance(model, dict) and name != _users_network(model.get("kind")):
        keys["model"] = {key: model[key] for key in _TRAINING_KEYS if key in model}


def _users_model(section: dict[str, Any]) -> dict[str, Any]:
    """The keys of a `UserModel`. Defaults are spelt out, so that the weights outlive a change."""
    name = str(_users_network(section["kind"]))
    constructor = network_class(name)
    own = {key: section[key] for key in _TRAINING_KEYS if key in section}
    given = {str(key): value for key, value in section.items() if key not in ("kind", *own)}
    given |= context_for(constructor, **own)
    settings = resolve_settings(constructor, name, None, given, "model.")
    given_keys = {key.replace("-", "_") for key in given}
    kept = {k: x for k, x in settings.items() if k in given_keys or (x is not None and is_plain(x))}
    if unfit := [key for key, value in kept.items() if not _is_data(value)]:
        raise ParameterError(
            f"model.{unfit[0]}: a checkpoint can hold only numbers, text and lists"
        )
    # A network that names one of Motivic's keys and Motivic itself go by the same value.
    own |= {key: kept[key] for key in _TRAINING_KEYS if key in kept}
    code = source_digest(constructor)
    return {"kind": UserModel.kind(), "network": name, "settings": plain(kept), "code": code} | own


def _is_data(value: object) -> bool:
    return all(map(_is_data, value.values())) if isinstance(value, dict) else is_plain(value)


def _as_in_yaml(value: Any) -> Any:
    """A copy with text for paths, and Python's numbers and lists for NumPy's."""
    if isinstance(value, Mapping):
        return {key: _as_in_yaml(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_in_yaml, value))
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return str(value) if isinstance(value, Path) else value


def _find(config: str | Path) -> Path:
    if Path(config).is_file():
        return Path(config)
    if (path := shipped("configs") / f"{str(config).removesuffix('.yaml')}.yaml").is_file():
        return path
    names = sorted(
        path.stem
        for path in shipped("configs").glob("*.yaml")
        if b"\nprocedure:" in path.read_bytes()
    )
    raise InputError(f"{config}: no such file, nor a shipped config ({', '.join(names)})")


def _apply(key: str, value: object, keys: dict[str, Any]) -> None:
    *sections, last = key.split(".")
    for section in sections:
        if keys.get(section) is None:
            keys[section] = {}
        keys = keys[section]
        if not isinstance(keys, dict):
            raise ParameterError(f"--set {key}: '{section}' has no keys of its own")
    if not isinstance(value, str):
        keys[last] = _as_in_yaml(value)
        return
    try:
        parsed = yaml.safe_load(value)
    except yaml.YAMLError:
        parsed = value
    # Other values stay text until their key's type is known, so that a folder may be called 2027.
    is_structure = isinstance(parsed, list | dict) and not any(x in value for x in ("{fold}", SEED))
    keys[last] = parsed if is_structure or parsed is None else value
