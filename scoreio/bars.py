"""The bar table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoreio.arrays import Ints, freeze_arrays


@dataclass(frozen=True, eq=False)
class Bars:
    """One row for each bar, in playing order. There is always at least one.

    Attributes
    ----------
    start
        The tick of the downbeat, strictly rising. A pickup bar is counted as if it were full, so
        it starts before its first note and its beats have their usual numbers.
    length
        Ticks that the bar lasts. Long silences need no rows, so the next bar may start later.
    number
        As printed. It jumps back where a repeat is written out.
    numerator, denominator
        The time signature.
    """

    start: Ints
    length: Ints
    number: Ints
    numerator: Ints
    denominator: Ints

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.start)

    def index_at(self, ticks: ArrayLike) -> Ints:
        """The row of the bar that holds each tick, or of the nearest earlier bar, or 0."""
        return np.maximum(np.searchsorted(self.start, ticks, side="right") - 1, 0)

    def beat_crotchets(self) -> np.ndarray:
        """Crotchets in each bar's beat, which is dotted in 6/8, 9/8 and 12/8."""
        compound = (self.numerator > 3) & (self.numerator % 3 == 0)
        return np.where(compound, 12, 4) / self.denominator
