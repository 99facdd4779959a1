"""How many cross-validation folds there are, and paths that name one of them."""

from pathlib import Path

FOLD_COUNT = 5


def paths_by_fold(template: str, fold: int | None) -> dict[int, Path]:
    """``template`` with its "{fold}" filled in, for one fold or for each."""
    folds = range(FOLD_COUNT) if fold is None else [fold]
    return {each: Path(template.replace("{fold}", str(each))) for each in folds}
