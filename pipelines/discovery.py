"""Filter, then discover."""

import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from mnid.baselines import Oracle
from mnid.protocol import NoteFilter, Provenance, motif_notes
from pipelines.description import class_name, joint_provenance, plain, settings_of, users_code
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


@runtime_checkable
class GuidedMethod(Protocol):
    """A method that sees every note, and takes the note filter as advice."""

    def analyse(
        self, score: Score, note_filter: NoteFilter | None, levels: tuple[Level, ...]
    ) -> tuple[PatternSet, Floats | None]:
        """The patterns, and each note's probability of being a motif note, if it was needed."""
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
    tolerance: float | None = None
    threshold: float | None = None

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
            filter_name = str(mnid)
            note_filter = make_filter(
                filter_name, recipe.fold, recipe.device, recipe.filter_settings
            )
        elif isinstance(mnid, NoteFilter) and not isinstance(mnid, type):
            if recipe.filter_settings:
                raise ParameterError("a filter given as an object takes no settings")
            filter_name, note_filter = class_name(mnid), mnid
        else:
            raise ParameterError(
                f"mnid: {mnid!r} is not an object with a probabilities(score) method"
            )
        description |= {
            "mnid": filter_name,
            "fold": recipe.fold,
            "levels": list(recipe.levels),
            "top": recipe.top,
            "weights": dict(joint_provenance(note_filter, method, recipe.levels).weights),
        }
        if recipe.tolerance is not None:
            description["tolerance"] = recipe.tolerance
        if recipe.filter_settings:
            description["mnid_settings"] = recipe.filter_settings | settings_of(note_filter)
        if recipe.threshold is not None:
            _check_threshold_applies(filter_name, description["method"])
            description["threshold"] = recipe.threshold
        if code := users_code(note_filter, method):
            description["code"] = code
        limits = recipe.tolerance, recipe.threshold
        return cls(note_filter, method, recipe.levels, recipe.top, plain(description), *limits)

    @property
    def provenance(self) -> Provenance:
        """Of the filter and the method together."""
        return joint_provenance(self.note_filter, self.method, self.levels)

    def __call__(self, score: Score, labels: Mask | None = None) -> Analysis:
        """Find the patterns. Only the oracle filter is shown ``labels``."""
        note_filter = self.note_filter
        if self.description["mnid"] == "oracle":
            if labels is None:
                raise ParameterError("the oracle filter needs a dataset's labels; use crossval")
            note_filter = Oracle(labels)
        name = self.description["method"]
        probability: Floats | None = None
        if isinstance(self.method, GuidedMethod):
            patterns, probability = self.method.analyse(score, note_filter, self.levels)
            _check_patterns(patterns, score, name)
            if probability is not None:
                probability = _as_probabilities(probability, score, name)
        elif note_filter is None:
            patterns = _discover(self.method, score, name)
        else:
            probability = checked_probabilities(note_filter, score)
            kept = self._kept(probability)
            patterns = _discover(self.method, score.select(kept), name)
            patterns = patterns.renumbered(np.flatnonzero(kept))
        patterns = best_of(patterns, self.top)
        if self.tolerance is not None:
            from rpd.melody.copies import within_tolerance

            patterns = within_tolerance(score, patterns, self.tolerance)
        return Analysis(score, patterns, self.description, probability)

    def kept_notes(self, analysis: Analysis) -> Mask:
        """The notes that passed the filter in one of this pipeline's results."""
        if analysis.probability is None:
            return np.ones(len(analysis.score), bool)
        return self._kept(analysis.probability)

    def _kept(self, probability: Floats) -> Mask:
        if self.threshold is not None:
            return probability >= self.threshold
        return motif_notes(self.note_filter, probability)  # type: ignore[arg-type]


def _check_threshold_applies(note_filter: str, method: str) -> None:
    if note_filter == "none":
        raise ParameterError("a threshold needs a note filter; choose one with --mnid")
    if method == "learned":
        warnings.warn(
            "the learned method weighs every note, so the threshold changes which notes count as "
            "kept, but not the motifs",
            stacklevel=1,
        )


def checked_probabilities(note_filter: NoteFilter, score: Score) -> Floats:
    """The filter's output, which may come from a user's class, once it is known to be sound."""
    return _as_probabilities(note_filter.probabilities(score), score, class_name(note_filter))


def _as_probabilities(values: Any, score: Score, model: str) -> Floats:
    with suppress(ValueError, TypeError):
        probability = np.asarray(values, np.float32)
        if probability.shape == (len(score),) and ((probability >= 0) & (probability <= 1)).all():
            return probability
    raise ParameterError(
        f"{model}: must return a probability from 0 to 1 for each of the {len(score)} notes of "
        f"{score.name}"
    )


def _discover(method: Method, score: Score, name: str) -> PatternSet:
    patterns = method.discover(score) if len(score) else Patterns.from_lists([])
    _check_patterns(patterns, score, name)
    return patterns


def _check_patterns(patterns: object, score: Score, method: str) -> None:
    """A user's method could otherwise be scored on notes that it did not mean."""
    if not isinstance(patterns, PatternSet):
        raise ParameterError(
            f"{method}: returned a {type(patterns).__name__}; "
            "wrap lists of rows in motivic.Patterns.from_lists"
        )
    if not isinstance(patterns, Patterns) or not len(patterns):
        return
    if not (np.diff(patterns.pattern_offsets).all() and np.diff(patterns.occurrence_offsets).all()):
        raise ParameterError(f"{method}: returned an empty pattern or occurrence for {score.name}")
    if patterns.notes.min() < 0 or patterns.notes.max() >= len(score):
        raise ParameterError(
            f"{method}: returned a row outside 0-{len(score) - 1}, "
            f"the notes of {score.name} that it was given"
        )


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
        if recipe.preset or recipe.method_settings:
            raise ParameterError("a method given as an object takes no preset or settings")
        return name, {"method": class_name(name), "preset": None, "settings": settings_of(name)}
    constructor = method_class(name)
    preset = choose_preset(constructor, name, recipe.preset)
    settings = resolve_settings(constructor, name, preset, recipe.method_settings)
    context = context_for(constructor, fold=recipe.fold, device=recipe.device, top=recipe.top)
    description = {"method": name, "preset": preset, "settings": settings}
    return constructor(**settings, **context), description
