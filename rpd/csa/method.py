"""CSA's settings, limits and order of work."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rpd.csa.candidates import Allowance, CsaCandidates, find_candidates
from rpd.csa.contexts import Rules, arrange
from rpd.csa.merging import MergedMotifs
from rpd.csa.partners import index_starts
from rpd.settings import WAY_OUT, check_number, check_size, exactly
from scoreio.arrays import Ints
from scoreio.errors import LimitError
from scoreio.kernels.threads import map_in_threads
from scoreio.patterns import Patterns
from scoreio.score import Score

MAX_NOTES = 100_000
MAX_STEPS = 8 * 10**9
MAX_CANDIDATE_NOTES = 250_000_000
MAX_MATCHED_NOTES = 2**23

SAMPLE_STRIDE = 61
SAMPLE_JOB_STARTS = 8
JOB_STEPS = 2_000_000
JOB_STARTS = 256


@dataclass(frozen=True)
class Csa:
    """Finds short melodic motifs that recur in the same rhythm, with slightly varied intervals.

    The motifs are not ranked: they come in the order of their first appearance.

    Attributes
    ----------
    window
        An occurrence lasts less than this many crotchets; None for no limit.
    pitch_tolerance
        Semitones by which an interval from the first note may differ between occurrences.
    onset_tolerance
        Crotchets by which a time from the first note may differ between occurrences.
    similarity
        The share of their notes that two occurrences must have in common to be merged.
    max_gap
        The longest time between successive onsets of an occurrence, in crotchets.
    min_distance
        The least time between the starts of two occurrences that are matched, in crotchets.
    min_notes
        The fewest notes in an occurrence.
    """

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "bps-motif": {},
        "jku-pdd": {"window": None, "pitch_tolerance": 3, "similarity": 0.7},
    }

    window: float | None = 12.0
    pitch_tolerance: int = 1
    onset_tolerance: float = 0.0
    similarity: float = 0.5
    max_gap: float = 2.0
    min_distance: float = 2.0
    min_notes: int = 4

    def __post_init__(self) -> None:
        if self.window is not None:
            check_number("window", self.window, 0)
        for name in ("onset_tolerance", "max_gap", "min_distance"):
            check_number(name, getattr(self, name), 0)
        check_number("pitch_tolerance", self.pitch_tolerance, 0, 127, whole=True)
        check_number("similarity", self.similarity, 0.01, 1)
        check_number("min_notes", self.min_notes, 2, whole=True)

    def discover(self, score: Score) -> Patterns:
        check_size(score, "csa", MAX_NOTES)
        if len(score) < self.min_notes:
            return Patterns.from_lists([])
        rules = self._rules(score)
        motifs = MergedMotifs(len(score), rules)
        for candidates in _candidates_in_order(score, rules):
            motifs.add(candidates)
        return motifs.patterns()

    def _rules(self, score: Score) -> Rules:
        unlimited = Fraction(int(score.onset[-1] - score.onset[0]) + 1)

        def ticks(crotchets: float | None) -> Fraction:
            if crotchets is None:
                return unlimited
            return min(exactly(crotchets) * int(score.ticks_per_crotchet), unlimited)

        return Rules(
            math.ceil(ticks(self.window)),
            math.floor(ticks(self.max_gap)),
            math.ceil(ticks(self.min_distance)),
            math.floor(ticks(self.onset_tolerance)),
            int(self.pitch_tolerance),
            int(self.min_notes),
            *exactly(self.similarity).as_integer_ratio(),
        )


def _candidates_in_order(score: Score, rules: Rules) -> Iterator[CsaCandidates]:
    notes = arrange(score, rules)
    starts = notes.at_row[notes.context_end[notes.at_row] - notes.at_row >= rules.min_notes]
    find = partial(find_candidates, notes, rules, index_starts(notes, rules))

    def in_jobs(chosen: Ints, size: int, allowance: Allowance) -> Iterator[CsaCandidates]:
        jobs = np.split(chosen, range(size, len(chosen), size))
        for found in map_in_threads(partial(find, allowance), jobs):
            if found.steps < 0:
                raise _too_repetitive(score, "match too many notes")
            yield found

    # A sample decides, so that a refusal comes at once. Its smaller allowance leaves a margin for
    # the starts that it passes over.
    steps = candidate_notes = 1
    allowance = Allowance(MAX_STEPS // SAMPLE_STRIDE, MAX_MATCHED_NOTES // 4)
    for sample in in_jobs(_sample_of(starts), SAMPLE_JOB_STARTS, allowance):
        steps += sample.steps * SAMPLE_STRIDE
        candidate_notes += len(sample.notes) * SAMPLE_STRIDE
        if steps > MAX_STEPS:
            raise _too_repetitive(score, f"take over {MAX_STEPS:,} steps")
        if candidate_notes > MAX_CANDIDATE_NOTES:
            raise _too_repetitive(score, f"merge over {MAX_CANDIDATE_NOTES:,} matched notes")
    size = min(JOB_STEPS * len(starts) // steps + 1, JOB_STARTS)
    return in_jobs(starts, size, Allowance(MAX_STEPS, MAX_MATCHED_NOTES))


def _sample_of(starts: Ints) -> Ints:
    """One from each stride, at a varying place so that no period in the music can hide from it."""
    strides = np.arange(len(starts) // SAMPLE_STRIDE)
    return starts[strides * SAMPLE_STRIDE + strides * (strides + 1) // 2 % SAMPLE_STRIDE]


def _too_repetitive(score: Score, cost: str) -> LimitError:
    return LimitError(
        f"{score.name}: so many passages are alike that csa would {cost}; "
        f"shorten them with --set window=4, or {WAY_OUT}"
    )
