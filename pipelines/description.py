"""What a result records of the models that made it."""

import dis
import hashlib
import inspect
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import msgspec
import numpy as np

from mnid.protocol import Provenance, provenance_of

_OWN_PACKAGES = ("mnid", "rpd", "pipelines")


def class_name(instance: object) -> str:
    """As ``module:Class``."""
    return f"{type(instance).__module__}:{type(instance).__qualname__}"


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """``values`` as JSON would give them back; what JSON cannot hold becomes text."""

    def convert(value: object) -> object:
        return value.item() if isinstance(value, np.generic) else str(value)

    return msgspec.json.decode(msgspec.json.encode(values, enc_hook=convert))


def is_plain(value: object) -> bool:
    """Whether `plain` keeps all that there is to know of ``value``."""
    if type(value) in (list, tuple):
        return all(map(is_plain, value))  # type: ignore[call-overload]
    return isinstance(value, str | int | float | Path | np.generic | None)


def settings_of(instance: object) -> dict[str, Any]:
    """The constructor's arguments that an object has kept as attributes, if they are simple."""
    names = inspect.signature(type(instance).__init__).parameters
    kept = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    simple = str | int | float | tuple | Path | np.generic | None
    return {name: value for name, value in kept.items() if isinstance(value, simple)}


def joint_provenance(note_filter: object, method: object, levels: Collection[str]) -> Provenance:
    """All that any of the models has seen, and all their weights."""
    in_use = method.model_for(note_filter) if hasattr(method, "model_for") else method
    themes = getattr(method, "theme_model", None) if "theme" in levels else None
    return provenance_of(note_filter) | provenance_of(in_use) | provenance_of(themes)


def source_digest(definition: type) -> str:
    """A hash of a class's methods, and of the user's functions, classes and constants they name.

    Unlike a hash of the file, it lets the rest of a script change.
    """
    sources: dict[object, str] = {}

    def visit(value: Any) -> None:
        if not isinstance(value, type | FunctionType) or value in sources:
            return
        if value.__module__ != definition.__module__:
            return
        sources[value] = value.__qualname__
        if isinstance(value, type):
            named = {k: inspect.unwrap(v) for k, v in vars(value).items() if not k.startswith("__")}
            parts = [*value.__bases__, vars(value).get("__init__"), *named.values()]
        else:
            with suppress(OSError):  # typed at a prompt
                sources[value] = inspect.getsource(value)
            named = {name: value.__globals__.get(name) for name in _globals_read(value.__code__)}
            named |= {f"default {at}": x for at, x in enumerate(value.__defaults__ or ())}
            named |= value.__kwdefaults__ or {}
            parts = list(named.values())
        sources[value] += repr([(key, x) for key, x in named.items() if is_plain(x)])
        for part in parts:
            visit(part)

    visit(definition)
    return hashlib.sha256("".join(sources.values()).encode()).hexdigest()


def _globals_read(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _globals_read(instruction.argval)


def users_code(*models: object) -> dict[str, str]:
    """The SHA-256 of each source file that defines a model and is not Motivic's."""
    networks = [each for model in models for each in getattr(model, "users_modules", ())]
    modules = {type(model).__module__ for model in (*models, *networks)}
    outside = (name for name in sorted(modules) if name.partition(".")[0] not in _OWN_PACKAGES)
    files = {name: Path(getattr(sys.modules.get(name), "__file__", None) or "") for name in outside}
    return {
        name: hashlib.sha256(file.read_bytes()).hexdigest()
        for name, file in files.items()
        if file.is_file()
    }
