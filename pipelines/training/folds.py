"""Which pieces train, validate and test in each fold."""

from dataclasses import dataclass

from pipelines.datasets import Piece
from scoreio.errors import ParameterError


@dataclass(frozen=True)
class Split:
    """One fold's pieces. No music is in two of the lists, even if the dataset has it twice."""

    fold: int
    training: list[Piece]
    validation: list[Piece]
    test: list[Piece]


def splits_of(pieces: list[Piece], dataset: str, only: int | None = None) -> list[Split]:
    """Each fold tests its own group of pieces, validates on the next, and trains on the rest."""
    folds = sorted({piece.fold for piece in pieces if piece.fold is not None})
    if not folds:
        raise ParameterError(f"{dataset}: is only for testing, so it has no folds to train on")
    if only not in (None, *folds):
        raise ParameterError(f"{dataset}: has no fold {only}; its folds are 0 to {folds[-1]}")
    splits = []
    for fold, following in zip(folds, folds[1:] + folds[:1], strict=True):
        test = [piece for piece in pieces if piece.fold == fold]
        validation = _without([piece for piece in pieces if piece.fold == following], test)
        training = _without(pieces, test + validation)
        if not (training and validation):
            raise ParameterError(f"{dataset}: training needs at least three different pieces")
        splits.append(Split(fold, training, validation, test))
    return [split for split in splits if only in (None, split.fold)]


def _without(pieces: list[Piece], others: list[Piece]) -> list[Piece]:
    taken = {piece.score.fingerprint() for piece in others}
    return [piece for piece in pieces if piece.score.fingerprint() not in taken]
