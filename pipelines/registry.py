"""The note filters and discovery methods, by name. Nothing is imported until it is asked for."""

import re
import sys
import warnings
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mnid import TRAINED_FILTERS
from mnid.baselines import Skyline, StoredProbabilities
from mnid.protocol import NoteFilter
from mnid.resources import FOLD_COUNT, paths_by_fold, seeds_in
from pipelines.description import source_digest
from pipelines.settings import context_for, resolve_settings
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
_NETWORK_AND_WEIGHTS = re.compile(f"({_CLASS_NAME.pattern})@(.+)")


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


def make_filter(
    name: str, fold: int | None, device: str, settings: Mapping[str, Any] | None = None
) -> NoteFilter | None:
    """The filter that ``--mnid`` names; None for "none", and for "oracle", which needs labels."""
    if _CLASS_NAME.fullmatch(name) and not Path(name).exists():
        return _users_filter(name, fold, device, settings or {})
    if settings:
        raise ParameterError(f"{name} has no setting {next(iter(settings))!r}; it has --threshold")
    if (named := _NETWORK_AND_WEIGHTS.fullmatch(name)) and not Path(name).exists():
        return trained_network(named[1], named[2], fold, device)
    if name in ("none", "oracle"):
        return None
    if name == "skyline":
        return Skyline()
    if name in TRAINED_FILTERS:
        return _shipped_filter(name, fold, device)
    paths = _paths(name, fold)
    if missing := [path for path in paths if not path.exists()]:
        raise ParameterError(
            f"{missing[0]}: no such note filter; choose from {', '.join(FILTERS)}, "
            "module:Class, a checkpoint, or a folder of probabilities"
        )
    if paths[0].is_dir() and not any(paths[0].glob("*.safetensors")):
        return StoredProbabilities(tuple(paths))
    return _trained_filter(name, fold, device)


def network_class(name: str) -> type:
    """The user's torch module behind ``module:Class``."""
    from torch import nn

    found = _import(name)
    if not isinstance(found, type) or not issubclass(found, nn.Module):
        raise ParameterError(f"{name}: needs to be a subclass of torch.nn.Module")
    return found


def make_module(name: str, settings: Mapping[str, Any]) -> Any:
    """A new instance of `network_class`, with its settings checked."""
    constructor = network_class(name)
    return constructor(**resolve_settings(constructor, name, None, settings, "model."))


def trained_network(name: str, weights: str | Path, fold: int | None, device: str) -> NoteFilter:
    """The class that the user has named, with the weights that it was trained to."""
    from mnid.checkpoint import checkpoint_paths, load_checkpoint
    from mnid.training.models import UserModel
    from mnid.user_network import users_filter

    opened = [load_checkpoint(path, UserModel.kind()) for path in checkpoint_paths(weights, fold)]
    trained = users_filter(name, partial(make_module, name), opened, device)
    code = source_digest(network_class(name))
    if any(each.hyperparameters(UserModel).code != code for each in opened):
        warnings.warn(f"{name}: has changed since these weights were trained", stacklevel=1)
    return trained


def seeds_of(name: str) -> list[int]:
    """The seeds that were trained, for a filter with {seed} in its path."""
    named = _NETWORK_AND_WEIGHTS.fullmatch(name)
    if not (seeds := seeds_in(named[2] if named else name)):
        raise ParameterError(f"{name}: no seed has such a path; see `motivic train --seeds`")
    return seeds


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


def _users_filter(
    name: str, fold: int | None, device: str, settings: Mapping[str, Any]
) -> NoteFilter:
    if hasattr(found := _import(name), "forward") and not hasattr(found, "probabilities"):
        raise ParameterError(f"{name}: a network needs its trained weights: --mnid {name}@PATH")
    constructor = _users_class(name, "probabilities")
    context = context_for(constructor, fold=fold, device=device)
    return constructor(**resolve_settings(constructor, name, None, settings, "mnid."), **context)


def _users_class(name: str, *methods: str) -> type:
    """Import ``module:Class``, which needs one of ``methods``."""
    found = _import(name)
    if not isinstance(found, type) or not any(hasattr(found, each) for each in methods):
        raise ParameterError(f"{name}: needs to be a class with a {methods[0]}(score) method")
    return found


def _import(name: str) -> object:
    """The current folder is tried last."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise ParameterError(f"{name}: cannot be imported: {error}") from error
