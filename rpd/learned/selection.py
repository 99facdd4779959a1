"""Step 4: make a candidate motif of each cluster, score each, and choose some that differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from rpd.learned.clusters import Clusters
from rpd.learned.priors import confidence
from rpd.learned.ranked import MOST_SHARED, RankedMotif
from rpd.learned.repeats import really_repeats
from rpd.learned.segments import Segmentation
from rpd.melody.passages import Passages
from scoreio.arrays import Features, Floats, Ints

# An occurrence needs this score in step 3, and this share of its motif's best score.
_LEAST_FIT = 0.02
_LEAST_RELATIVE_FIT = 0.18
# A prototype is at least this plain, against the plainest statement.
_PLAIN_ENOUGH, _COPIES_POWER = 0.6, 0.35
# Between these closenesses to the prototype its score earns this credit, and below them none.
_CLOSENESS, _CREDIT = (0.1, 0.55), (0.25, 1)
# A figure that is this far from the prototype, and about as common, is an idea of its own.
_OTHER_IDEA, _IDEA_COPIES = 0.4, 3
_ROUNDS, _UNCOMPARED = 2, 0.7


class Fits(NamedTuple):
    """Indices into the shortlist, and step 3's scores for them as occurrences of a cluster."""

    cluster: int
    passage: Ints
    fit: Floats
    prototype: int = 0

    def narrowed(self, shortlist: Passages, value: np.ndarray) -> Self:
        """In order of time, the passages of the greatest total value that do not overlap."""
        worthwhile = np.flatnonzero(value > 0)
        chosen = worthwhile[shortlist[self.passage[worthwhile]].best_apart(value[worthwhile])]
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
        notes = np.zeros((len(self.chosen), len(lines)), np.float32)
        for covered, occurrences in zip(notes, self.occurrences, strict=True):
            covered[lines.moment[occurrences.places()]] = 1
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
            **self.clusters.segmentation.evidence.context(len(rows)),
            "rivals alike": np.log(dice.sum(axis=1)),
            "rivals overlapping": np.log(shared.sum(axis=1)),
            "likeness to rivals": (dice * shared).sum(axis=1) / shared.sum(axis=1),
            "size against rivals": np.log(size * shared.sum(axis=1) / (shared @ size)),
            "total fit against the best": own["total fit"] - own["total fit"].max(),
        }

    def ranked(self, merit: Floats) -> list[RankedMotif]:
        """Best first. A candidate loses by what it shares with a better one, or drops out."""
        prototypes = [each.prototype for each in self.chosen]
        evidence = self.clusters.segmentation.evidence
        left = np.array(
            list(map(partial(confidence, evidence), merit[:, 0], self.occurrences, prototypes))
        )
        models = Passages.join(
            [x[[at]] for x, at in zip(self.occurrences, prototypes, strict=True)]
        )
        named_alike = models.keys("figure")[:, None] == models.keys("figure")
        named_alike |= models.first[:, None] == models.first
        motifs = []
        while left.max() > 0:
            best = int(left.argmax())
            motif = RankedMotif(self.occurrences[best], prototypes[best], float(left[best]))
            motifs.append(motif.with_halves_joined())
            duplicate = named_alike[best] | (self._shared[best] > MOST_SHARED)
            left *= np.where(duplicate, 0, 1 - self._shared[best] / 2)
        return motifs


def _occurrences(segmentation: Segmentation, offered: Fits) -> Fits:
    """Choose occurrences, then choose again in favour of those that are like the prototype.

    Analysts group loosely, and so do the scorers. A reader must be able to see the likeness.
    Aligning is slow, so only the passages that get chosen are compared.
    """
    shortlist, fit = segmentation.shortlist, offered.fit[:, 2]
    least = max(_LEAST_FIT, _LEAST_RELATIVE_FIT * fit.max())
    rough = offered.narrowed(shortlist, fit - least)
    if len(rough.passage) < 2:
        return rough
    figure = segmentation.shortlist_figure
    prototype = _first_plain_statement(segmentation, rough)
    chosen = rough
    copies = np.bincount(figure[rough.passage], minlength=figure.max() + 1)
    is_common = copies[figure[offered.passage]] >= max(_IDEA_COPIES, copies[figure[prototype]] / 2)
    for left in reversed(range(_ROUNDS)):
        near = segmentation.closeness(prototype, chosen.passage)[figure[offered.passage]]
        credit = np.interp(near, _CLOSENESS, _CREDIT, left=0)
        credit[is_common & (near < _OTHER_IDEA)] = 0
        credit[np.isnan(near)] = _UNCOMPARED * (left > 0)
        chosen = offered.narrowed(shortlist, fit * credit - least)
    # Stretto may have displaced the prototype itself.
    near = near[np.searchsorted(offered.passage, chosen.passage)]
    return chosen._replace(prototype=int(near.argmax()) if len(near) else 0)


def _first_plain_statement(segmentation: Segmentation, statements: Fits) -> int:
    """Musicians name a motif after it, above all if it opens the piece and is like the others.

    A statement is plain if it fits well, and its very figure comes again.
    """
    shortlist, passage = segmentation.shortlist, statements.passage
    figure = segmentation.shortlist_figure[passage]
    copies = np.bincount(figure, shortlist.repeat_weight[passage])[figure]
    plainness = statements.fit[:, 2] * copies**_COPIES_POWER
    first = np.argmax(plainness >= _PLAIN_ENOUGH * plainness.max())
    if shortlist.opens_the_piece[passage[0]]:
        first *= segmentation.closeness(passage[first], passage[:1])[figure[0]] < _CLOSENESS[1]
    return int(passage[np.argmax(figure == figure[first])])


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
        "lines": shortlist.lines.line[occurrences.first],
    }
    lines, places = shortlist.lines, occurrences.places()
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
        "inside": segmentation.evidence.inside[places].mean(),
        "doublers": np.log(lines.doublers[places].mean()),
        "usual wait": np.log1p(np.median(np.diff(time))),
        "after rests": np.mean((lines.gap > lines.duration)[occurrences.first - 1]),
        "share of the likely notes": np.log(
            segmentation.evidence.inside[places].sum() / segmentation.evidence.likely_notes
        ),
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
