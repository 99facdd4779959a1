"""The best phrases that do not sound together, for the last scorer to keep or drop."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rpd.levels.phrases import Phrases
from scoreio.arrays import Features, Ints, Mask
from scoreio.networks.scorer import Scorer
from scoreio.score import Score

MOST_PICKS = 10

# The share of a statement, and the notes of its start, that may sound with better ones.
OVERLAP, _SHARED_NOTES = 0.25, 3

# Of two phrases that are about as good, the one that opens the piece is taken first. One that
# lies under another part loses this share of its value.
_OPENING, _COVERED = 1.25, 0.3

# What the last scorer is told of the phrase itself: a restated tune, or part of a long return?
_OWN_FEATURES = (
    "least time between statements", "statements outside long repeats", "piece is syncopated",
    "piece is accompanied", "on top", "share that open a long repeat", "bars", "share transposed",
    "mean likeness of the bar before",
)  # fmt: skip


def pick_phrases(
    phrases: Phrases, features: Features, start: Scorer, extent: Scorer, taken: Mask
) -> tuple[Phrases, Features]:
    """The best, again and again, each with those statements that lie in time not yet ``taken``.

    The picks' own features say what each adds to those before it.
    """
    lines, taken = phrases.openings.lines, taken.copy()
    starts, extents = start(features)[:, 0], extent(features)[:, 0]
    confidence = np.cbrt(starts * extents)  # the extent is learnt as the cube of an F1
    heard = np.maximum(features["on top"], features["on the first staff"])
    favour = np.where(features["opens the piece"], _OPENING, 1) * (1 - _COVERED * (1 - heard))
    left, at = np.arange(len(phrases)), list[int]()
    has, added = phrases.has.copy(), defaultdict[str, list[float]](list)
    while len(at) < MOST_PICKS:
        is_taken, rivals = taken[lines.row], phrases.take(left)
        is_free = _free_statements(rivals, is_taken)
        value = confidence[left] * rivals.mean(is_free)
        if not value.any():
            break
        best = (value * favour[left]).argmax()
        pick, has[left[best]] = left[best], is_free[best]
        first, stop = rivals.first[best, has[pick]], rivals.stop[best, has[pick]]
        for name, each in {
            "value": value[best],
            "value against the best": value[best] / confidence.max(),
            "start": starts[pick],
            "extent": extents[pick],
            "is the first pick": not taken.any(),
            "picks before": np.log2(1 + len(at)),
            "share of the piece taken": taken.mean(),
            "as long as a pick": phrases.bars[pick] in phrases.bars[at],
            **_room(first, stop, is_taken),
        }.items():
            added[name].append(each)
        at.append(pick)
        take(lines.score, [lines.row[a:b] for a, b in zip(first, stop, strict=True)], taken)
        left = left[value > 0]
    picks = replace(phrases, has=has).take(np.array(at, int))
    own = {name: features[name][at] for name in _OWN_FEATURES}
    return picks, {name: np.array(column) for name, column in added.items()} | own


def _room(first: Ints, stop: Ints, is_taken: Mask) -> dict[str, float]:
    """How some statements lie in the free places. Room is counted in their own lengths."""
    edges = np.flatnonzero(np.concatenate(([True], is_taken, [True])))
    after = edges.searchsorted(first + 1)
    behind, ahead = first - edges[after - 1], (edges[after] - stop - 1).clip(0)
    return {
        "free statements": np.log2(len(first)),
        "share of the free notes": np.log2((stop - first).sum() / (~is_taken).sum()),
        "share that follow a pick": np.mean(behind == 0),
        "share that lead to a pick": np.mean(ahead == 0),
        "room before": np.log2(1 + behind / (stop - first)).max(),
        "room after": np.log2(1 + ahead / (stop - first)).max(),
    }


def take(score: Score, statements: list[Ints], taken: Mask) -> None:
    """Mark every note that starts during a statement."""
    for rows in statements:
        taken[slice(*np.searchsorted(score.onset, score.onset[rows[[0, -1]]] + [0, 1]))] = True


def _free_statements(phrases: Phrases, is_taken: Mask) -> Mask:
    """None for a phrase that has lost its own opening, or all its returns."""
    is_free = phrases.has & (phrases.share(is_taken) <= OVERLAP)
    is_free &= ~is_taken.take(phrases.first + _SHARED_NOTES, mode="clip")
    return is_free & is_free[:, :1] & (is_free.sum(axis=1, keepdims=True) > 1)
