"""Peer features, from the other matches: a motif's statements resemble and follow one another."""

import numpy as np

from rpd.search.paths import Paths
from rpd.search.texture import Texture
from scoreio.arrays import Features, Floats
from scoreio.jit import kernel

_PEERS = 200
_SETTING = (
    "place in bar",
    "no rest at opening",
    "no rest at close",
    "weaker opening",
    "weaker close",
    "covered",
    "inner",
    "durations",
)
_NEARBY_BARS = 12


def chance_of(logit: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logit / 2)


def peer_features(
    texture: Texture, paths: Paths, size: int, own: Features, logit: np.ndarray
) -> Features:
    """Features of paths that do not overlap, given in falling order of a first ``logit``."""
    score, (_, bar, _) = texture.score, texture.metre
    steps, gaps = (
        np.nan_to_num(np.diff(paths.table(column[paths.row], size, np.nan)), nan=99)
        for column in (score.morphetic, score.onset)
    )
    setting = np.column_stack([own[name] for name in _SETTING])
    links = max(size - 1, 1)
    melody, contour, rhythm = (_apart(table) / links for table in (steps, np.sign(steps) / 2, gaps))
    surroundings = _apart(setting)

    first, last = paths.row[paths.first], paths.row[paths.last]
    start, stop = (texture.graph.time[rows][:, None] / bar[first[0]] for rows in (first, last))
    since = (start - start[:_PEERS].T).astype(np.float32)
    together = (start < stop[:_PEERS].T) & (stop > start[:_PEERS].T)
    span = max(float(stop[0, 0] - start[0, 0]), 0.5)
    unlike = melody + contour + 3 * rhythm
    kinships = {
        "same": melody + rhythm == 0,
        "alike": np.exp(-unlike - melody - contour),
        "alike in setting": np.exp(-unlike - surroundings),
        "in sequence": np.exp(-np.abs(since) / (4 * span) - unlike - surroundings / 2) * ~together,
        "nearby": np.exp(-np.abs(since) / _NEARBY_BARS) * ~together,
        "together": together,
    }
    belief = chance_of(logit[:_PEERS]).astype(np.float32)
    features = {
        "first": logit,
        "first, near 0": logit.clip(-3, 0),
        "rank": np.log1p(np.arange(len(paths))),
        "believed": np.full(len(paths), np.log(belief.sum() + 0.01)),
        "firmly believed": np.full(len(paths), np.log(chance_of(logit - 2).sum() + 0.1)),
        "crowd": np.log1p(np.exp(-((logit[:, None] - logit[:_PEERS]) ** 2) / 2).sum(axis=1)),
    }
    for name, kinship in kinships.items():
        np.fill_diagonal(kinship, 0)
        features |= {
            f"{name}: best": (kinship * belief).max(axis=1),
            f"{name}: believed": np.log1p(kinship @ belief),
            f"{name}: all": np.log1p(kinship.sum(axis=1)),
        }
    return features


def _apart(table: np.ndarray) -> Floats:
    return _distances(np.ascontiguousarray(table, np.float32), min(len(table), _PEERS))


@kernel
def _distances(table: Floats, peers: int) -> Floats:
    """From each row to each of the first: the sum of the columns' own, up to 1 each."""
    distance = np.zeros((len(table), peers), np.float32)
    for row in range(len(table)):
        for column in range(table.shape[1]):
            for other in range(peers):
                distance[row, other] += min(abs(table[row, column] - table[other, column]), 1)
    return distance
