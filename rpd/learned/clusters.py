"""Groups of figures that may be motifs, cut from a cluster tree at several heights."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rpd.learned.segments import Segmentation
from scoreio.arrays import Floats, Mask

_CUTS = (0.3, 0.45, 0.6, 0.75, 0.9)
_CLUSTERS_PER_CUT = 16


class Nodes(NamedTuple):
    """A row of ``members`` marks the leaves under one node of a tree.

    ``cohesion`` is the similarity at which it formed, and ``rival`` that at which it joins another.
    """

    members: Mask
    cohesion: np.ndarray
    rival: np.ndarray


@dataclass(frozen=True, eq=False)
class Clusters:
    """The weightiest groups of figures at each cut. Some contain others.

    ``affinity`` has step 2's score for each pair of figures.
    """

    segmentation: Segmentation
    affinity: np.ndarray
    nodes: Nodes

    @classmethod
    def of(cls, segmentation: Segmentation, pair_scores: Floats) -> Self:
        affinity, weight = np.eye(segmentation.figure_count), segmentation.figure_weight
        left, right = np.triu_indices(len(affinity), 1)
        affinity[left, right] = affinity[right, left] = pair_scores[:, 0]
        tree = cluster_tree(affinity, np.sqrt(weight))
        order = np.argsort(-(tree.members @ weight), kind="stable")
        cohesion, rival = tree.cohesion[order], tree.rival[order]
        cuts = [order[(cohesion >= cut) & (rival < cut)][:_CLUSTERS_PER_CUT] for cut in _CUTS]
        chosen = np.unique(np.concatenate(cuts))
        return cls(segmentation, affinity, Nodes(*(column[chosen] for column in tree)))

    def __len__(self) -> int:
        return len(self.nodes.members)

    @cached_property
    def weight(self) -> np.ndarray:
        return self.nodes.members @ self.segmentation.figure_weight

    @cached_property
    def figure_share(self) -> np.ndarray:
        """A matrix that turns values of the figures into weighted means for the clusters."""
        return self.nodes.members * self.segmentation.figure_weight / self.weight[:, None]

    @cached_property
    def segment_share(self) -> np.ndarray:
        """The same for values of the segments."""
        return self.figure_share @ self.segmentation.segment_share


def cluster_tree(similarity: np.ndarray, weight: np.ndarray) -> Nodes:
    """Every node of an average-linkage tree. SciPy's cannot weight the leaves."""
    count = len(weight)
    tree = Nodes(np.eye(2 * count - 1, count, dtype=bool), *np.ones((2, 2 * count - 1)))
    tree.rival[-1] = 0
    linkage, weight, node = similarity.astype(np.float64), weight.copy(), np.arange(count)
    np.fill_diagonal(linkage, -np.inf)
    for new in range(count, 2 * count - 1):
        a, b = divmod(int(linkage.argmax()), count)
        tree.members[new] = tree.members[node[a]] | tree.members[node[b]]
        tree.cohesion[new] = tree.rival[node[a]] = tree.rival[node[b]] = linkage[a, b]
        merged = (weight[a] * linkage[a] + weight[b] * linkage[b]) / (weight[a] + weight[b])
        linkage[a] = linkage[:, a] = merged
        linkage[b] = linkage[:, b] = -np.inf
        weight[a] += weight[b]
        node[a] = new
    return tree
