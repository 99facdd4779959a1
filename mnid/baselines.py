"""Note filters that need no training."""

from dataclasses import dataclass

import numpy as np

from scoreio.arrays import Floats, Mask
from scoreio.score import Score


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
