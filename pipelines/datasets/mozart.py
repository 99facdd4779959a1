"""The Mozart piano sonatas of Wang et al. (2025), whose labels mark the melody."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pipelines.datasets.location import facts, find_data
from pipelines.datasets.piece import Piece
from pipelines.datasets.tables import numbers, read_columns
from scoreio.arrays import Mask
from scoreio.build import make_score
from scoreio.estimators.metre import bars_from_downbeats
from scoreio.patterns import Patterns
from scoreio.score import Score

# Holds all but nine onsets, whatever the beat.
_TICKS = 384


def load_mozart(data_dir: Path | None = None) -> list[Piece]:
    """The 35 movements, in MeloID's five folds. They have no motif annotations."""
    notes, downbeats = (
        find_data(facts()["mozart"][key], data_dir) for key in ("notes", "downbeats")
    )
    pieces = []
    for name, file, fold, beat in _movements():
        onset, duration, pitch, melody = _read_notes(notes / file, beat)
        starts = np.rint(np.loadtxt(downbeats / file) * _TICKS)
        bars = bars_from_downbeats(starts, onset, duration, _TICKS)
        score = make_score(onset, duration, pitch, _TICKS, bars=bars, title=name)
        labels = _marked(score, onset[melody], pitch[melody])
        pieces.append(Piece(name, score, Patterns.from_lists([]), labels, fold))
    return pieces


def released_pseudo_labels(
    scores: Mapping[str, Score], variant: str, fold: int, data_dir: Path | None = None
) -> dict[str, Mask]:
    """The authors' "pl" or "mi" labels from one BPS-Motif fold, for `load_mozart`'s scores."""
    folders = facts()["mozart"]["released_pseudo_labels"]
    folder = find_data(folders[variant].format(fold=fold), data_dir)
    labels = {}
    for name, file, _, beat in _movements():
        onset, _, pitch, marked = _read_notes(folder / file, beat)
        labels[name] = _marked(scores[name], onset[marked], pitch[marked])
    return labels


def _movements() -> list[tuple[str, str, int, float]]:
    """The name, file, fold and crotchets in a beat of each."""
    about = facts()["mozart"]
    beats = about["crotchets_per_beat"]
    return [
        (f"mozart-{number:02}", f"{number:02}-1.csv", fold, beats.get(number, 1))
        for fold, (first, last) in enumerate(about["folds"])
        for number in range(first, last + 1)
    ]


def _read_notes(path: Path, beat: float) -> tuple[np.ndarray, ...]:
    """Onsets and durations in ticks, pitches, and which notes are marked."""
    table = read_columns(path)
    onset, duration = (
        np.rint(numbers(table[column]) * beat * _TICKS).astype(np.int64)
        for column in ("onset", "duration")
    )
    marked = (np.array(table["type"]) != "") & (duration > 0)
    return onset, duration, numbers(table["midi_number"]).astype(np.int64), marked


def _marked(score: Score, onset: np.ndarray, pitch: np.ndarray) -> Mask:
    return np.isin(np.arange(len(score)), score.rows_at(onset, pitch))
