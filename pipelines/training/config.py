"""Reads a training config: versioned YAML whose ``procedure`` key says what the others mean."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import msgspec
import yaml

from mnid.resources import shipped
from scoreio.errors import InputError, MotivicError, ParameterError

FORMAT_VERSION = 1

PROCEDURES = {
    "note-filter": "pipelines.training.note_filter:NoteFilterProcedure",
    "pre-training": "pipelines.training.pre_training:PreTrainingProcedure",
    "learned": "pipelines.training.line.procedure:LearnedProcedure",
    "themes": "pipelines.training.themes.procedure:ThemeProcedure",
}


class Procedure(Protocol):
    """A msgspec Struct of a config's keys, other than ``version`` and ``procedure``."""

    def run(self, fold: int | None) -> object:
        """Do whatever is not yet done, for one fold or for all."""
        ...


def load_procedure(config: str | Path, overrides: Mapping[str, object] | None = None) -> Procedure:
    """The procedure of a config file or a shipped config's name.

    ``overrides`` maps keys such as "fit.epochs" to values, or to their YAML text.
    """
    path = _find(config)
    try:
        keys = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(keys, dict) or keys.pop("version", None) != FORMAT_VERSION:
        raise InputError(f"{path}: a training config needs the line 'version: {FORMAT_VERSION}'")
    for key, value in (overrides or {}).items():
        _apply(key, value, keys)
    if (name := str(keys.pop("procedure", None))) not in PROCEDURES:
        raise InputError(f"{path}: 'procedure' must be one of {', '.join(PROCEDURES)}")
    if not find_spec("lightning"):
        raise MotivicError("training needs the extra: pip install '.[train]' in Motivic's folder")
    try:
        # Not strict, because YAML reads 2e-5 as text.
        return msgspec.convert(
            keys, resolve_name(PROCEDURES[name]), strict=False, dec_hook=lambda kind, x: kind(x)
        )
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {str(error).replace('$.', '')}") from error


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
        keys[last] = value
        return
    try:
        parsed = yaml.safe_load(value)
    except yaml.YAMLError:
        parsed = value
    # Other values stay text until their key's type is known, so that a folder may be called 2027.
    is_structure = isinstance(parsed, list | dict) and "{fold}" not in value
    keys[last] = parsed if is_structure or parsed is None else value
