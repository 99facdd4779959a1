"""Filter, then discover."""

import hashlib
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import msgspec
import numpy as np

from mnid.baselines import Oracle
from mnid.protocol import NoteFilter, Provenance, motif_notes, provenance_of
from pipelines.recipe import Recipe
from pipelines.registry import make_filter, method_class
from pipelines.settings import choose_preset, context_for, resolve_settings
from rpd.protocol import Method
from scoreio.analysis import Analysis
from scoreio.arrays import Floats, Mask
from scoreio.errors import ParameterError
from scoreio.patterns import Level, Patterns, PatternSet
from scoreio.score import Score

DEFAULT_METHOD = "learned"

_OWN_PACKAGES = ("mnid", "rpd", "pipelines")


@runtime_checkable
class GuidedMethod(Protocol):
    """A method that sees every note, and takes the note filter as advice."""

    def analyse(
        self, score: Score, note_filter: NoteFilter | None, levels: tuple[Level, ...]
    ) -> tuple[PatternSet, Floats]:
        """The patterns, and each note's probability of being a motif note."""
        ...


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A recipe with its settings checked and its models loaded.

    ``description`` says all that decides the result, in plain JSON values.
    """

    note_filter: NoteFilter | None
    method: Method | GuidedMethod
    levels: tuple[Level, ...]
    top: int | None
    description: dict[str, Any]

    @classmethod
    def build(cls, recipe: Recipe) -> Self:
        """Load what ``recipe`` names, or say what is wrong with it."""
        method, description = _build_method(recipe)
        if recipe.levels != ("motif",) and not isinstance(method, GuidedMethod):
            raise ParameterError(
                f"{description['method']} does not tell levels apart; only learned has themes "
                "and sections"
            )
        mnid = recipe.mnid
        if mnid is None:
            mnid = "line" if description["method"] == "learned" else "none"
        if isinstance(mnid, str | Path):
            filter_name, note_filter = str(mnid), make_filter(str(mnid), recipe.fold, recipe.device)
        elif isinstance(mnid, NoteFilter):
            filter_name, note_filter = _class_name(mnid), mnid
        else:
            raise ParameterError(f"mnid: {mnid!r} has no probabilities(score) method")
        description |= {
            "mnid": filter_name,
            "fold": recipe.fold,
            "levels": list(recipe.levels),
            "top": recipe.top,
            "weights": dict(_joint_provenance(note_filter, method).weights),
        }
        if code := _users_code(note_filter, method):
            description["code"] = code
        return cls(note_filter, method, recipe.levels, recipe.top, description)

    @property
    def provenance(self) -> Provenance:
        """Of the filter and the method together."""
        return _joint_provenance(self.note_filter, self.method)

    def __call__(self, score: Score, labels: Mask | None = None) -> Analysis:
        """Find the patterns. Only the oracle filter is shown ``labels``."""
        note_filter = self.note_filter
        if self.description["mnid"] == "oracle":
            if labels is None:
                raise ParameterError("the oracle filter needs a dataset's labels; use crossval")
            note_filter = Oracle(labels)
        probability: Floats | None = None
        if isinstance(self.method, GuidedMethod):
            patterns, probability = self.method.analyse(score, note_filter, self.levels)
        elif note_filter is None:
            patterns = self._discover(self.method, score)
        else:
            probability = checked_probabilities(note_filter, score)
            kept = motif_notes(note_filter, probability)
            patterns = self._discover(self.method, score.select(kept))
            patterns = patterns.renumbered(np.flatnonzero(kept))
        return Analysis(score, best_of(patterns, self.top), self.description, probability)

    def kept_notes(self, analysis: Analysis) -> Mask:
        """The notes that passed the filter in one of this pipeline's results."""
        if analysis.probability is None:
            return np.ones(len(analysis.score), bool)
        return motif_notes(self.note_filter, analysis.probability)  # type: ignore[arg-type]

    def _discover(self, method: Method, score: Score) -> PatternSet:
        patterns = method.discover(score) if len(score) else Patterns.from_lists([])
        if not isinstance(patterns, PatternSet):
            raise ParameterError(
                f"{self.description['method']}: discover returned a {type(patterns).__name__}; "
                "wrap lists of rows in motivic.Patterns.from_lists"
            )
        return patterns


def checked_probabilities(note_filter: NoteFilter, score: Score) -> Floats:
    """The filter's output, which may come from a user's class, once it is known to be sound."""
    probability = np.asarray(note_filter.probabilities(score), np.float32)
    if probability.shape != (len(score),) or not ((probability >= 0) & (probability <= 1)).all():
        raise ParameterError(
            f"{_class_name(note_filter)}: probabilities must return a value from 0 to 1 for each "
            f"of the {len(score)} notes of {score.name}"
        )
    return probability


def best_of(patterns: PatternSet, top: int | None) -> PatternSet:
    """The first ``top`` patterns of each level."""
    if top is None or len(patterns) <= top:
        return patterns
    if not patterns.details:
        return patterns.take(range(top))
    seen: Counter[Level] = Counter()
    chosen = []
    for index, details in enumerate(patterns.details):
        seen[details.level] += 1
        if seen[details.level] <= top:
            chosen.append(index)
    return patterns.take(chosen)


def _build_method(recipe: Recipe) -> tuple[Method | GuidedMethod, dict[str, Any]]:
    name = DEFAULT_METHOD if recipe.method is None else recipe.method
    if not isinstance(name, str):
        if isinstance(name, type) or not isinstance(name, Method | GuidedMethod):
            raise ParameterError(f"method: {name!r} is not an object with a discover(score) method")
        if recipe.preset or recipe.settings:
            raise ParameterError("a method given as an object takes no preset or settings")
        return name, {"method": _class_name(name), "preset": None, "settings": {}}
    constructor = method_class(name)
    preset = choose_preset(constructor, name, recipe.preset)
    settings = resolve_settings(constructor, name, preset, recipe.settings)
    context = context_for(constructor, fold=recipe.fold, device=recipe.device, top=recipe.top)
    plain = msgspec.json.decode(msgspec.json.encode(settings, enc_hook=str))
    return constructor(**settings, **context), {"method": name, "preset": preset, "settings": plain}


def _joint_provenance(*models: object) -> Provenance:
    parts = [provenance_of(model) for model in models]
    return Provenance(
        seen={key: name for part in parts for key, name in part.seen.items()},
        weights={name: digest for part in parts for name, digest in part.weights.items()},
    )


def _users_code(*models: object) -> dict[str, str]:
    """The SHA-256 of each source file that defines a model and is not Motivic's."""
    modules = {type(model).__module__ for model in models}
    outside = (name for name in sorted(modules) if name.partition(".")[0] not in _OWN_PACKAGES)
    files = {name: Path(getattr(sys.modules.get(name), "__file__", None) or "") for name in outside}
    return {
        name: hashlib.sha256(file.read_bytes()).hexdigest()
        for name, file in files.items()
        if file.is_file()
    }


def _class_name(instance: object) -> str:
    return f"{type(instance).__module__}:{type(instance).__qualname__}"
