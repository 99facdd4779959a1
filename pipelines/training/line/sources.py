"""The datasets that a line model learns from, and the samples that are made of their pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec.structs import asdict

from mnid.line.ensemble import LineFilter
from mnid.line.examples import LineExample
from mnid.training.runs import digest
from mnid.training.settings import Positive, Settings, Share
from pipelines.datasets import Piece
from pipelines.training.line.augmentation import SHARES, Arrangement, arranged, in_parts
from scoreio.arrays import Mask
from scoreio.errors import ParameterError
from scoreio.patterns import Level, Patterns
from scoreio.results.outline import levels


class TrainingSource(Settings, frozen=True):
    """One dataset of a config.

    Attributes
    ----------
    weight
        Its share of the training, against the other datasets'.
    level
        Which of its patterns are learnt. Those of an annotation without levels count as motifs.
    unmarked
        How far a note outside every pattern counts as wrong: 1 if the annotation is exhaustive.
    grouping
        How far it teaches which figures are one motif: less than 1 if its groups are loose.
    arrangements
        The ways in which its pieces are shown, with the share of each.
    """

    name: str
    weight: Positive = 1
    level: Level = "motif"
    unmarked: Share = 1
    grouping: Share = 1
    arrangements: dict[Arrangement, Positive] | None = None

    def pieces(
        self, loaded: Sequence[Piece], start: LineFilter | None = None
    ) -> list["TrainingPiece"]:
        """The dataset's pieces, with only their patterns of this ``level``.

        To fine-tune ``start``, a method's result counts only where a person has reviewed it.
        """
        if any(piece.fold is None for piece in loaded):
            raise ParameterError(
                f"{self.name}: is only for testing, so it has no folds to train on"
            )
        return [self._piece(piece, start) for piece in loaded]

    def _piece(self, piece: Piece, start: LineFilter | None) -> "TrainingPiece":
        review, rows = piece.review if start else None, len(piece.score)
        truth = self._of_level(review.accepted if review else piece.truth)
        labels = truth.covered(rows)
        reviewed = labels | self._of_level(review.rejected).covered(rows) if review else None
        return TrainingPiece(replace(piece, truth=truth, labels=labels), self, start, reviewed)

    def _of_level(self, patterns: Patterns) -> Patterns:
        return patterns.take(np.flatnonzero([x == self.level for x in levels(patterns)]))


@dataclass(frozen=True, eq=False)
class Sample:
    """One arrangement of a piece, or a section of one, with its ``share`` of the piece.

    If only some rows are ``reviewed``, the others should stay as the ``start`` has them.
    """

    piece: Piece
    arrangement: Arrangement
    share: float
    unmarked: float
    start: LineFilter | None = None
    reviewed: Mask | None = None

    @cached_property
    def example(self) -> LineExample:
        score, names = (
            self.piece.score,
            self.start.members[0].network.inputs if self.start else None,
        )
        example = LineExample(score, self.piece.truth, self.unmarked, names)
        if self.start and self.reviewed is not None:
            is_open = ~self.reviewed[score.written.row]
            example.expect(is_open, self.start.run(example.inputs).probability[is_open])
        return example


@dataclass(frozen=True, eq=False)
class TrainingPiece:
    """An annotated piece and where it is from. Its samples depend on nothing but its fields."""

    piece: Piece
    source: TrainingSource
    start: LineFilter | None = None
    reviewed: Mask | None = None

    @cached_property
    def fingerprint(self) -> str:
        return self.piece.score.fingerprint()

    @property
    def fold(self) -> int:
        return self.piece.fold or 0

    @cached_property
    def identity(self) -> tuple[str, str, dict[str, object]]:
        """All that decides what a line network learns from it: music, labels and source."""
        truth = self.piece.truth
        labels: list[np.ndarray] = [truth.notes, truth.occurrence_offsets, truth.pattern_offsets]
        labels += [] if self.reviewed is None else [self.reviewed]
        source = {key: x for key, x in asdict(self.source).items() if key != "grouping"}
        return self.fingerprint, digest(each.tobytes() for each in labels), source

    @cached_property
    def samples(self) -> list[Sample]:
        if self.reviewed is not None:
            whole, piece = self.piece.score, in_parts(self.piece, fewest=1)
            reviewed = self.reviewed[whole.rows_at(piece.score.onset, piece.score.pitch)]
            return [Sample(piece, "given", 1, 1, self.start, reviewed)] if reviewed.any() else []
        generator = np.random.default_rng(int(self.fingerprint, 16))
        shares: dict[tuple[Piece, Arrangement], float] = {}
        for name, share in (self.source.arrangements or SHARES).items():
            sections = arranged(self.piece, name, generator)
            shares |= {(each, name): share / len(sections) for each in sections}
        total, unmarked = sum(shares.values()), self.source.unmarked
        return [Sample(*key, share / total, unmarked, self.start) for key, share in shares.items()]


def chances(pieces: Sequence[TrainingPiece]) -> dict[Sample, float]:
    """How much each sample counts. They add up to 1, and each dataset's to its weight."""
    names = [each.source.name for each in pieces]
    weights = {
        sample: each.source.weight / names.count(each.source.name) * sample.share
        for each in pieces
        for sample in each.samples
    }
    total = sum(weights.values())
    return {sample: weight / total for sample, weight in weights.items()}
