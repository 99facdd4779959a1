"""Tells apart two objects of one class, such as a user's filter with two different settings."""

import copyreg
import hashlib
import sys
from pathlib import PurePath
from pickle import PicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_ATOMS = str | bytes | int | float | complex | PurePath | None


def state_digest(instance: object) -> str:
    """A hash of all that an object holds, and of its class's constants and methods.

    A pickle would not do: those of sets and tensors differ between processes, and a lambda has
    none. What cannot be pickled at all, such as a lock, counts by its type alone.
    """
    # Each object is kept beside its digest, or a later one could take its id.
    known: dict[int, tuple[object, bytes]] = {}

    def digest(value: Any) -> bytes:
        if isinstance(value, _ATOMS):
            return hashlib.sha256(repr(value).encode()).digest()
        if id(value) not in known:
            known[id(value)] = value, b"itself"
            parts = [digest(part) for part in _parts(value)]
            if isinstance(value, set | frozenset):
                parts.sort()
            whole = type(value).__qualname__.encode() + b"".join(parts)
            known[id(value)] = value, hashlib.sha256(whole).digest()
        return known[id(value)][1]

    kind = type(instance)
    definitions = [
        (name, value)
        for base in kind.__mro__
        if base.__module__ == kind.__module__
        for name, value in vars(base).items()
        if not name.startswith("__") and isinstance(value, _ATOMS | tuple | FunctionType)
    ]
    return digest((instance, definitions)).hex()


def _parts(value: Any) -> Any:
    torch = sys.modules.get("torch")
    if type(value) in (list, tuple, set, frozenset):
        return value
    if type(value) is dict:
        return value.items()
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    if torch and isinstance(value, torch.Tensor):
        flat = value.detach().cpu().to_dense().flatten().contiguous()
        return str(value.dtype), tuple(value.shape), flat.view(torch.uint8).numpy()
    if isinstance(value, type | ModuleType):
        return (value.__name__,)
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, cells
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except (TypeError, ValueError, RuntimeError, PicklingError):
        return (getattr(value, "__dict__", None),)
    if isinstance(recipe, str):
        return (recipe,)
    # The constructor's arguments, the attributes and slots, and a container's items.
    return *recipe[1:3], *(list(items or ()) for items in recipe[3:5])
