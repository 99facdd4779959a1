"""Step 3: take each cluster back to the score, and ask which passages are its occurrences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from rpd.learned.clusters import Clusters
from rpd.learned.segments import Segmentation, distance_to
from rpd.melody.passages import Passages
from rpd.melody.similarity import ALPHABETS
from scoreio.arrays import Features, Floats, Ints
from scoreio.kernels.threads import map_in_threads
from scoreio.lines import classes_of

# A passage is worth asking about if it passes either, or overlaps one of the cluster's segments.
_LEAST_COSINE = 0.65
_LEAST_IN_COMMON = 0.7
# These keep memory flat.
_PASSAGES_AT_A_TIME, _FIGURES_AT_A_TIME = 4096, 512


@dataclass(frozen=True, eq=False)
class Memberships:
    """Pairs of a ``cluster`` and a ``passage`` of the shortlist, in that order.

    The scorer gives the passage's overlap with a true occurrence of the cluster's motif, and that
    to the powers 2 and 4. So a cluster can gain occurrences, lose some, and mend others' ends.
    """

    SCORER: ClassVar[str] = "member"

    clusters: Clusters
    cluster: Ints
    passage: Ints
    columns: Features

    @classmethod
    def in_blocks(cls, clusters: Clusters) -> Iterator[Self]:
        """The pairs for one stretch of the shortlist after another."""
        count = len(clusters.segmentation.shortlist)
        for block in np.array_split(np.arange(count), -(-count // _PASSAGES_AT_A_TIME)):
            yield cls._of(clusters, block)

    @classmethod
    def _of(cls, clusters: Clusters, block: Ints) -> Self:
        segmentation, members = clusters.segmentation, clusters.nodes.members
        passages, share = segmentation.shortlist[block], clusters.segment_share
        _, examples, kind = np.unique(segmentation.shortlist_figure[block], True, True)
        names, mean, best = _similarity(clusters, passages[examples])
        cosines = segmentation.figure_directions @ segmentation.shortlist_directions[block].T
        in_figures = _in_figures(segmentation, passages)
        cosine, covered = clusters.figure_share @ cosines, members @ in_figures
        close = (cosine > _LEAST_COSINE) | (best[0][:, kind] > _LEAST_IN_COMMON)
        cluster, passage = pair = np.nonzero((covered > 0) | close)

        figure = np.full(len(segmentation.shortlist), -1)
        figure[segmentation.segment] = segmentation.figure
        figure, quality = figure[block], np.log(segmentation.quality[block] + 1e-3)
        segments, log_size = segmentation.segments, np.log(passages.size)
        of_passages = {
            **{f"quality {power}": x for power, x in zip((1, 2, 4), quality.T, strict=True)},
            "is a segment": figure >= 0,
            "size": log_size,
            "inside": passages.mean(segmentation.evidence.inside),
            "doublers": np.log(passages.mean(passages.lines.doublers)),
            "notes in any segment": in_figures.sum(axis=0),
        }
        of_clusters = {
            "cluster weight": np.log(clusters.weight),
            "cluster quality": share @ segmentation.quality[segmentation.segment, 1],
        }
        of_both = {
            "mean cosine": cosine,
            "best cosine": np.array([cosines[each].max(axis=0) for each in members]),
            "notes in the cluster": covered,
            "affinity of its notes": clusters.figure_share @ clusters.affinity @ in_figures,
            "is in the cluster": members[:, figure] & (figure >= 0),
            "distance": np.log1p([distance_to(segments.time[x > 0], passages.time) for x in share]),
            "size against the cluster": log_size - (share @ np.log(segments.size))[:, None],
            **_agreement(clusters, passages),
        }
        at = cluster * len(examples) + kind[passage]
        columns = {
            **{f"mean {name}": x.take(at) for name, x in zip(names, mean, strict=True)},
            **{f"best {name}": x.take(at) for name, x in zip(names, best, strict=False)},
            **{name: column[passage] for name, column in of_passages.items()},
            **{name: column[cluster] for name, column in of_clusters.items()},
            **{name: table[pair] for name, table in of_both.items()},
            **segmentation.evidence.context(len(cluster)),
        }
        return cls(clusters, cluster, block[passage], columns)

    def features(self) -> Features:
        return self.columns


def _similarity(clusters: Clusters, passages: Passages) -> tuple[list[str], Floats, Floats]:
    """By measure, cluster and passage: the mean over its figures, and the best subsequences."""
    segmentation, used = clusters.segmentation, np.flatnonzero(clusters.figure_share.any(axis=0))
    share = clusters.figure_share[:, used].astype(np.float32)
    similarity, models = segmentation.similarity, segmentation.models[used]

    def compared(some: Ints) -> tuple[list[str], Floats, Floats]:
        names, measures = similarity.between(models, passages[some])
        common = measures[: len(ALPHABETS)]
        best = np.stack([common[:, row > 0].max(axis=1) for row in share], axis=1)
        return names, share @ measures, best

    lots = np.array_split(np.arange(len(passages)), len(passages) // _FIGURES_AT_A_TIME + 1)
    names, means, bests = zip(*map_in_threads(compared, lots), strict=True)
    return names[0], np.concatenate(means, axis=2), np.concatenate(bests, axis=2)


def _in_figures(segmentation: Segmentation, passages: Passages) -> np.ndarray:
    """For each figure and passage, the share of the passage's notes in the figure's segments."""
    segments, none = segmentation.segments, segmentation.figure_count
    figure = np.full(len(segments.lines), none)
    figure[segments.places()] = np.repeat(segmentation.figure, segments.size)
    cell = figure[passages.places()] * len(passages) + passages.owners()
    notes = np.bincount(cell, minlength=(none + 1) * len(passages)).reshape(none + 1, -1)
    return notes[:none] / passages.size


def _agreement(clusters: Clusters, passages: Passages) -> Features:
    """The share of each cluster with each passage's length, place in the bar, and figure."""
    segments, since_downbeat = clusters.segmentation.segments, passages.lines.since_downbeat
    both = Passages.join([segments, passages])
    kinds = {
        "span": both.span,
        "first beat": since_downbeat[both.first],
        "last beat": since_downbeat[both.last],
        "figure": both.keys("figure"),
        "line": passages.lines.line[both.first],
    }
    features = {}
    for name, values in kinds.items():
        kind = classes_of(values)
        of_segments, count = kind[: len(segments)], kind.max() + 1
        shares = np.array([np.bincount(of_segments, x, count) for x in clusters.segment_share])
        features[f"share with its {name}"] = shares[:, kind[len(segments) :]]
    return features
