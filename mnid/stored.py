"""A note filter that looks up probabilities which another program has saved."""

import csv
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mnid.protocol import Provenance
from scoreio.arrays import Floats
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_text
from scoreio.results.annotation import nearest_rows
from scoreio.score import Score

_COLUMNS = ("onset", "pitch", "probability")


class StoredProbabilities:
    """Reads ``NAME.csv`` for the score file ``NAME.*``, and averages over ``folders``.

    The tables have the columns onset, pitch and probability, as `motivic notes` prints them. They
    are read at once, so that workers need no access to the folders.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self._texts = {
            folder: {path.stem: read_text(path, 100 * MEGABYTE) for path in folder.glob("*.csv")}
            for folder in folders
        }
        for folder, texts in self._texts.items():
            if not texts:
                raise InputError(f"{folder}: holds no probabilities (NAME.csv) and no checkpoints")
        self.provenance = Provenance(
            weights={
                str(folder): hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()
                for folder, texts in self._texts.items()
            }
        )

    def probabilities(self, score: Score) -> Floats:
        name = Path(Path(score.name).name.removesuffix(".gz")).stem
        found = []
        for folder, texts in self._texts.items():
            path = folder / f"{name}.csv"
            if name not in texts:
                raise InputError(f"{path}: no such file; it should hold the probabilities")
            found.append(_on_rows(score, _parse(texts[name], path), path))
        return np.mean(found, axis=0, dtype=np.float32)


def _parse(text: str, path: Path) -> np.ndarray:
    try:
        header, *rows = [row for row in csv.reader(text.splitlines()) if any(row)] or [[]]
    except csv.Error as error:
        raise InputError(f"{path}: it is not CSV ({error})") from error
    header = [heading.strip().lower() for heading in header]
    if not set(_COLUMNS) <= set(header) or not rows:
        raise InputError(f"{path}: needs the comma-separated columns {', '.join(_COLUMNS)}")
    try:
        table = np.array([[row[header.index(name)] for row in rows] for name in _COLUMNS], float)
    except (ValueError, IndexError) as error:
        raise InputError(f"{path}: a value is missing or is not a number ({error})") from error
    if not np.isfinite(table).all() or table[2].min() < 0 or table[2].max() > 1:
        raise InputError(f"{path}: values must be finite, and probabilities from 0 to 1")
    return table


def _on_rows(score: Score, table: np.ndarray, path: Path) -> np.ndarray:
    onset, pitch, listed = table
    rows = nearest_rows(score, onset, pitch.astype(np.int64))
    probability = np.full(len(score), np.nan)
    np.fmax.at(probability, rows[rows >= 0], listed[rows >= 0])
    if (missing := np.flatnonzero(np.isnan(probability))).size:
        first = missing[0]
        raise InputError(
            f"{path}: has no probability for {len(missing)} of the notes, such as pitch "
            f"{score.pitch[first]} at onset {score.onset[first] / score.ticks_per_crotchet:g}"
        )
    return probability
