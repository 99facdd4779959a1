"""The public functions for experiments."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from motivic.api import FilePath, load
from pipelines.recipe import Recipe
from pipelines.registry import make_filter
from scoreio.arrays import Floats
from scoreio.errors import MotivicError, ParameterError
from scoreio.score import Score

if TYPE_CHECKING:
    from pandas import DataFrame

    from motivic.research.comparison import RunComparison
    from pipelines.datasets import Piece
    from pipelines.evaluation.runs import Run


def train(
    config: FilePath | Mapping[str, Any],
    *,
    fold: int | None = None,
    seeds: int | None = None,
    settings: Mapping[str, Any] | None = None,
    data_dir: FilePath | None = None,
) -> Path:
    """Train the models of a config, and return their folder. Call it again to resume.

    Parameters
    ----------
    config
        A YAML file, the name of a shipped config such as "cnn", or a dict of a config's keys.
    fold
        Train this fold alone.
    seeds
        Train so many times, into the folders seed0, seed1 and so on.
    settings
        Changes to the config, such as ``{"fit.epochs": 5}``. "model.kind" may be a torch module's
        class, or its "module:Class".
    data_dir
        Where the published datasets are.
    """
    from pipelines.training.config import load_procedure, run_training

    changes = {**(settings or {}), **({"data_dir": data_dir} if data_dir else {})}
    procedure = load_procedure(config if isinstance(config, Mapping) else Path(config), changes)
    run_training(procedure, fold, seeds)
    return procedure.out


def load_dataset(dataset: FilePath, *, data_dir: FilePath | None = None) -> list["Piece"]:
    """The pieces of a dataset, by a name or a folder as for `crossval`.

    Each has a ``name``, a ``score``, the annotated patterns (``truth``), a mask of their rows
    (``labels``), and the ``fold`` that tests it.
    """
    from pipelines import datasets

    name_or_folder = dataset if isinstance(dataset, str) else Path(dataset)
    return datasets.load_dataset(name_or_folder, Path(data_dir) if data_dir else None)


def compare(runs: Iterable["Run | FilePath"] | Mapping[str, "Run | FilePath"]) -> "RunComparison":
    """Set runs of `crossval`, or their folders, against the first. A dict gives them names."""
    from motivic.research.comparison import RunComparison
    from pipelines.evaluation.comparison import compare_named
    from pipelines.evaluation.runs import Run, load_run

    given = [runs] if isinstance(runs, str | os.PathLike | Run) else runs
    named = (
        list(given.items())
        if isinstance(given, Mapping)
        else [(x.recipe_name if isinstance(x, Run) else str(x), x) for x in given]
    )
    if not named:
        raise ParameterError("there are no runs to compare")
    opened = [(str(name), x if isinstance(x, Run) else load_run(Path(x))) for name, x in named]
    return RunComparison(compare_named(opened))


def to_frame(source: Any) -> "DataFrame":
    """A pandas data frame of a score, result, dataset, piece, cross-validation run or comparison.

    A score may be anything that `load` takes.
    """
    try:
        import pandas  # noqa: F401
    except ImportError as error:
        raise MotivicError("data frames need pandas: pip install pandas") from error
    from motivic.research.frames import frame_of

    return frame_of(source)


def embed(
    score: FilePath | Score | Any,
    mnid: str | Path = "line",
    *,
    fold: int | None = None,
    device: str = "cpu",
) -> Floats:
    """A vector for each row of a score, from a trained filter. Several networks' are joined.

    Parameters
    ----------
    score
        Anything that `load` takes.
    mnid
        "line", "cnn", "midibert", or a path to weights of one of those kinds.
    fold, device
        As for `discover`.
    """
    from motivic.research.embeddings import note_embeddings

    Recipe(fold=fold, device=device)  # checks them
    return note_embeddings(make_filter(str(mnid), fold, device), load(score), str(mnid))
