"""The public functions for several scores."""

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from motivic.api import FilePath, load
from motivic.together.result import SharedResult
from pipelines.inputs import expand_folders
from pipelines.recipe import Recipe
from pipelines.together.pieces import named_files, read_pieces
from scoreio.errors import ParameterError
from scoreio.results.result_json.joint import read_joint_json
from scoreio.score import Score


def discover_together(
    scores: FilePath | Iterable[FilePath | Score] | Mapping[str, Any],
    *,
    mnid: str | Path | None = None,
    fold: int | None = None,
    top: int | None = None,
    device: str = "cpu",
    tolerance: float | None = None,
) -> SharedResult:
    """Find the motifs that several scores share.

    Parameters
    ----------
    scores
        A folder; a list of files, folders and scores that were read from files; or a dict from
        names to anything that `load` takes. An unreadable one gets a warning, and is left out.
    mnid
        The checkpoint of a line model, in place of the shipped one.
    fold, top, device, tolerance
        As for `discover`.
    """
    from pipelines.together.method import JointPipeline

    named = scores if isinstance(scores, Mapping) else _named(scores)
    recipe = Recipe(mnid=mnid, fold=fold, top=top, device=device, tolerance=tolerance)
    pipeline = JointPipeline.build(recipe)
    readers = {str(name): partial(load, source) for name, source in named.items()}
    return SharedResult(pipeline(read_pieces(readers, partial(warnings.warn, stacklevel=3))))


def load_together(path: FilePath) -> SharedResult:
    """Open the JSON that `discover_together` or ``motivic discover --together`` saved."""
    return SharedResult(read_joint_json(Path(path)))


def _named(scores: FilePath | Iterable[FilePath | Score]) -> dict[str, Path | Score]:
    sources: dict[Path, Path | Score] = {}
    for each in [scores] if isinstance(scores, str | os.PathLike | Score) else scores:
        if isinstance(each, str | os.PathLike):
            sources |= {path: path for path in expand_folders([Path(each)])}
        elif isinstance(each, Score) and each.source and each.source not in sources:
            sources[each.source] = each
        else:
            raise ParameterError("scores without a file of their own need names: give a dict")
    return {name: sources[path] for name, path in named_files(sources).items()}
