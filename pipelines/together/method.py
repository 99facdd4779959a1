"""The default method on several scores. docs/together.md tells the same story in words."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any, Self

import numpy as np

from mnid.line.ensemble import LineFilter
from mnid.resources import shipped
from pipelines.discovery import DEFAULT_METHOD, Pipeline
from pipelines.execution.blas import one_blas_thread
from pipelines.recipe import Recipe
from pipelines.together.pieces import Pieces, originals
from rpd.learned.candidates import CandidatePassages
from rpd.learned.ranked import covered
from rpd.melody.comparison import compare
from rpd.melody.copies import without_doublings
from rpd.melody.found import as_patterns
from rpd.melody.inner_voices import with_inner_voices
from rpd.melody.relation import Relation
from rpd.together.choice import shared_motifs, usual_count
from rpd.together.pool import Pool
from rpd.together.returns import find_returns
from scoreio.analysis import JointAnalysis, JointPattern
from scoreio.errors import ParameterError
from scoreio.networks.checkpoint import Checkpoint, read_checkpoint
from scoreio.parts import split_into_parts
from scoreio.score import Score

KIND = "background"
BACKGROUND = shipped("checkpoints") / "together" / "background.safetensors"


@cache
def shipped_background() -> Checkpoint:
    return read_checkpoint(BACKGROUND, KIND)


@dataclass(frozen=True, eq=False)
class JointPipeline:
    """A recipe that is known to suit several scores, with its model loaded."""

    model: LineFilter
    recipe: Recipe
    description: dict[str, Any]

    @classmethod
    def build(cls, recipe: Recipe) -> Self:
        if recipe.method not in (None, DEFAULT_METHOD) or recipe.levels != ("motif",):
            raise ParameterError("--together finds motifs with the default method only")
        pipeline = Pipeline.build(recipe)
        if not isinstance(pipeline.note_filter, LineFilter):
            raise ParameterError("--together needs a line model; leave out --mnid")
        weights = pipeline.description["weights"] | {BACKGROUND.name: shipped_background().sha256}
        description = pipeline.description | {"together": True, "weights": weights}
        return cls(pipeline.note_filter, recipe, description)

    @one_blas_thread()
    def __call__(self, pieces: Pieces) -> JointAnalysis:
        scores, original = pieces.scores, originals(pieces.scores)
        # A copy shares everything with its original, which would bury what the pieces share.
        if len(set(original.values())) == 1:
            original = {name: name for name in scores}
        parts = {name: split_into_parts(scores[name]) for name in scores if original[name] == name}
        # The music decides the order of work, so neither the files' order nor their names do.
        names = sorted(parts, key=lambda name: _contents(parts[name].score))
        scorer = self.model.scorers[CandidatePassages.SCORER]
        pool = Pool.of([parts[name].score for name in names], self.model.read, scorer)
        ranked = shared_motifs(pool, find_returns(pool), shipped_background().part(""))
        usual, whole = ranked[: usual_count(ranked)], pool.joined.score
        shown = ranked[: self.recipe.top] if self.recipe.top else usual
        shown = with_inner_voices(pool.voices, shown, covered(usual, len(whole)))
        found = without_doublings(whole, as_patterns(shown))

        own_row = np.concatenate([np.flatnonzero(parts[name].is_kept) for name in names])
        patterns = []
        for occurrences, details in zip(found, found.details, strict=True):
            placed = [(names[pool.joined.piece[rows[0]]], own_row[rows]) for rows in occurrences]
            pattern = JointPattern(placed, details.prototype, details.confidence or 0)
            pattern = _arranged(pattern, scores, self.recipe.tolerance)
            if len({piece for piece, _ in pattern.occurrences}) > 1:
                patterns.append(_in_copies_too(pattern, {x: original[x] for x in scores}))
        return JointAnalysis(scores, patterns, self.description, pieces.failures)


def _contents(score: Score) -> tuple[int, str, bytes, bytes]:
    return len(score), score.fingerprint(), score.pitch.tobytes(), score.duration.tobytes()


def _arranged(
    pattern: JointPattern, scores: dict[str, Score], tolerance: float | None
) -> JointPattern:
    """In the order of the pieces, with the prototype's first plain copy in its place."""
    order = {piece: at for at, piece in enumerate(scores)}
    listed = sorted(pattern.occurrences, key=lambda each: order[each[0]])

    def relations(home: str, model: np.ndarray) -> list[Relation]:
        return [compare(scores[x], model, [rows], source=scores[home])[0] for x, rows in listed]

    is_plain = [
        not (x.changes or x.inverted) for x in relations(*pattern.occurrences[pattern.prototype])
    ]
    prototype = listed[is_plain.index(True)]
    if tolerance is not None:
        near = [x.closeness >= round(1 - tolerance, 9) for x in relations(*prototype)]
        listed = list(compress(listed, near))
    index = next(at for at, each in enumerate(listed) if each is prototype)
    return JointPattern(listed, index, pattern.confidence)


def _in_copies_too(pattern: JointPattern, original: dict[str, str]) -> JointPattern:
    """``original`` names each piece's, in the order of the pieces."""
    own = defaultdict(list)
    for at, (piece, _) in enumerate(pattern.occurrences):
        own[piece].append(at)
    places = [(piece, at) for piece, source in original.items() for at in own[source]]
    prototype = places.index((pattern.occurrences[pattern.prototype][0], pattern.prototype))
    listed = [(piece, pattern.occurrences[at][1]) for piece, at in places]
    return JointPattern(listed, prototype, pattern.confidence)
