"""The datasets that a line model learns from, and the samples that are made of their pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec.structs import asdict

from mnid.line.examples import LineExample
from mnid.training.runs import digest
from mnid.training.settings import Positive, Settings, Share
from pipelines.datasets import Piece
from pipelines.training.line.augmentation import SHARES, Arrangement, arranged
from scoreio.errors import ParameterError
from scoreio.patterns import Level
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

    def pieces(self, loaded: Sequence[Piece]) -> list["TrainingPiece"]:
        """The dataset's pieces, with only their patterns of this ``level``."""
        if any(piece.fold is None for piece in loaded):
            raise ParameterError(
                f"{self.name}: is only for testing, so it has no folds to train on"
            )
        pieces = []
        for piece in loaded:
            truth = piece.truth.take(np.flatnonzero([x == self.level for x in levels(piece.truth)]))
            labels = (
                piece.labels if len(truth) == len(piece.truth) else truth.covered(len(piece.score))
            )
            pieces.append(TrainingPiece(replace(piece, truth=truth, labels=labels), self))
        return pieces


@dataclass(frozen=True, eq=False)
class Sample:
    """One arrangement of a piece, or a section of one, with its ``share`` of the piece."""

    piece: Piece
    arrangement: Arrangement
    share: float
    unmarked: float

    @cached_property
    def example(self) -> LineExample:
        return LineExample(self.piece.score, self.piece.truth, self.unmarked)


@dataclass(frozen=True, eq=False)
class TrainingPiece:
    """An annotated piece and where it is from. Its samples depend on nothing but the two."""

    piece: Piece
    source: TrainingSource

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
        labels = truth.notes, truth.occurrence_offsets, truth.pattern_offsets
        source = {key: x for key, x in asdict(self.source).items() if key != "grouping"}
        return self.fingerprint, digest(each.tobytes() for each in labels), source

    @cached_property
    def samples(self) -> list[Sample]:
        generator = np.random.default_rng(int(self.fingerprint, 16))
        shares: dict[tuple[Piece, Arrangement], float] = {}
        for name, share in (self.source.arrangements or SHARES).items():
            sections = arranged(self.piece, name, generator)
            shares |= {(each, name): share / len(sections) for each in sections}
        total = sum(shares.values())
        return [Sample(*key, share / total, self.source.unmarked) for key, share in shares.items()]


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
