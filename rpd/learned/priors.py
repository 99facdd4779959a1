"""What makes a motif matter to a reader, besides being likely to match an analyst's."""

import numpy as np

from rpd.melody.passages import Passages

# Factors on a motif's odds. They were set by reading results, and checked on inner folds.
_OPENS_THE_PIECE = 2.0
_BARE_SCALE = 0.45
_IN_THE_BASS = 0.55
_USUAL_COUNT = 8
_COUNT_POWER = 0.15


def confidence(merit: float, occurrences: Passages, prototype: int) -> float:
    """``merit``, raised for opening and pervasive ideas, lowered for scales and bass figures."""
    lines = occurrences.lines
    low = lines.pitch[occurrences.places()] < np.median(lines.score.pitch) - 3
    factor = (occurrences.repeat_weight.sum() / _USUAL_COUNT) ** _COUNT_POWER
    if low.mean() > 0.7:
        factor *= _IN_THE_BASS
    elif occurrences.opens_the_piece[prototype]:
        factor *= _OPENS_THE_PIECE
    moves = slice(occurrences.first[prototype], occurrences.last[prototype])
    if _is_scale(lines.step[moves], lines.gap[moves]):
        factor *= _BARE_SCALE
    return float(factor * merit / (factor * merit + 1 - merit))


def _is_scale(step: np.ndarray, gap: np.ndarray) -> bool:
    if len(step) < 6:
        return False
    onward = (np.abs(step[1:]) == 1) & (step[1:] == step[:-1])
    return bool(np.mean(gap == np.median(gap)) > 0.75 and onward.mean() > 0.7)
