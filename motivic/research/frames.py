"""Data frames, with the columns of the CSV that the commands write."""

import io
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from motivic import output
from motivic.api import load
from motivic.research.comparison import RunComparison
from motivic.result import Result
from motivic.tables.comparison import COLUMNS, comparison_rows
from pipelines.datasets import Piece
from pipelines.evaluation.runs import Run
from scoreio.score import Score
from scoreio.tables.note_csv import write_note_csv

_TEXT_COLUMNS = ("label", "part", "note", "level", "relation", "variant", "name", "doubled_by")


def frame_of(source: Any) -> pd.DataFrame:
    if isinstance(source, Result):
        return _of_result(source)
    if isinstance(source, Piece):
        return _of_score(source.score).assign(motif=source.labels)
    if isinstance(source, list) and source and all(isinstance(each, Piece) for each in source):
        frames = [frame_of(each).assign(piece=each.name, fold=each.fold) for each in source]
        return pd.concat(frames, ignore_index=True)
    if isinstance(source, Run):
        return _of_run(source)
    if isinstance(source, RunComparison):
        return pd.DataFrame(comparison_rows(source.runs), columns=list(COLUMNS))
    return _of_score(load(source))


def _of_score(score: Score) -> pd.DataFrame:
    return _read(write_note_csv(score).encode(), score)


def _of_result(result: Result) -> pd.DataFrame:
    """With each note's ``row`` in the score, and its probability if there was a filter."""
    score, details = result.score, result.analysis.patterns.details
    frame = _read(b"".join(output.encode(result.analysis, ".csv")), score)
    if details:
        frame["name"] = [details[motif - 1].name for motif in frame["motif"]]
    ticks = np.rint(frame["onset"].to_numpy(float) * score.ticks_per_crotchet).astype(np.int64)
    frame["row"] = rows = score.rows_at(ticks, frame["pitch"].to_numpy(np.int64))
    return (
        frame if result.probability is None else frame.assign(probability=result.probability[rows])
    )


def _read(table: bytes, score: Score) -> pd.DataFrame:
    """Names are put back as they are, since CSV guards them against spreadsheets."""
    frame = pd.read_csv(
        io.BytesIO(table),
        dtype=dict.fromkeys(_TEXT_COLUMNS, str) | {"onset": float, "duration": float},
        keep_default_na=False,
        na_values={"confidence": [""], "closeness": [""]},
    )
    if "part" in frame:
        frame["part"] = [score.staff_names[staff] for staff in frame["staff"]]
    return frame


def _of_run(run: Run) -> pd.DataFrame:
    """A row for each piece, or for each seed and piece."""
    rows = [
        ({"seed": seed} if run.seeds else {})
        | {"piece": piece.name, "fold": piece.fold, "patterns": piece.patterns}
        | {"notes": asdict(piece.notes), **asdict(piece.metrics)}
        for seed, each in (run.seeds or {0: run}).items()
        for piece in each.pieces
    ]
    return pd.json_normalize(rows, sep="_")
