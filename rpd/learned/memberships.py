"""Step 3: take each seed back to the score, and ask which passages are its occurrences."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from rpd.learned.figures import Figures, distance_to
from rpd.learned.likeness import ALPHABETS
from rpd.learned.seeds import Seeds, plant_seeds
from scoreio.arrays import Floats, Ints
from scoreio.lines import classes_of

# A passage is worth asking about if it passes either, or overlaps one of the seed's segments.
_LEAST_COSINE = 0.65
_LEAST_IN_COMMON = 0.7
_FIGURES_AT_A_TIME = 512


@dataclass(frozen=True, eq=False)
class Memberships:
    """Pairs of a ``seed`` and a ``passage`` of the shortlist, in that order.

    The answer is the passage's overlap with a true occurrence of the seed's motif, and that to the
    powers 2 and 4. So a seed can gain occurrences, lose some, and mend the boundaries of others.
    """

    JUDGE: ClassVar[str] = "member"

    figures: Figures
    seeds: Seeds
    seed: Ints
    passage: Ints
    features: Floats

    @classmethod
    def of(cls, figures: Figures, pair_answers: Floats) -> Self:
        similarity = np.eye(len(figures))
        left, right = np.triu_indices(len(figures), 1)
        similarity[left, right] = similarity[right, left] = pair_answers[:, 0]
        seeds = plant_seeds(similarity, figures.weight)
        seed_weight = seeds.members @ figures.weight
        figure_share = seeds.members * figures.weight / seed_weight[:, None]
        segment_share = figure_share @ figures.member_share

        shortlist, kind = figures.shortlist, figures.shortlist_figure
        mean, most = _likeness_to_seeds(figures, figure_share)
        cosines = figures.directions @ shortlist.directions(figures.evidence.embedding).T
        cosine, covered = figure_share @ cosines, _spread(figures, seeds.members)
        close = (cosine > _LEAST_COSINE) | (most[:, kind, 0] > _LEAST_IN_COMMON)
        seed, passage = pair = np.nonzero((covered > 0) | close)

        figure = np.full(len(shortlist), -1)
        figure[figures.segment] = figures.figure
        log_size = np.log(shortlist.size)
        of_passages = [
            *np.log(figures.quality + 1e-3).T,
            figure >= 0,
            log_size,
            shortlist.mean(figures.evidence.inside),
            *_spread(figures, np.ones((1, len(figures)))),
        ]
        of_seeds = [np.log(seed_weight), segment_share @ figures.quality[figures.segment, 1]]
        of_both = [
            cosine,
            np.array([cosines[members].max(axis=0) for members in seeds.members]),
            covered,
            _spread(figures, figure_share @ similarity),
            seeds.members[:, figure] & (figure >= 0),
            np.log1p(
                [distance_to(figures.segments.time[s > 0], shortlist.time) for s in segment_share]
            ),
            log_size - (segment_share @ log_size[figures.segment])[:, None],
            *_agreement(figures, segment_share),
        ]
        columns = [
            *(column[passage] for column in of_passages),
            *(column[seed] for column in of_seeds),
            *(table[pair] for table in of_both),
        ]
        tables = (
            mean[seed, kind[passage]],
            most[seed, kind[passage]],
            np.array(columns, np.float32).T,
        )
        return cls(figures, seeds, seed, passage, np.concatenate(tables, axis=1))


def _likeness_to_seeds(figures: Figures, figure_share: np.ndarray) -> tuple[Floats, Floats]:
    """For each seed and figure of the shortlist: the mean likeness, and the best subsequences."""
    used = np.flatnonzero(figure_share.any(axis=0))
    share = figure_share[:, used].astype(np.float32)
    examples = np.unique(figures.shortlist_figure, return_index=True)[1]
    means, bests = [], []
    for some in np.array_split(examples, len(examples) // _FIGURES_AT_A_TIME + 1):
        measures = figures.likeness.between(figures.models[used], figures.shortlist[some])
        common = measures[..., :ALPHABETS].copy()
        means.append(np.tensordot(share, measures, 1))
        bests.append([common[row > 0].max(axis=0) for row in share])
    return np.concatenate(means, axis=1), np.concatenate(bests, axis=1)


def _spread(figures: Figures, values: np.ndarray) -> np.ndarray:
    """Give each segment's notes its figure's value, and average over the shortlist's passages."""
    segments = figures.segments
    of_notes = np.zeros((len(segments.lines), len(values)))
    of_notes[segments.places()] = values.T[np.repeat(figures.figure, segments.size)]
    return figures.shortlist.mean(of_notes).T


def _agreement(figures: Figures, segment_share: np.ndarray) -> list[np.ndarray]:
    """The share of each seed with each passage's length, place in the bar, and figure."""
    shortlist = figures.shortlist
    beats = (shortlist.lines.since_downbeat[end] for end in (shortlist.first, shortlist.last))
    tables = []
    for kind in map(classes_of, (shortlist.span, *beats, figures.shortlist_figure)):
        shares = np.zeros((kind.max() + 1, len(segment_share)))
        np.add.at(shares, kind[figures.segment], segment_share.T)
        tables.append(shares[kind].T)
    return tables
