"""Where the weightiest figures come again, in any piece."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rpd.melody.closeness import closeness
from rpd.melody.passages import Passages
from rpd.together.pool import Pool
from scoreio.arrays import Features, Floats, Ints, offsets_of
from scoreio.kernels.threads import map_in_threads
from scoreio.lines import classes_of, row_hashes

_CONTEXT_NOTES = 4  # on either side

# The odds that a passage is a return of a figure. They are rounded from a logistic regression.
_WEIGHTS = {
    "closeness": 1.3,
    "closeness in any rhythm": 2.6,
    "closeness with its context": 2.3,
    "cosine": 1.1,
    "quality": 0.55,
    "same point of its piece": 1.1,
}
_BIAS = -5.2

# How many figures are tried, and with how many passages each is compared: the least, the notes for
# each one more, and the most.
_FIGURES, _COMPARED = (150, 500, 260), (340, 300, 1_000)
# Comparing with contexts is slow, so it is done for this share of them.
_COMPARED_FULLY = 0.5
_SAME_POINT = 0.06  # of a piece's length
# An occurrence needs this share of its figure's best fit.
_LEAST_RELATIVE_FIT = 0.28
_PIECE_POWER = 0.7
_CELLS = 61  # intervals and their pairs are hashed into so many counts


class Returns(NamedTuple):
    """Indices into the pool: a figure's ``model``, and its ``occurrences`` in order of time."""

    model: int
    occurrences: Ints
    fit: np.ndarray


def find_returns(pool: Pool) -> list[Returns]:
    """A figure's returns are also those of the figures that are its returns."""
    if not len(pool.passages):
        return []
    models = _weightiest_figures(pool)
    compared, fits = [], []
    for passages, features in _comparisons(pool, models):
        logit = _BIAS + sum(weight * features[name] for name, weight in _WEIGHTS.items())
        compared.append(passages)
        fits.append(1 / (1 + np.exp(-logit)))
    passage, fit, count = np.array(compared), np.array(fits), len(pool.passages)
    kinship = np.array([np.bincount(*x, count)[models] for x in zip(passage, fit, strict=True)])
    kinship *= kinship.T
    found = []
    for at, (model, weight) in enumerate(zip(models, kinship, strict=True)):
        weight = weight / max(weight.sum(), 1e-9) + (np.arange(len(models)) == at)
        kin = np.flatnonzero(weight)
        value = np.bincount(passage[kin].ravel(), (weight[kin, None] * fit[kin]).ravel()) / 2
        least = _LEAST_RELATIVE_FIT * value.max()
        chosen = np.flatnonzero(value > least)
        chosen = chosen[pool.passages[chosen].best_apart(value[chosen] - least)]
        found.append(Returns(int(model), chosen, value[chosen]))
    return found


def _weightiest_figures(pool: Pool) -> Ints:
    """The best statement of each. Being in several pieces counts for more than being frequent."""
    passages, quality = pool.passages, pool.quality
    figure = classes_of(passages.keys("figure"))
    order = np.argsort(-quality, kind="stable")
    best = order[np.unique(figure[order], return_index=True)[1]]

    def spread(kind: Ints) -> np.ndarray:
        _, first, cell = np.unique(row_hashes(kind, pool.piece), True, True)
        in_piece = np.bincount(cell, quality * passages.repeat_weight)
        return np.bincount(kind[first], in_piece**_PIECE_POWER)[kind[best]]

    weight = spread(figure) * np.sqrt(spread(classes_of(passages.keys("melody"))))
    return best[np.argsort(-weight, kind="stable")[: _allowance(pool, *_FIGURES)]]


def _comparisons(pool: Pool, models: Ints) -> Iterator[tuple[Ints, Features]]:
    """For each model, the passages that are most like it, and how they compare with it."""
    passages, lines = pool.passages, pool.passages.lines
    odds, progress = np.log(pool.quality / (1 - pool.quality)), pool.joined.progress(lines.row)
    point, contexts, cells = progress[passages.first], with_context(passages), _cells(passages)
    count = min(_allowance(pool, *_COMPARED), len(passages))
    melody, figure, context = (
        passages.keys("melody"),
        passages.keys("figure"),
        contexts.keys("figure"),
    )

    def compared_with(model: int) -> tuple[Ints, Features]:
        cosine = pool.direction @ pool.direction[model]
        rough = cosine + cells @ cells[model] + 0.1 * odds.clip(max=0)
        near = np.sort(np.argpartition(-rough, count - 1)[:count])
        features = {
            "cosine": cosine[near],
            "quality": odds[near],
            "same point of its piece": np.exp(-np.abs(point[near] - point[model]) / _SAME_POINT),
            "closeness in any rhythm": _closeness(passages, model, near, melody, timed=False),
        }
        # Closeness in any rhythm stands in for the closeness that is not yet known.
        hope = sum(_WEIGHTS[name] * values for name, values in features.items())
        hope += _WEIGHTS["closeness"] * features["closeness in any rhythm"]
        kept = np.argsort(-hope, kind="stable")[: int(np.ceil(_COMPARED_FULLY * count))]
        near, features = near[kept], {name: values[kept] for name, values in features.items()}
        features["closeness"] = _closeness(passages, model, near, figure)
        features["closeness with its context"] = _closeness(contexts, model, near, context)
        return near, features

    return map_in_threads(compared_with, models)


def with_context(passages: Passages) -> Passages:
    line = passages.lines.line
    start, stop = (np.searchsorted(line, line[passages.first], side) for side in ("left", "right"))
    first, last = passages.first - _CONTEXT_NOTES, passages.last + _CONTEXT_NOTES
    return Passages(passages.lines, np.maximum(first, start), np.minimum(last, stop - 1))


def _allowance(pool: Pool, least: int, notes_for_one: int, most: int) -> int:
    return min(least + len(pool.joined.score) // notes_for_one, most)


def _cells(passages: Passages) -> Floats:
    """Unit vectors that count each passage's intervals and pairs of intervals."""
    step, place, owner = passages.lines.step, passages.places(), passages.owners()
    pair = (row_hashes(step, np.roll(step, -1)) % np.uint64(_CELLS)).astype(np.int64)
    counts = np.zeros((len(passages), _CELLS), np.float32)
    for cell, moves, weight in (7 * step % _CELLS, 1, 0.5), (pair, 2, 1):
        fits = place + moves <= passages.last[owner]
        np.add.at(counts, (owner[fits], cell[place[fits]]), np.float32(weight))
    return counts / np.linalg.norm(counts, axis=1, keepdims=True)


def _closeness(
    passages: Passages, model: int, chosen: Ints, keys: np.ndarray, timed: bool = True
) -> np.ndarray:
    """Of the ``chosen`` to the ``model``. Of those with the same key, one is compared."""
    _, first, kind = np.unique(keys[chosen], True, True)
    lines, some = passages.lines, passages[chosen[first]]
    prototype, rows = passages[[model]].rows()[0], lines.row[some.places()]
    return closeness(lines.score, prototype, rows, offsets_of(some.size), timed=timed)[kind]
