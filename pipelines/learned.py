"""The default method, step by step. docs/learned.md tells the same story in words."""

from functools import cache
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from mnid.line.ensemble import LineFilter, LineOutput, of_rows
from mnid.network import joint_provenance
from mnid.protocol import NoteFilter, Provenance
from mnid.resources import fold_path, shipped
from pipelines.discovery import checked_probabilities
from pipelines.execution.blas import one_blas_thread
from pipelines.registry import make_filter
from rpd.learned.evidence import follow_lines
from rpd.learned.inner_voices import PlainMotif, with_inner_voices
from rpd.learned.ranked import confident, covered
from rpd.learned.steps import rank_motifs
from rpd.levels import ThemeScorers, discover_levels
from rpd.melody.copies import without_doublings
from scoreio.arrays import Floats
from scoreio.errors import LimitError
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.patterns import Level, Patterns, PatternSet
from scoreio.score import Score

MOST_NOTES = 200_000

# In a result's note probabilities, the weight of whether a note ended up in a motif.
_BLEND = 0.3


class ThemeModel(NamedTuple):
    scorers: ThemeScorers
    provenance: Provenance


@cache
def shipped_theme_model(fold: int | None = None) -> ThemeModel:
    """The theme level's weights: those that never saw ``fold``, or those for new scores."""
    checkpoint = read_checkpoint(fold_path(shipped("checkpoints") / "themes", fold))
    return ThemeModel(ThemeScorers.from_checkpoint(checkpoint), joint_provenance([checkpoint]))


class LearnedMethod:
    """Finds a short ranked list of motifs, with their varied occurrences.

    Parameters
    ----------
    top
        How many motifs to give, if there are so many. By default, those that it is confident of.
    fold, device
        Which shipped weights to use, and where. A line model given as the note filter is used
        in their place.
    """

    def __init__(
        self, top: int | None = None, fold: int | None = None, device: str = "cpu"
    ) -> None:
        self.top, self.fold, self.device = top, fold, device

    @property
    def theme_model(self) -> ThemeModel:
        return shipped_theme_model(self.fold)

    def model_for(self, note_filter: NoteFilter | None) -> LineFilter:
        """The weights that are used beside this filter."""
        if isinstance(note_filter, LineFilter):
            return note_filter
        return cast(LineFilter, make_filter("line", self.fold, self.device))

    # The matrices are small, and between them a second BLAS thread only spins.
    @one_blas_thread()
    def analyse(
        self, score: Score, note_filter: NoteFilter | None, levels: tuple[Level, ...]
    ) -> tuple[PatternSet, Floats | None]:
        """The patterns of the given levels, and each note's probability of being in a motif."""
        if len(score.written.row) > MOST_NOTES:
            raise LimitError(
                f"{score.name}: the learned method takes at most {MOST_NOTES:,} notes; "
                "choose a part of the score with --bars or --parts"
            )
        parts, probability = [], None
        if "motif" in levels:
            motifs, probability = self._motifs(score, note_filter)
            parts.append(motifs)
        if set(levels) - {"motif"}:
            parts.append(
                _completed(score, discover_levels(score, levels, self.theme_model.scorers))
            )
        details = [each for part in parts for each in part.details]
        return without_doublings(score, Patterns.from_lists(chain(*parts), details)), probability

    def _motifs(self, score: Score, note_filter: NoteFilter | None) -> tuple[Patterns, Floats]:
        model = self.model_for(note_filter)
        # 1. The line networks say which notes lie in, start and end an occurrence.
        output = model.read(score)
        probability = of_rows(score, output.probability[:, 0])
        if note_filter is not model:
            probability, output = _under_filter(note_filter, score, output)
        # 2. Four scorers choose passages, group them, seek their returns and rank the groups.
        ranked = rank_motifs(follow_lines(score, *output), model.scorers)
        usual = confident(ranked, model.least_confidence)
        taken = covered(usual, len(score))
        if note_filter is model:
            probability += _BLEND * (taken - probability)
        # 3. The motifs to be shown gain their statements in inner voices.
        shown = [
            PlainMotif(motif.occurrences.rows(), motif.prototype, motif.confidence)
            for motif in (ranked[: self.top] if self.top else usual)
        ]
        return with_inner_voices(score, shown, taken), probability


def _completed(score: Score, patterns: Patterns) -> Patterns:
    """Themes and sections with the strict copies of their distinctive prototypes."""
    plain = [
        PlainMotif(occurrences, details.prototype, details.confidence or 0, details.level)
        for occurrences, details in zip(patterns, patterns.details, strict=True)
    ]
    return with_inner_voices(score, plain, np.ones(len(score), bool))


def _under_filter(
    note_filter: NoteFilter | None, score: Score, output: LineOutput
) -> tuple[Floats, LineOutput]:
    """Another filter's motif notes, with the line model's odds that one is first or last."""
    probability = np.ones(len(score), np.float32)
    if note_filter is not None:
        probability = checked_probabilities(note_filter, score)
    # The scorers have never met certainty.
    inside = probability[score.written.row].clip(0.01, 0.9)[:, None]
    given_inside = (output.probability / (output.probability[:, :1] + 1e-6)).clip(max=1)
    return probability, output._replace(probability=inside * given_inside)
