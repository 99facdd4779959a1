"""What each scorer should say, worked out from an annotation."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from rpd.learned.candidates import CandidatePassages
from rpd.learned.memberships import Memberships
from rpd.learned.segments import Segmentation
from rpd.learned.selection import CandidateMotifs
from rpd.learned.steps import Question
from rpd.melody.passages import Passages
from scoreio.arrays import Mask, offsets_of
from scoreio.patterns import Patterns

# High powers of the overlap stand for "exactly right", which a mean overlap cannot tell.
_POWERS = np.array([1, 2, 4])
_MOSTLY = 0.5


class Targets(NamedTuple):
    """For each row of a question: its values, and how much it matters."""

    values: np.ndarray
    weight: np.ndarray


def targets_for(question: Question, truth: Patterns, unmarked: float = 1) -> Targets:
    """What lies outside every motif weighs ``unmarked``."""
    # A motif of no notes matches nothing, as none at all would.
    truth = truth if len(truth) else Patterns.from_lists([[[]]])
    match question:
        case CandidatePassages():
            overlap = _Overlap(question.passages, truth).with_motifs.max(axis=1)
            return Targets(overlap[:, None] ** _POWERS, np.where(overlap > 0, 1, unmarked))
        case Segmentation():
            return _same_motif(question, truth)
        case Memberships():
            return _membership(question, truth)
        case CandidateMotifs():
            overlap = _Overlap(question.clusters.segmentation.shortlist, truth)
            merit = [overlap.three_layer(each.passage).max() for each in question.chosen]
            return Targets(np.array(merit)[:, None], np.where(np.array(merit) > 0, 1, unmarked))


def reviewed_rows(question: Question, reviewed: Mask) -> Mask:
    """The rows of a question that are mostly about notes that a person has judged."""

    def share(passages: Passages) -> np.ndarray:
        return passages.mean(reviewed[passages.lines.row])

    match question:
        case CandidatePassages():
            return share(question.passages) > _MOSTLY
        case Segmentation():
            # Only pairs of accepted figures have any weight.
            return np.ones(1, bool)
        case Memberships():
            return share(question.clusters.segmentation.shortlist)[question.passage] > _MOSTLY
        case CandidateMotifs():
            return np.array([share(each).mean() for each in question.occurrences]) > _MOSTLY


class _Overlap:
    """The F1 of each passage's notes against each true occurrence, and each motif's best."""

    def __init__(self, passages: Passages, truth: Patterns) -> None:
        def notes(rows: np.ndarray, offsets: np.ndarray) -> sparse.csr_array:
            shape = len(offsets) - 1, len(passages.lines.score)
            return sparse.csr_array((np.ones(len(rows), np.float32), rows, offsets), shape)

        ours = notes(passages.lines.row[passages.places()], offsets_of(passages.size))
        common = (ours @ notes(truth.notes, truth.occurrence_offsets).T).toarray()
        self._motif_offsets = truth.pattern_offsets
        self._with_occurrences = (
            2 * common / (passages.size[:, None] + np.diff(truth.occurrence_offsets))
        )
        self.with_motifs = np.maximum.reduceat(
            self._with_occurrences, self._motif_offsets[:-1], axis=1
        )

    def three_layer(self, group: np.ndarray) -> np.ndarray:
        """The three-layer metric's score of these passages, as one pattern, against each motif."""
        precision = self.with_motifs[group].mean(axis=0)
        found = np.add.reduceat(self._with_occurrences[group].max(axis=0), self._motif_offsets[:-1])
        recall = found / np.diff(self._motif_offsets)
        return 2 * precision * recall / (precision + recall + 1e-9)


def _same_motif(segmentation: Segmentation, truth: Patterns) -> Targets:
    """Only pairs of true figures count: whether a figure is true at all is step 1's question."""
    overlap = _Overlap(segmentation.segments, truth).with_motifs
    nearest = overlap * (overlap == overlap.max(axis=1, keepdims=True))
    motif = segmentation.segment_share @ np.clip((nearest - 0.3) / 0.4, 0, 1)
    motif /= np.maximum(motif.sum(axis=1, keepdims=True), 1)
    left, right = np.triu_indices(segmentation.figure_count, 1)
    both_true = motif.sum(axis=1)[left] * motif.sum(axis=1)[right]
    same = (motif @ motif.T)[left, right] / np.maximum(both_true, 1e-9)
    count = np.bincount(segmentation.figure, segmentation.segments.repeat_weight)
    return Targets(same[:, None].clip(0, 1), both_true * np.sqrt(count[left] * count[right]))


def _membership(question: Memberships, truth: Patterns) -> Targets:
    """Only clusters near a true motif count: whether one is any good is step 4's question."""
    segmentation = question.clusters.segmentation
    overlap = _Overlap(segmentation.shortlist, truth)
    groups = question.clusters.nodes.members[:, segmentation.figure]
    merit = np.array([overlap.three_layer(segmentation.segment[group]) for group in groups])
    answer = overlap.with_motifs[question.passage, merit.argmax(axis=1)[question.cluster]]
    weight = merit.max(axis=1) ** 2 / np.sqrt(groups.sum(axis=1))
    return Targets(answer[:, None] ** _POWERS, weight[question.cluster])
