"""A score as it would be printed, with signs in place of the repeats that it plays out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rpd.levels.repeats import Repeat, usual_bar
from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask
from scoreio.bars import Bars
from scoreio.score import Score

_LITERAL, _DA_CAPO_BARS, _LONG_REST_BARS = 0.97, 16, 2.5


class Printed(NamedTuple):
    """``row`` has, for each row that is ``played``, the row of the ``score`` for it, or -1."""

    score: Score
    played: Score
    row: Ints
    kept: Mask

    def playings(self, rows: Ints) -> list[Ints]:
        """The played rows of a printed passage, for each time that it is heard."""
        middle, onset = rows[len(rows) // 2], self.score.onset
        lags = self.played.onset[self.row == middle] - onset[middle]
        found = (self.played.rows_at(onset[rows] + lag, self.score.pitch[rows]) for lag in lags)
        return [each[each >= 0] for each in found if np.mean(each >= 0) > 0.5]


def is_lone_part(texture: Texture) -> bool:
    """Whether it is one line that rests for bars on end, as a singer does while the band plays."""
    longest = np.diff(texture.score.onset).max(initial=0) / usual_bar(texture.score)
    return bool(texture.is_top.mean() > 0.9 and longest > _LONG_REST_BARS)


def as_printed(score: Score, repeats: Sequence[Repeat]) -> Printed | None:
    """Whole bars are cut from each return, the longest first, and the gaps are closed up."""
    bar, onset = int(usual_bar(score)), score.onset
    cuts: list[tuple[int, int, int]] = []
    for each in sorted(repeats, key=lambda each: each.start - each.stop):
        start, stop = each.start + each.lag, each.stop + each.lag
        is_da_capo = stop - start >= _DA_CAPO_BARS * bar and stop > onset[-1] - bar
        is_sign = each.is_written_out or (is_da_capo and not each.semitones)
        for begin, end, _ in sorted(cuts):
            if begin < stop and start < end:
                start, stop = (end, stop) if begin <= start else (start, begin)
        if is_sign and stop - start >= bar and each.likeness > _LITERAL:
            cuts.append((start, stop - (stop - start) % bar, each.lag))
    if not cuts:
        return None
    first, bars = onset.copy(), score.bars
    for start, stop, lag in sorted(cuts, reverse=True):
        first[(start <= first) & (first < stop)] -= lag
    starts, stops, _ = np.array(cuts).T

    def closed_up(ticks: Ints) -> Ints:
        return ticks - (ticks[:, None].clip(starts, stops) - starts).sum(axis=1)

    is_kept = closed_up(bars.start + 1) > closed_up(bars.start)
    columns = vars(bars) | {"start": closed_up(bars.start)}
    printed = replace(
        score.select(first == onset),
        onset=closed_up(onset[first == onset]),
        bars=Bars(**{name: column[is_kept] for name, column in columns.items()}),
    )
    return Printed(printed, score, printed.rows_at(closed_up(first), score.pitch), first == onset)
