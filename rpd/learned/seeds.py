"""Groups of figures that may be motifs, cut from a cluster tree at several heights."""

from typing import NamedTuple

import numpy as np

from scoreio.arrays import Mask

_CUTS = (0.3, 0.45, 0.6, 0.75, 0.9)
_SEEDS_PER_CUT = 16


class Seeds(NamedTuple):
    """A row of ``members`` marks the figures of one group.

    ``cohesion`` is the similarity at which the group formed, and ``rival`` that at which it joins
    another. Groups from different cuts may contain one another.
    """

    members: Mask
    cohesion: np.ndarray
    rival: np.ndarray


def plant_seeds(similarity: np.ndarray, weight: np.ndarray) -> Seeds:
    """The weightiest groups at each cut."""
    tree = cluster_tree(similarity, np.sqrt(weight))
    by_weight = np.argsort(-(tree.members @ weight), kind="stable")
    cohesion, rival = tree.cohesion[by_weight], tree.rival[by_weight]
    cuts = [by_weight[(cohesion >= cut) & (rival < cut)][:_SEEDS_PER_CUT] for cut in _CUTS]
    chosen = np.unique(np.concatenate(cuts))
    return Seeds(*(column[chosen] for column in tree))


def cluster_tree(similarity: np.ndarray, weight: np.ndarray) -> Seeds:
    """Every node of an average-linkage tree. SciPy's cannot weight the leaves."""
    count = len(weight)
    tree = Seeds(np.eye(2 * count - 1, count, dtype=bool), *np.ones((2, 2 * count - 1)))
    tree.rival[-1] = 0
    linkage, weight, node = similarity.astype(np.float64), weight.copy(), np.arange(count)
    np.fill_diagonal(linkage, -np.inf)
    for new in range(count, 2 * count - 1):
        a, b = divmod(int(linkage.argmax()), count)
        tree.members[new] = tree.members[node[a]] | tree.members[node[b]]
        tree.cohesion[new] = tree.rival[node[a]] = tree.rival[node[b]] = linkage[a, b]
        linkage[a] = linkage[:, a] = np.average(linkage[[a, b]], axis=0, weights=weight[[a, b]])
        linkage[b] = linkage[:, b] = -np.inf
        weight[a] += weight[b]
        node[a] = new
    return tree
