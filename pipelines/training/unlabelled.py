"""Scores without annotations, for pseudo-labelling and pre-training."""

import csv
from pathlib import Path

from pipelines.datasets import load_dataset
from pipelines.datasets.location import data_root
from pipelines.execution.progress import track
from pipelines.inputs import scores_in
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_text
from scoreio.load import load_score
from scoreio.score import Score

INDEX = "index.tsv"


def load_unlabelled(source: str, data_dir: Path | None) -> dict[str, Score]:
    """The scores of "mozart", of a folder, or of a folder among the datasets, by name.

    A folder's ``index.tsv`` may have the columns ``file`` and ``also_in``. A file is then left
    out unless ``also_in`` is empty or "none", since it is another edition of a test piece.
    """
    if source == "mozart":
        return {piece.name: piece.score for piece in load_dataset(source, data_dir)}
    folder = Path(source) if Path(source).is_dir() else data_root(data_dir) / source
    if not folder.is_dir():
        raise InputError(f"{source}: no such folder of scores, here or in {data_root(data_dir)}")
    left_out = _marked_in_index(folder)
    paths = [path for path in scores_in(folder) if path not in left_out]
    if not paths:
        raise InputError(f"{folder}: {INDEX} leaves no scores to use")
    return {
        path.relative_to(folder).as_posix(): load_score(path)
        for path in track(paths, len(paths), "Reading scores")
    }


def _marked_in_index(folder: Path) -> set[Path]:
    if not (index := folder / INDEX).exists():
        return set()
    rows = csv.DictReader(read_text(index, 100 * MEGABYTE).splitlines(), delimiter="\t")
    if "file" not in (rows.fieldnames or ()):
        raise InputError(f"{index}: needs a column headed 'file'")
    marked = (row for row in rows if (row.get("also_in") or "none") != "none")
    return {index} | {folder / row["file"] for row in marked}
