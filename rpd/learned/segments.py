"""Step 2: cut the lines into segments, and ask which of their figures are one motif."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from rpd.learned.candidates import CandidatePassages
from rpd.learned.evidence import Evidence
from rpd.melody.passages import Passages
from rpd.melody.similarity import Similarity
from scoreio.arrays import Features, Floats, Ints
from scoreio.lines import classes_of

_LEAST_QUALITY = 0.05
_SHORTLIST_PER_NOTE = 0.5
# Pairs cost the square of this. Rarer figures still join motifs in step 3.
_MOST_FIGURES = 128


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The best candidates, and those of them that divide the lines best.

    Segments with the same rhythm and steps are one figure. The scorer says of each pair of
    figures, in the order of `np.triu_indices`, whether they belong to one motif.

    Attributes
    ----------
    quality
        Step 1's scores for each passage of the ``shortlist``.
    segment
        Indices into the shortlist.
    figure
        Of each segment, numbered from the weightiest.
    """

    SCORER: ClassVar[str] = "pair"

    evidence: Evidence
    shortlist: Passages
    quality: Floats
    segment: Ints
    figure: Ints

    @classmethod
    def of(cls, candidates: CandidatePassages, quality: Floats) -> Self:
        passages = candidates.passages
        segment = passages.best_disjoint(quality[:, 2] - _LEAST_QUALITY)
        best = np.argsort(-quality[:, 2], kind="stable")
        kept = np.union1d(best[: int(_SHORTLIST_PER_NOTE * len(passages.lines)) + 200], segment)

        segments = passages[segment]
        _, first, figure = np.unique(segments.keys("figure"), True, True)
        weight = np.bincount(figure, segments.repeat_weight * quality[segment, 1])
        figure = np.argsort(np.lexsort((first, -weight)))[figure]
        common = figure < _MOST_FIGURES
        segment = np.searchsorted(kept, segment[common])
        return cls(candidates.evidence, passages[kept], quality[kept], segment, figure[common])

    @property
    def figure_count(self) -> int:
        return len(self.figure_weight)

    @cached_property
    def segments(self) -> Passages:
        return self.shortlist[self.segment]

    @cached_property
    def segment_weight(self) -> np.ndarray:
        """About how much of a true occurrence each segment is, with copies sharing theirs."""
        return self.segments.repeat_weight * self.quality[self.segment, 1]

    @cached_property
    def figure_weight(self) -> np.ndarray:
        """The summed weight of each figure's segments."""
        return np.bincount(self.figure, self.segment_weight)

    @cached_property
    def segment_share(self) -> np.ndarray:
        """A matrix that turns values of the segments into weighted means for the figures."""
        is_member = np.unique(self.figure)[:, None] == self.figure
        return is_member * self.segment_weight / self.figure_weight[:, None]

    @cached_property
    def models(self) -> Passages:
        """The weightiest segment of each figure."""
        return self.segments[self.segment_share.argmax(axis=1)]

    @cached_property
    def shortlist_directions(self) -> Floats:
        return self.shortlist.directions(self.evidence.embedding)

    @cached_property
    def figure_directions(self) -> np.ndarray:
        return self.segment_share @ self.shortlist_directions[self.segment]

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(self.evidence.lines)

    @cached_property
    def shortlist_figure(self) -> Ints:
        """Equal for passages of the shortlist with the same rhythm and steps."""
        return classes_of(self.shortlist.keys("figure"))

    def closeness(self, model: int, passages: Ints) -> np.ndarray:
        """To one passage of the shortlist, by `shortlist_figure`: that of ``passages``, of any
        asked about before, and otherwise NaN.
        """
        figure = self.shortlist_figure
        if (known := self._closeness.get(figure[model])) is None:
            known = self._closeness[figure[model]] = np.full(figure.max() + 1, np.nan, np.float32)
            known[figure[model]] = 1
        new = passages[np.unique(figure[passages], return_index=True)[1]]
        if len(new := new[np.isnan(known[figure[new]])]):
            known[figure[new]] = self.shortlist[new].closeness_to(self.shortlist[[model]])
        return known

    @cached_property
    def _closeness(self) -> dict[int, np.ndarray]:
        return {}

    def features(self) -> Features:
        segments, share = self.segments, self.segment_share
        left, right = np.triu_indices(self.figure_count, 1)
        bars_away = [distance_to(segments.time[row > 0], segments.time) for row in share]
        distance = np.log1p(bars_away) @ share.T
        pitch = share @ segments.mean(self.evidence.lines.pitch) / 12
        own = {
            "quality": share @ self.quality[self.segment, 1],
            "count": np.log(np.bincount(self.figure, segments.repeat_weight)),
            "inside": share @ segments.mean(self.evidence.inside),
        }
        both = {"distance": (distance[left, right], distance[right, left])}
        both |= {name: (value[left], value[right]) for name, value in own.items()}
        names, measures = self.similarity.between(self.models, self.models)
        features = dict(zip(names, measures[:, left, right], strict=True))
        features |= {f"mean {k}": (x[left] + x[right]) / 2 for k, x in self.models.traits().items()}
        features["cosine"] = (self.figure_directions @ self.figure_directions.T)[left, right]
        features["adjacency"] = self._adjacency()[left, right]
        features["pitch difference"] = np.abs(pitch[left] - pitch[right])
        for name, values in both.items():
            features[f"lesser {name}"], features[f"greater {name}"] = np.sort(values, axis=0)
        return features | self.evidence.context(len(left))

    def _adjacency(self) -> np.ndarray:
        """How often the rarer figure of each pair stands right beside the other."""
        touching = self.segments.first[1:] - self.segments.last[:-1] <= 2
        times = np.zeros((self.figure_count, self.figure_count))
        np.add.at(times, (self.figure[:-1][touching], self.figure[1:][touching]), 1)
        count = np.bincount(self.figure)
        return (times + times.T) / np.minimum(count[:, None], count)


def distance_to(marks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """From each of the times to the nearest mark other than itself; at most 200."""
    marks = np.concatenate(([-np.inf], np.sort(marks), [np.inf]))
    before = times - marks[np.searchsorted(marks, times, "left") - 1]
    return np.minimum(before, marks[np.searchsorted(marks, times, "right")] - times).clip(max=200)
