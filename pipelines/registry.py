"""The note filters and discovery methods, by name. Nothing is imported until it is asked for."""

import inspect
import re
import sys
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name

from mnid import TRAINED_FILTERS
from mnid.baselines import Skyline, StoredProbabilities
from mnid.protocol import NoteFilter
from mnid.resources import FOLD_COUNT, paths_by_fold
from pipelines.settings import context_for
from scoreio.errors import ParameterError
from scoreio.patterns import Patterns
from scoreio.score import Score

METHODS = {
    "learned": "pipelines.learned:LearnedMethod",
    "csa": "rpd.csa:Csa",
    "siatec": "rpd.siatec:Siatec",
    "siatec-cs": "rpd.siatec_cs:SiatecCS",
    "cosiatec": "rpd.cosiatec:Cosiatec",
    "siatec-compress": "rpd.siatec_compress:SiatecCompress",
    "none": "pipelines.registry:NoDiscovery",
}
FILTERS = ("none", "skyline", "oracle", *TRAINED_FILTERS)

_CLASS_NAME = re.compile(r"\w[\w.]*:[\w.]+")


class NoDiscovery:
    """Finds nothing, so that a note filter can be scored alone."""

    def discover(self, score: Score) -> Patterns:
        return Patterns.from_lists([])


def method_class(name: str) -> type:
    """The class behind one of `METHODS` or a ``module:Class``."""
    if name in METHODS:
        return resolve_name(METHODS[name])
    if _CLASS_NAME.fullmatch(name):
        return _users_class(name, "discover", "analyse")
    raise ParameterError(f"unknown method {name!r}; choose from {', '.join(METHODS)}, module:Class")


def make_filter(name: str, fold: int | None, device: str) -> NoteFilter | None:
    """The filter that ``--mnid`` names; None for "none", and for "oracle", which needs labels."""
    if name in ("none", "oracle"):
        return None
    if name == "skyline":
        return Skyline()
    if name in TRAINED_FILTERS:
        return _shipped_filter(name, fold, device)
    paths = _paths(name, fold)
    if missing := [path for path in paths if not path.exists()]:
        if _CLASS_NAME.fullmatch(name):
            return _users_filter(name, fold, device)
        raise ParameterError(
            f"{missing[0]}: no such note filter; choose from {', '.join(FILTERS)}, "
            "module:Class, a checkpoint, or a folder of probabilities"
        )
    if paths[0].is_dir() and not any(paths[0].glob("*.safetensors")):
        return StoredProbabilities(tuple(paths))
    return _trained_filter(name, fold, device)


def stored_probability_files(name: object, fold: int | None) -> list[Path]:
    """The tables that ``--mnid`` reads, if it names a folder of them."""
    if not isinstance(name, str | Path) or name in FILTERS:
        return []
    return [file for folder in _paths(str(name), fold) for file in folder.glob("*.csv")]


def _paths(template: str, fold: int | None) -> list[Path]:
    return sorted(set(paths_by_fold(template, fold).values()))


def _trained_filter(name: str, fold: int | None, device: str) -> NoteFilter:
    from mnid.checkpoint import load_filter

    return load_filter(name, fold, device)


# A user's files may change between calls, but the shipped ones do not.
_shipped_filter = lru_cache(maxsize=FOLD_COUNT)(_trained_filter)


def _users_filter(name: str, fold: int | None, device: str) -> NoteFilter:
    constructor = _users_class(name, "probabilities")
    context = context_for(constructor, fold=fold, device=device)
    try:
        inspect.signature(constructor).bind(**context)
    except TypeError as error:
        raise ParameterError(f"{name}: {error}; give it a default") from error
    return constructor(**context)


def _users_class(name: str, *methods: str) -> type:
    """Import ``module:Class``, which needs one of ``methods``. The current folder is tried last."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise ParameterError(f"{name}: cannot be imported: {error}") from error
    if not isinstance(found, type) or not any(hasattr(found, each) for each in methods):
        raise ParameterError(f"{name}: needs to be a class with a {methods[0]}(score) method")
    return found
