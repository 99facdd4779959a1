"""Checks the settings of a method, filter or network against its constructor's annotations."""

import inspect
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np

from scoreio.errors import ParameterError

# These have options of their own, and go to any constructor that asks for them.
CONTEXT = ("fold", "device", "top")


def choose_preset(method: type, name: str, preset: str | None) -> str | None:
    """``preset`` if the method has it; by default its first."""
    presets = getattr(method, "PRESETS", {})
    if preset is None:
        return next(iter(presets), None)
    if preset not in presets:
        choice = f"choose from {', '.join(presets)}" if presets else "it has none"
        raise ParameterError(f"{name} has no preset {preset!r}; {choice}")
    return preset


def resolve_settings(
    method: type, name: str, preset: str | None, given: Mapping[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """Every setting: the defaults, then the preset, then ``given``, whose values may be text.

    ``prefix`` is what the user writes before a key.
    """
    parameters = {
        key: parameter
        for key, parameter in inspect.signature(method).parameters.items()
        if key not in CONTEXT
        and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
    settings = {key: p.default for key, p in parameters.items() if p.default is not p.empty}
    if preset is not None:
        settings |= method.PRESETS[preset]  # type: ignore[attr-defined]
    hints = _annotations(method, name) if given else {}
    for spelling, value in given.items():
        if (key := spelling.replace("-", "_")) not in parameters:
            raise ParameterError(f"{name} has no setting {spelling!r}; {_advice(key, parameters)}")
        kind = hints.get(key) or _kind_like(settings.get(key))
        try:
            settings[key] = _convert(value, kind)
        except msgspec.ValidationError as error:
            raise ParameterError(f"{name}: {key}={value}: {error}{_choices(kind)}") from error
    if missing := [key for key in parameters if key not in settings]:
        key = missing[0]
        raise ParameterError(f"{name} needs a value for {key}: --set {prefix}{key}=VALUE")
    return settings


def context_for(constructor: type, **context: Any) -> dict[str, Any]:
    """Those of the `CONTEXT` values that the constructor asks for."""
    parameters = inspect.signature(constructor).parameters
    return {key: value for key, value in context.items() if key in parameters}


def _annotations(method: type, name: str) -> dict[str, Any]:
    try:
        return get_type_hints(method.__init__, include_extras=True)  # type: ignore[misc]
    except NameError as error:
        raise ParameterError(f"{name}: its annotations cannot be read: {error}") from error


def _kind_like(default: Any) -> Any:
    """For an argument without an annotation. ``dropout=0`` does not ask for a whole number."""
    if type(default) in (list, tuple) and len(set(map(type, default))) == 1:
        item = _kind_like(default[0])
        return list[item] if type(default) is list else tuple[item, ...]  # type: ignore[valid-type]
    return {type(None): Any, int: int | float}.get(type(default), type(default))


def _convert(value: Any, kind: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    try:
        return msgspec.convert(value, kind, strict=False, dec_hook=_as_path)
    except msgspec.ValidationError as error:
        if not isinstance(value, str):
            raise
        try:
            listed = None if value.lower() == "none" else value.split(",")
            return msgspec.convert(listed, kind, strict=False, dec_hook=_as_path)
        except msgspec.ValidationError:
            raise error from None


def _as_path(kind: type, value: Any) -> Any:
    return Path(value) if kind is Path else value


def _choices(kind: Any) -> str:
    values = getattr(msgspec.inspect.type_info(kind), "values", ())
    return f"; choose from {', '.join(map(str, values))}" if values else ""


def _advice(key: str, known: Mapping[str, object]) -> str:
    if close := get_close_matches(key, known, n=1):
        return f"did you mean {close[0]}?"
    return f"choose from {', '.join(known)}" if known else "it has none"
