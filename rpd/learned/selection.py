"""Step 4: make a candidate motif of each cluster, score each, and choose some that differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from rpd.learned.clusters import Clusters
from rpd.learned.priors import confidence
from rpd.learned.ranked import RankedMotif
from rpd.learned.repeats import really_repeats
from rpd.learned.segments import Segmentation
from rpd.melody.passages import Passages
from scoreio.arrays import Features, Floats, Ints

# An occurrence needs this score in step 3, and this share of its motif's best score.
_LEAST_FIT = 0.03
_LEAST_RELATIVE_FIT = 0.33
_EXACT_BONUS = 0.3
_PLAIN_LIKENESS = 0.65
# Of the smaller motif's notes.
_MOST_SHARED = 0.5


class Fits(NamedTuple):
    """Indices into the shortlist, and step 3's scores for them as occurrences of a cluster."""

    cluster: int
    passage: Ints
    fit: Floats

    def prototype(self, shortlist: Passages) -> int:
        """Musicians name a motif after its first clear statement, above all an opening one."""
        needed = np.where(shortlist.opens_the_piece[self.passage], 0.3, 0.75)
        return int(np.argmax(self.fit[:, 2] >= needed * self.fit[:, 2].max()))

    def narrowed(self, shortlist: Passages, value: np.ndarray) -> Self:
        """In order of time, the passages of the greatest total value that do not overlap."""
        chosen = shortlist[self.passage].best_apart(value)
        return self._replace(passage=self.passage[chosen], fit=self.fit[chosen])


@dataclass(frozen=True, eq=False)
class CandidateMotifs:
    """Rival readings, many of them near-duplicates, each ``chosen`` from all that was ``offered``.

    The scorer gives each one's three-layer F1 against the true motif that is most like it.
    """

    SCORER: ClassVar[str] = "motif"

    clusters: Clusters
    offered: list[Fits]
    chosen: list[Fits]

    @classmethod
    def of(cls, clusters: Clusters, blocks: Sequence[tuple[Ints, Ints, Floats]]) -> Self:
        """From the clusters, passages and scores of each block of step 3."""
        cluster, passage, fit = map(np.concatenate, zip(*blocks, strict=True))
        segmentation, candidates = clusters.segmentation, cls(clusters, [], [])
        for index in range(len(clusters)):
            own = np.flatnonzero(cluster == index)
            offered = Fits(index, passage[own], fit[own])
            chosen = _occurrences(segmentation, offered)
            if really_repeats(segmentation.shortlist[chosen.passage]):
                candidates.offered.append(offered)
                candidates.chosen.append(chosen)
        return candidates

    @cached_property
    def occurrences(self) -> list[Passages]:
        return [self.clusters.segmentation.shortlist[each.passage] for each in self.chosen]

    @cached_property
    def _common(self) -> np.ndarray:
        """How many notes each pair of candidates shares."""
        lines = self.occurrences[0].lines
        notes = np.zeros((len(self.chosen), len(lines.score)), np.float32)
        for covered, occurrences in zip(notes, self.occurrences, strict=True):
            covered[lines.row[occurrences.places()]] = 1
        return notes @ notes.T

    @cached_property
    def _shared(self) -> np.ndarray:
        """`_common` as a share of the smaller."""
        size = self._common.diagonal()
        return self._common / np.minimum(size[:, None], size)

    def features(self) -> Features:
        rows = [_describe(self.clusters, *x) for x in zip(self.offered, self.chosen, strict=True)]
        own = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        size, shared = self._common.diagonal(), self._shared
        dice = 2 * self._common / (size[:, None] + size)
        return own | {
            "rivals alike": np.log(dice.sum(axis=1)),
            "rivals overlapping": np.log(shared.sum(axis=1)),
            "likeness to rivals": (dice * shared).sum(axis=1) / shared.sum(axis=1),
            "size against rivals": np.log(size * shared.sum(axis=1) / (shared @ size)),
            "total fit against the best": own["total fit"] - own["total fit"].max(),
        }

    def ranked(self, merit: Floats) -> list[RankedMotif]:
        """Best first. A candidate loses by what it shares with a better one, or drops out."""
        shortlist = self.clusters.segmentation.shortlist
        prototypes = [each.prototype(shortlist) for each in self.chosen]
        left = np.array(list(map(confidence, merit[:, 0], self.occurrences, prototypes)))
        models = Passages.join(
            [x[[at]] for x, at in zip(self.occurrences, prototypes, strict=True)]
        )
        named_alike = models.keys("figure")[:, None] == models.keys("figure")
        named_alike |= models.first[:, None] == models.first
        motifs = []
        while left.max() > 0:
            best = int(left.argmax())
            motifs.append(RankedMotif(self.occurrences[best], prototypes[best], float(left[best])))
            duplicate = named_alike[best] | (self._shared[best] > _MOST_SHARED)
            left *= np.where(duplicate, 0, 1 - self._shared[best] / 2)
        return motifs


def _occurrences(segmentation: Segmentation, offered: Fits) -> Fits:
    """Choose occurrences, then choose again in favour of those that are like the prototype.

    Analysts group loosely, and so do the scorers. A reader must be able to see the likeness.
    """
    shortlist, fit = segmentation.shortlist, offered.fit[:, 2]
    least = max(_LEAST_FIT, _LEAST_RELATIVE_FIT * fit.max())
    rough = offered.narrowed(shortlist, fit - least)
    if len(rough.passage) < 2:
        return rough
    prototype, figure = rough.passage[[rough.prototype(shortlist)]], segmentation.shortlist_figure
    value = fit + _EXACT_BONUS * fit.max() * (figure[offered.passage] == figure[prototype])
    hopeful = np.flatnonzero(value > least)
    others = shortlist[offered.passage[hopeful]]
    likeness = segmentation.similarity.plain(shortlist[prototype], others)[0]
    value[hopeful] *= np.minimum(likeness / _PLAIN_LIKENESS, 1) ** 2
    return offered.narrowed(shortlist, value - least)


def _describe(clusters: Clusters, offered: Fits, chosen: Fits) -> dict[str, float]:
    segmentation = clusters.segmentation
    shortlist, occurrences = segmentation.shortlist, segmentation.shortlist[chosen.passage]
    weight, time = shortlist.repeat_weight[chosen.passage], shortlist.time[chosen.passage]
    log_size, end = np.log(occurrences.size), shortlist.time.max() + 1
    widest = offered.narrowed(shortlist, offered.fit[:, 0] - 0.1)
    found, findable = (shortlist.repeat_weight[x.passage] @ x.fit[:, 0] for x in (chosen, widest))
    scores = {"fit": chosen.fit, "quality": segmentation.quality[chosen.passage]}
    varieties = {
        "twelfths of the piece": (12 * time / end).astype(int),
        "figures": segmentation.shortlist_figure[chosen.passage],
        "first pitch classes": shortlist.lines.pitch[occurrences.first] % 12,
    }
    return {
        "total fit": np.log(weight @ chosen.fit[:, 1]),
        "count": np.log(weight.sum()),
        **{
            f"mean {name} {power}": mean
            for name, table in scores.items()
            for power, mean in zip((1, 2, 4), weight @ table / weight.sum(), strict=True)
        },
        "best fit": chosen.fit[:, 1].max(),
        "share of the findable": found / max(found, findable),
        "inside": segmentation.evidence.inside[occurrences.places()].mean(),
        "size": log_size.mean(),
        "spread of sizes": log_size.std(),
        "bars": np.log(occurrences.span / occurrences.bar_length).mean(),
        "at the opening": np.exp(-time[0] / 4),
        "first time": time[0] / end,
        **{name: np.log(len(set(values.tolist()))) for name, values in varieties.items()},
        "cohesion": clusters.nodes.cohesion[chosen.cluster],
        "nearest rival": clusters.nodes.rival[chosen.cluster],
        "cluster weight": np.log(clusters.weight[chosen.cluster]),
    }
