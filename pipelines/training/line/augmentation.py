"""An annotated piano piece arranged as the other things that users bring."""

from dataclasses import replace

import numpy as np

from pipelines.datasets import Piece
from pipelines.datasets.variants import bare, without_repeats
from scoreio.arrays import Mask
from scoreio.lines import held_above, staff_lines
from scoreio.patterns import Patterns
from scoreio.score import Score

# How often training shows each arrangement.
SHARES = {
    "given": 0.22,
    "printed": 0.26,
    "bare": 0.2,
    "ensemble": 0.12,
    "melody": 0.08,
    "opening": 0.06,
    "excerpt": 0.06,
}


def arrangements_of(piece: Piece, generator: np.random.Generator) -> dict[str, Piece]:
    """Those of the arrangements in `SHARES` in which some motif still repeats."""
    printed = without_repeats(piece)
    ensemble, top = _as_ensemble(printed.score, split_all=generator.random() < 0.5)
    bar = printed.score.bars.index_at(printed.score.onset)
    start = generator.integers(max(bar[-1] - 24, 1))
    arrangements = {
        "given": piece,
        "printed": printed,
        "bare": bare(piece if generator.random() < 0.5 else printed),
        "ensemble": replace(printed, score=ensemble),
        "melody": _part(replace(printed, score=ensemble), top),
        "opening": _part(printed, (bar <= generator.integers(8, 25))[printed.score.written.row]),
        "excerpt": _part(printed, ((bar >= start) & (bar < start + 48))[printed.score.written.row]),
    }
    return {name: each for name, each in arrangements.items() if len(each.truth)}


def _as_ensemble(score: Score, split_all: bool) -> tuple[Score, Mask]:
    """A song or a quartet: the top line of the first staff, or of each, gets a staff of its own.

    Also marks the written notes of the first of those lines.
    """
    tops, _ = staff_lines(score, score.pitch[score.written.row])
    is_top = np.zeros(len(score.written.row), bool)
    is_top[tops.note[held_above(tops, tops.pitch) <= tops.pitch]] = True
    staff = score.written.staff - score.written.staff.min()
    staff = 2 * staff + (~is_top & (split_all | (staff == 0)))
    written = replace(score.written, staff=staff)
    return replace(score, written=written, staff_names=("",) * (staff.max() + 1)), staff == 0


def _part(piece: Piece, keep: Mask) -> Piece:
    """The written notes marked in ``keep``, with the occurrences that lie almost whole in them."""
    score = piece.score.select_written(keep)
    new_row = score.rows_at(piece.score.onset, piece.score.pitch)
    motifs = [
        [rows[rows >= 0] for old in motif if np.mean((rows := new_row[old]) >= 0) >= 0.75]
        for motif in piece.truth
    ]
    truth = Patterns.from_lists(motif for motif in motifs if len(motif) > 1)
    return replace(piece, score=score, truth=truth, labels=truth.covered(len(score)))
