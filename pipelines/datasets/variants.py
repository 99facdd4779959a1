"""A piece as a user might bring it: with less information, or with its repeats not written out."""

from dataclasses import replace

import numpy as np

from pipelines.datasets.piece import Piece
from scoreio.arrays import Mask
from scoreio.bars import Bars
from scoreio.build import make_score
from scoreio.patterns import Patterns


def bare(piece: Piece) -> Piece:
    """The piece given as onsets, pitches and durations; its rows and labels are unchanged."""
    score = piece.score
    return replace(
        piece,
        score=make_score(
            score.onset,
            score.duration,
            score.pitch,
            score.ticks_per_crotchet,
            title=score.title,
            source=score.source,
        ),
    )


def without_repeats(piece: Piece) -> Piece:
    """The piece as printed: each bar only as it is first played, with the gaps closed up.

    An occurrence that crosses a cut stays if the first playing supplies the notes that were cut.
    A motif left with one occurrence is dropped.
    """
    bars = piece.score.bars
    _, first, which = np.unique(bars.number, return_index=True, return_inverse=True)
    first_playing = first[which]
    # Neighbours that share a number are one printed bar, split in two.
    printed_bar = np.cumsum(np.diff(bars.number, prepend=bars.number[0]) != 0)
    repeated = printed_bar[first_playing] != printed_bar
    if not repeated.any():
        return piece

    cut = np.diff(bars.start, append=bars.start[-1]) * repeated
    start = bars.start - np.cumsum(cut) + cut
    start[repeated] = start[first_playing[repeated]]
    bar = bars.index_at(piece.score.onset)
    onset = piece.score.onset - bars.start[bar] + start[bar]
    kept = ~repeated[bar]
    score = replace(
        piece.score.select(kept), onset=onset[kept], bars=_rows(bars, ~repeated, start=start)
    )

    new_row = score.rows_at(onset, piece.score.pitch)
    shift = onset - piece.score.onset
    motifs = [
        [
            new_row[rows]
            for rows in motif
            if kept[rows].any() and new_row[rows].min() >= 0 and not np.ptp(shift[rows])
        ]
        for motif in piece.truth
    ]
    truth = Patterns.from_lists(motif for motif in motifs if len(motif) > 1)
    return replace(piece, score=score, truth=truth, labels=truth.covered(len(score)))


def _rows(bars: Bars, keep: Mask, **new_columns: np.ndarray) -> Bars:
    return Bars(**{name: column[keep] for name, column in (vars(bars) | new_columns).items()})


# In the order in which they are applied: repeats are found by the bar numbers that `bare` hides.
VARIANTS = {"without-repeats": without_repeats, "bare": bare}
