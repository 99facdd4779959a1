"""Peer features, from the other matches: a motif's statements resemble and follow one another."""

import numpy as np

from rpd.melody.closeness import BEST_VARIED
from rpd.search.paths import Paths
from rpd.search.texture import SAME_TIME, Texture
from scoreio.arrays import Features, Floats
from scoreio.kernels.jit import kernel
from scoreio.networks.scorer import chance_of

_PEERS = 100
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
_HABITS = (
    "closeness",
    "cost",
    "missing",
    "durations",
    "place in bar",
    "covered",
    "gap at opening",
    "gap at close",
)
_NEARBY_BARS, _OPENING_BARS, _STRETCH_BARS = 12, 4, 8


def peer_features(
    texture: Texture, paths: Paths, size: int, own: Features, logit: np.ndarray
) -> Features:
    """Features of paths that do not overlap, given in falling order of a first ``logit``."""
    score, graph = texture.score, texture.graph
    steps, gaps = (
        np.nan_to_num(np.diff(paths.table(column[paths.row], size, np.nan)), nan=99)
        for column in (score.morphetic, score.onset)
    )
    links = max(size - 1, 1)
    melody, contour, rhythm = (_apart(table) / links for table in (steps, np.sign(steps) / 2, gaps))
    surroundings = _apart(np.column_stack([own[name] for name in _SETTING]))

    first, last = paths.row[paths.first], paths.row[paths.last]
    times = graph.time[first], graph.time[last], graph.time[last] + graph.length[last]
    start, stop, end = (np.array(times) / texture.metre[1][first[0]]).astype(np.float32)[..., None]
    span, bars = end[0, 0] - start[0, 0] + 1e-6, np.abs(start - start[:_PEERS].T)
    together = (start < stop[:_PEERS].T) & (stop > start[:_PEERS].T)
    between = np.maximum(start - end[:_PEERS].T, start[:_PEERS].T - end).clip(0)
    in_phase = np.abs(bars - bars.round()) < SAME_TIME
    in_staff = score.staff[first, None] == score.staff[first[:_PEERS]]
    register = np.abs(score.pitch[first, None] - score.pitch[first[:_PEERS]]).astype(np.float32)
    unlike = melody + contour + 3 * rhythm
    kinships = {
        "same": melody + rhythm == 0,
        "alike": np.exp(-unlike - melody - contour),
        "alike in setting": np.exp(-unlike - surroundings),
        "alike in phase": np.exp(-3 * unlike) * in_phase,
        "rhythm in phase": (rhythm == 0) & in_phase,
        "together": together,
    }
    in_turn = {
        "in sequence": np.exp(-bars / (4 * span) - unlike - surroundings / 2),
        "adjoining": np.exp(-between / span - unlike),
        "bars apart": np.exp(-bars / 4 - unlike) * in_phase,
        "imitating": np.exp(-bars / 2 - unlike) * ~in_staff,
        "in one line": np.exp(-bars / 3 - register / 12) * in_staff,
        "nearby": np.exp(-bars / _NEARBY_BARS),
    }
    belief = chance_of(logit[:_PEERS]).astype(np.float32)
    features = {
        "rank": np.log1p(np.arange(len(paths))),
        "crowd": np.log1p(np.exp(-((logit[:, None] - logit[:_PEERS]) ** 2) / 2).sum(axis=1)),
    }
    for name, kinship in (kinships | {k: x * ~together for k, x in in_turn.items()}).items():
        np.fill_diagonal(kinship, 0)
        features |= {
            f"{name}: best": (kinship * belief).max(axis=1),
            f"{name}: believed": np.log1p(kinship @ belief),
            f"{name}: all": np.log1p(kinship.sum(axis=1)),
        }
    others = belief * (1 - np.eye(*bars.shape, dtype=np.float32))
    others /= others.sum(axis=1, keepdims=True) + 0.3
    usual = {"phase": in_phase, "staff": in_staff, "rhythm": rhythm == 0}
    for name, values in (usual | {"melody": melody, "contour": contour}).items():
        features[f"{name}: on average"] = (values * others).sum(axis=1)
    whole = _standing(belief, start[:_PEERS, 0], start.max())
    # The likeliest path is the query, or stands in for it.
    share = belief[1:] / (belief[1:].sum() + 0.5)
    uses = {name: own[name] for name in ("transposed", "other staff")}
    uses |= {"varied": own["closeness"] <= BEST_VARIED, "adjoining": features["adjoining: best"]}
    whole |= {f"usually {name}": share @ values[1:_PEERS] for name, values in uses.items()}
    features |= {f"{name}: unusual": own[name] - share @ own[name][1:_PEERS] for name in _HABITS}
    return features | {name: np.full(len(paths), value) for name, value in whole.items()}


def _standing(belief: Floats, bar: Floats, bars: float) -> dict[str, float]:
    """Of the motif as a whole. One that opens a piece and pervades it is varied more freely."""
    firm = bar[belief >= min(0.5, belief[0])]
    return {
        "believed": np.log(belief.sum() + 0.01),
        "opens the piece": (belief * np.exp(-bar / _OPENING_BARS)).max(),
        "first heard": np.log1p(firm.min()),
        "pervades": len(np.unique(firm // _STRETCH_BARS)) / (bars / _STRETCH_BARS + 1),
    }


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
