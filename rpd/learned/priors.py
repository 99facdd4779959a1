"""What makes a motif matter to a reader, besides being likely to match an analyst's."""

import numpy as np

from rpd.learned.evidence import Evidence
from rpd.melody.passages import Passages

# Factors on a motif's odds. They were set by reading results, and checked on inner folds.
_OPENS_THE_PIECE = 2.0
_BARE_SCALE = 0.45
_ACCOMPANIES = 0.55
_USUAL_COUNT = 8
_COUNT_POWER = 0.15

_MOSTLY, _RARELY = 0.65, 0.1


def confidence(evidence: Evidence, merit: float, occurrences: Passages, prototype: int) -> float:
    """``merit``, raised for opening and pervasive ideas, lowered for scales and accompaniments."""
    lines, places = occurrences.lines, occurrences.places()
    factor = (occurrences.repeat_weight.sum() / _USUAL_COUNT) ** _COUNT_POWER
    opens = occurrences.opens_the_piece[prototype]
    is_low = np.mean(lines.pitch[places] < np.median(lines.score.pitch) - 3) > _MOSTLY
    accompanies = evidence.under_melody[places].mean() > _MOSTLY and (
        np.isin(occurrences.first, evidence.melody).mean() < _RARELY
    )
    if accompanies or (is_low and not opens):
        factor *= _ACCOMPANIES
    elif opens or evidence.melody[0] in places:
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
