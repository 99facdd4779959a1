"""The JKU Patterns Development Database (Collins, 2013), in its three published settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipelines.datasets.location import facts, find_data
from pipelines.datasets.piece import Piece
from pipelines.datasets.tables import numbers, read_columns
from scoreio.errors import InputError
from scoreio.estimators.metre import bars_from_signatures
from scoreio.load import load_score
from scoreio.results.annotation import patterns_on
from scoreio.score import Score

Points = NDArray[np.float64]

_FACTS = facts()["jku_pdd"]


def load_polyphonic(data_dir: Path | None = None) -> list[Piece]:
    """The MIREX polyphonic task."""
    unused = _FACTS["unused_in_polyphonic_task"]
    return [
        _piece(_read_score(folder), _read_motifs(folder, unused))
        for folder in _folders("polyphonic", data_dir)
    ]


def load_monophonic(data_dir: Path | None = None) -> list[Piece]:
    """The MIREX monophonic task, in which a contrapuntal piece's voices are laid end to end."""
    return [
        _piece(_read_score(folder), _read_motifs(folder))
        for folder in _folders("monophonic", data_dir)
    ]


def load_mixed(data_dir: Path | None = None) -> list[Piece]:
    """Polyphonic input with monophonic labels, as Wang et al. (2025) scored it.

    They discard occurrences that end after the polyphonic piece does, which leaves only the top
    voice of a contrapuntal piece, and they have their own file of motif notes.
    """
    motif_notes = find_data("tismir2025/datasets/jkupdd_clean", data_dir)
    pieces = []
    for number, folder in enumerate(_folders("polyphonic", data_dir), start=1):
        score = _read_score(folder)
        end = score.onset[-1] / score.ticks_per_crotchet
        motifs = [
            [points for points in motif if points[:, 0].max() <= end]
            for motif in _read_motifs(folder.with_name("monophonic"))
        ]
        labelled = patterns_on(score, [[_labelled_points(motif_notes / f"{number:02}-1.csv")]])
        piece = _piece(score, [motif for motif in motifs if len(motif) > 1])
        pieces.append(replace(piece, labels=labelled.covered(len(score))))
    return pieces


def _folders(texture: str, data_dir: Path | None) -> Iterator[Path]:
    root = find_data("jku-pdd/groundTruth", data_dir)
    return (root / name / texture for name in _FACTS["pieces"])


def _piece(score: Score, motifs: list[list[Points]]) -> Piece:
    truth = patterns_on(score, motifs, name=score.name)
    return Piece(Path(score.name).stem, score, truth, truth.covered(len(score)))


def _read_score(folder: Path) -> Score:
    if (path := next(folder.glob("csv/*.csv"), None)) is None:
        raise InputError(f"{folder / 'csv'}: the notes are missing; run `motivic data fetch`")
    score = load_score(path)
    numerator, denominator = _FACTS["pieces"][folder.parent.name]
    signature = (0, numerator, denominator)
    bars = bars_from_signatures([signature], score.onset, score.duration, score.ticks_per_crotchet)
    return replace(score, bars=bars, estimated=score.estimated - {"bars"}, title=folder.parent.name)


def _read_motifs(folder: Path, unused_annotators: Sequence[str] = ()) -> list[list[Points]]:
    motifs = [
        [
            np.loadtxt(path, delimiter=",", ndmin=2)
            for path in sorted(motif.glob("occurrences/csv/occ*.csv"), key=_occurrence_number)
        ]
        for motif in sorted(folder.glob("repeatedPatterns/*/*/"))
        if motif.parent.name not in unused_annotators
    ]
    if not motifs or not all(motifs):
        raise InputError(f"{folder}: annotations are missing; run `motivic data fetch`")
    return motifs


def _occurrence_number(path: Path) -> int:
    return int(path.stem.removeprefix("occ"))


def _labelled_points(path: Path) -> Points:
    notes = read_columns(path)
    points = np.column_stack((numbers(notes["onset"]), numbers(notes["midi_number"])))
    return points[np.array(notes["type"]) != ""]
