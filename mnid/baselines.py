"""Note filters that need no training: the skyline, the labels, and stored probabilities."""

import csv
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mnid.protocol import Provenance
from scoreio.arrays import Floats, Mask
from scoreio.errors import InputError
from scoreio.files import MEGABYTE, read_text
from scoreio.results.annotation import nearest_rows
from scoreio.score import Score

_COLUMNS = ("onset", "pitch", "probability")


class Skyline:
    """Keeps a note if nothing higher sounds during at least half of it (Wang et al., 2025)."""

    def probabilities(self, score: Score) -> Floats:
        times, index = np.unique([score.onset, score.onset + score.duration], return_inverse=True)
        start, end = index.reshape(2, -1)
        uncovered = np.diff(times)
        on_top = np.zeros(len(score), np.int64)
        for pitch in np.unique(score.pitch)[::-1]:
            notes = np.flatnonzero(score.pitch == pitch)
            elapsed = np.concatenate(([0], np.cumsum(uncovered)))
            on_top[notes] = elapsed[end[notes]] - elapsed[start[notes]]
            starts, ends = (np.bincount(x[notes], minlength=len(times)) for x in (start, end))
            uncovered[np.cumsum(starts - ends)[:-1] > 0] = 0
        return (2 * on_top >= score.duration).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Oracle:
    """Keeps the notes that are labelled as motif notes in one piece: the best a filter can do."""

    labels: Mask

    def probabilities(self, score: Score) -> Floats:
        return self.labels.astype(np.float32)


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
