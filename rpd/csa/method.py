"""CSA's settings, limits and order of work."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rpd.csa.candidates import Candidates, find_candidates
from rpd.csa.contexts import Rules, arrange
from rpd.csa.merging import Motifs
from rpd.csa.partners import index_starts
from rpd.settings import WAY_OUT, check_number, check_size, exactly
from rpd.threads import map_in_threads
from scoreio.arrays import Ints
from scoreio.errors import LimitError
from scoreio.patterns import Patterns
from scoreio.score import Score

MAX_NOTES = 100_000
MAX_STEPS = 8 * 10**9
MAX_MOTIFS = 30_000
MAX_OCCURRENCES = 10_000_000
MAX_LISTED_NOTES = 100_000_000

SAMPLE_STRIDE = 61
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
        motifs = Motifs(len(score), rules)
        for candidates in _candidates_in_order(score, rules):
            motifs.add(candidates)
            if len(motifs) > MAX_MOTIFS or motifs.occurrence_count > MAX_OCCURRENCES:
                raise _too_repetitive(
                    score, f"find over {MAX_MOTIFS:,} motifs or {MAX_OCCURRENCES:,} occurrences"
                )
        if motifs.note_count() > MAX_LISTED_NOTES:
            raise _too_repetitive(score, f"list over {MAX_LISTED_NOTES:,} notes")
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


def _candidates_in_order(score: Score, rules: Rules) -> Iterator[Candidates]:
    notes = arrange(score, rules)
    starts = notes.at_row[notes.context_end[notes.at_row] - notes.at_row >= rules.min_notes]
    find = partial(find_candidates, notes, rules, index_starts(notes, rules))

    def in_jobs(chosen: Ints, size: int) -> Iterator[Candidates]:
        for found in map_in_threads(find, np.split(chosen, range(size, len(chosen), size))):
            if found.steps < 0:
                raise _too_repetitive(score, "match too many notes from one start")
            yield found

    # A sample foretells the work, so that a hopeless input is refused at once.
    steps = 1
    for sample in in_jobs(starts[::SAMPLE_STRIDE], 8):
        steps += sample.steps * SAMPLE_STRIDE
        if steps > MAX_STEPS:
            raise _too_repetitive(score, f"take over {MAX_STEPS:,} steps")
    return in_jobs(starts, min(JOB_STEPS * len(starts) // steps + 1, JOB_STARTS))


def _too_repetitive(score: Score, cost: str) -> LimitError:
    return LimitError(
        f"{score.name}: so many passages are alike that csa would {cost}; "
        f"shorten them with --set window=4, or {WAY_OUT}"
    )
