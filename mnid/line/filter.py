"""The line model as a note filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np

from mnid.checkpoint import ALL_PIECES_FILE, fold_path, joint_provenance, load_checkpoint
from mnid.devices import find_device
from mnid.isolation import blank
from mnid.line.inputs import line_input
from mnid.line.panel import Panel, PanelShape
from mnid.protocol import Provenance
from mnid.resources import shipped
from scoreio.arrays import Floats
from scoreio.score import Score

KIND = "line"


@dataclass(frozen=True, eq=False)
class LineFilter:
    """A trained panel, with the thresholds that were chosen for it."""

    panel: Panel
    threshold: float
    least_confidence: float
    provenance: Provenance

    @classmethod
    def from_checkpoints(cls, paths: Sequence[Path], device: str = "cpu") -> Self:
        """One panel of all the members in these files."""
        place = find_device(device)
        checkpoints = [load_checkpoint(path, KIND) for path in paths]
        shapes = [checkpoint.hyperparameters(PanelShape) for checkpoint in checkpoints]
        members = [
            member
            for checkpoint, shape in zip(checkpoints, shapes, strict=True)
            for member in checkpoint.restore(blank(partial(Panel.untrained, shape))).members
        ]
        return cls(
            Panel(members).to(place),
            fmean(checkpoint.header.threshold for checkpoint in checkpoints),
            fmean(shape.least_confidence for shape in shapes),
            joint_provenance(checkpoints),
        )

    @staticmethod
    @cache
    def shipped(fold: int | None, device: str) -> "LineFilter":
        """The panel that never saw BPS-Motif's test fold ``fold``, or the one that saw it all."""
        return LineFilter.from_checkpoints(
            [panel_path(shipped("checkpoints") / KIND, fold)], device
        )

    def probabilities(self, score: Score) -> Floats:
        return of_rows(score, self.panel.read(line_input(score)).probability[:, 0])


def panel_path(folder: Path, fold: int | None) -> Path:
    """Where a folder keeps one fold's panel, or the one trained on every piece."""
    return folder / ALL_PIECES_FILE if fold is None else fold_path(folder, fold)


def of_rows(score: Score, written: Floats) -> Floats:
    """For each row, the greatest value among its written notes."""
    return np.maximum.reduceat(written, np.searchsorted(score.written.row, np.arange(len(score))))
