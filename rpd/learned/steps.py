"""The four steps of the search for motifs, in order. Each puts a question to its scorer."""

from collections.abc import Generator, Mapping

import numpy as np

from rpd.learned.candidates import CandidatePassages
from rpd.learned.clusters import Clusters
from rpd.learned.evidence import Evidence
from rpd.learned.memberships import Memberships
from rpd.learned.opening import with_opening
from rpd.learned.repeats import leftover_repeats
from rpd.learned.segments import Segmentation
from rpd.learned.selection import CandidateMotifs
from rpd.melody.found import Found
from scoreio.arrays import Features, Floats
from scoreio.kernels.threads import map_in_threads
from scoreio.networks.scorer import Scorer

Question = CandidatePassages | Segmentation | Memberships | CandidateMotifs
Steps = Generator[Question, Floats, list[Found]]

SCORERS = tuple(x.SCORER for x in (CandidatePassages, Segmentation, Memberships, CandidateMotifs))

_ROWS_FOR_A_THREAD = 2048


def steps(evidence: Evidence) -> Steps:
    """Yield each question, be sent the scores for its ``features()``, and return the motifs.

    It asks, and does not call, so that training can stop every piece at one step while it fits
    that step's scorer.
    """
    candidates = CandidatePassages.of(evidence)
    segmentation = Segmentation.of(candidates, (yield candidates))
    motifs = []
    if len(segmentation.segment):
        clusters = Clusters.of(segmentation, (yield segmentation))
        fits = []
        for pairs in Memberships.in_blocks(clusters):
            fits.append((pairs.cluster, pairs.passage, (yield pairs)))
        rivals = CandidateMotifs.of(clusters, fits)
        if rivals.chosen:
            motifs = with_opening(segmentation, rivals.ranked((yield rivals)))
    motifs += leftover_repeats(segmentation, motifs)
    return sorted((motif.as_rows() for motif in motifs), key=lambda motif: -motif.confidence)


def rank_motifs(evidence: Evidence, scorers: Mapping[str, Scorer]) -> list[Found]:
    """Run the steps. The best motif comes first."""
    questions = steps(evidence)
    try:
        question = next(questions)
        while True:
            question = questions.send(_scores(scorers[question.SCORER], question.features()))
    except StopIteration as finished:
        return finished.value


def _scores(scorer: Scorer, features: Features) -> Floats:
    starts = range(0, max(len(next(iter(features.values()))), 1), _ROWS_FOR_A_THREAD)
    lots = ({k: x[at : at + _ROWS_FOR_A_THREAD] for k, x in features.items()} for at in starts)
    return np.concatenate(list(map_in_threads(scorer, lots)))
