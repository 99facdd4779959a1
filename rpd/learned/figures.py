"""Step 2: cut the lines into segments, and ask which of their figures are one motif."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from rpd.learned.candidates import Candidates
from rpd.learned.likeness import Likeness
from rpd.learned.passages import Evidence, Passages
from scoreio.arrays import Floats, Ints
from scoreio.lines import classes_of

_LEAST_QUALITY = 0.05
_SHORTLIST_PER_NOTE = 0.5
# Pairs cost the square of this. Rarer figures still join motifs in step 3.
_MOST_FIGURES = 128


@dataclass(frozen=True, eq=False)
class Figures:
    """The best candidates, and those of them that divide the lines best.

    Segments with the same rhythm and steps are one figure. ``features`` has a row for each pair of
    figures, in the order of `np.triu_indices`; the answer is whether they belong to one motif.

    Attributes
    ----------
    quality
        Step 1's answer for each passage of the ``shortlist``.
    segment
        Indices into the shortlist.
    figure
        Of each segment, numbered from the weightiest.
    """

    JUDGE: ClassVar[str] = "pair"

    evidence: Evidence
    shortlist: Passages
    quality: Floats
    segment: Ints
    figure: Ints

    @classmethod
    def of(cls, candidates: Candidates, quality: Floats) -> "Figures":
        passages = candidates.passages
        segment = passages.best_disjoint(quality[:, 2] - _LEAST_QUALITY)
        best = np.argsort(-quality[:, 2], kind="stable")
        kept = np.union1d(best[: int(_SHORTLIST_PER_NOTE * len(passages.lines)) + 200], segment)

        segments = passages[segment]
        _, first, figure = np.unique(segments.keys("figure"), True, True)
        weight = np.bincount(figure, segments.novelty * quality[segment, 1])
        figure = np.argsort(np.lexsort((first, -weight)))[figure]
        common = figure < _MOST_FIGURES
        segment = np.searchsorted(kept, segment[common])
        return cls(candidates.evidence, passages[kept], quality[kept], segment, figure[common])

    def __len__(self) -> int:
        return len(self.member_share)

    @cached_property
    def segments(self) -> Passages:
        return self.shortlist[self.segment]

    @cached_property
    def segment_weight(self) -> np.ndarray:
        """About how much of a true occurrence each segment is, with copies sharing theirs."""
        return self.segments.novelty * self.quality[self.segment, 1]

    @cached_property
    def weight(self) -> np.ndarray:
        """The summed weight of each figure's segments."""
        return np.bincount(self.figure, self.segment_weight)

    @cached_property
    def member_share(self) -> np.ndarray:
        """A matrix that turns values of the segments into weighted means for the figures."""
        is_member = np.unique(self.figure)[:, None] == self.figure
        return is_member * self.segment_weight / self.weight[:, None]

    @cached_property
    def models(self) -> Passages:
        """The weightiest segment of each figure."""
        return self.segments[self.member_share.argmax(axis=1)]

    @cached_property
    def directions(self) -> np.ndarray:
        return self.member_share @ self.segments.directions(self.evidence.embedding)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.evidence.lines)

    @cached_property
    def shortlist_figure(self) -> Ints:
        """Equal for passages of the shortlist with the same rhythm and steps."""
        return classes_of(self.shortlist.keys("figure"))

    @property
    def features(self) -> Floats:
        segments, share = self.segments, self.member_share
        left, right = np.triu_indices(len(self), 1)
        traits = self.models.traits().T
        bars_away = np.array([distance_to(segments.time[row > 0], segments.time) for row in share])
        usual_distance = np.log1p(bars_away) @ share.T
        pitch = share @ segments.mean(self.evidence.lines.pitch) / 12
        own = (
            share @ self.quality[self.segment, 1],
            np.log(np.bincount(self.figure, segments.novelty)),
            share @ segments.mean(self.evidence.inside),
        )
        columns = [
            (self.directions @ self.directions.T)[left, right],
            self._adjacency()[left, right],
            np.abs(pitch[left] - pitch[right]),
            *np.sort([usual_distance[left, right], usual_distance[right, left]], axis=0),
            *(each for value in own for each in np.sort([value[left], value[right]], axis=0)),
        ]
        measures = self.likeness.between(self.models, self.models)[left, right]
        tables = measures, (traits[left] + traits[right]) / 2, np.transpose(columns)
        return np.concatenate(tables, axis=1, dtype=np.float32)

    def _adjacency(self) -> np.ndarray:
        """How often the rarer figure of each pair stands right beside the other."""
        touching = self.segments.first[1:] - self.segments.last[:-1] <= 2
        times = np.zeros((len(self), len(self)))
        np.add.at(times, (self.figure[:-1][touching], self.figure[1:][touching]), 1)
        count = np.bincount(self.figure)
        return (times + times.T) / np.minimum(count[:, None], count)


def distance_to(marks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """From each of the times to the nearest mark other than itself; at most 200."""
    marks = np.concatenate(([-np.inf], np.sort(marks), [np.inf]))
    before = times - marks[np.searchsorted(marks, times, "left") - 1]
    return np.minimum(before, marks[np.searchsorted(marks, times, "right")] - times).clip(max=200)
