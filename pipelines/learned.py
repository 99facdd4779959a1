"""The default method, step by step. docs/learned.md tells the same story in words."""

from functools import cache
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from mnid.line.ensemble import LineFilter, of_rows
from mnid.network import joint_provenance
from mnid.protocol import NoteFilter, Provenance
from mnid.resources import fold_path, shipped
from pipelines.discovery import checked_probabilities
from pipelines.execution.blas import one_blas_thread
from pipelines.registry import make_filter
from rpd.learned.evidence import follow_lines
from rpd.learned.ranked import confident, covered, led_by
from rpd.learned.steps import rank_motifs
from rpd.levels import ThemeScorers, discover_levels
from rpd.levels.subject import find_subject
from rpd.melody.copies import without_doublings
from rpd.melody.found import as_patterns
from rpd.melody.inner_voices import with_inner_voices
from rpd.search.texture import Texture
from scoreio.arrays import Floats
from scoreio.errors import LimitError
from scoreio.networks.checkpoint import read_checkpoint
from scoreio.parts import split_into_parts
from scoreio.patterns import Level, Patterns, PatternSet
from scoreio.score import Score

MOST_NOTES = 200_000

# In a result's note probabilities, the weight of whether a note ended up in a motif.
_BLEND = 0.3


def check_size(score: Score) -> None:
    if len(score.written.row) > MOST_NOTES:
        raise LimitError(
            f"{score.name}: the learned method takes at most {MOST_NOTES:,} notes; "
            "choose a part of the score with --bars or --parts"
        )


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
        check_size(score)
        found, probability = [], None
        if "motif" in levels:
            motifs, probability = self._motifs(score, note_filter)
            found.append(motifs)
        if set(levels) - {"motif"}:
            found.append(discover_levels(score, levels, self.theme_model.scorers))
        patterns = Patterns.from_lists(chain(*found), [x for each in found for x in each.details])
        return without_doublings(score, patterns), probability

    def _motifs(
        self, score: Score, note_filter: NoteFilter | None
    ) -> tuple[Patterns, Floats | None]:
        model = self.model_for(note_filter)
        # Each voice is followed by itself, and a part that only doubles another is left out.
        parts = split_into_parts(score)
        # The line networks say which notes lie in, start and end an occurrence.
        output = model.read(parts.score)
        probability = None
        if note_filter is not model:
            if note_filter is not None:
                probability = checked_probabilities(note_filter, score)
            inside = np.ones(len(score), np.float32) if probability is None else probability
            output = output.with_membership(inside[parts.is_kept][parts.score.written.row])
        # Steps 1 to 4: scorers choose passages, group them, seek their returns and rank the groups.
        ranked = rank_motifs(follow_lines(parts.score, *output), model.scorers)
        # In a fugue or an invention, the subject leads.
        texture = Texture(parts.score)
        ranked = led_by(find_subject(texture) if note_filter is model else None, ranked)
        # The motifs to be shown gain their statements in inner voices.
        usual = confident(ranked, model.least_confidence)
        taken = covered(usual, len(parts.score))
        shown = with_inner_voices(texture.voices, ranked[: self.top] if self.top else usual, taken)
        if note_filter is model:
            own = of_rows(parts.score, output.probability[:, 0])
            probability = parts.restored(own + _BLEND * (taken - own))
        return as_patterns(shown).renumbered(np.flatnonzero(parts.is_kept)), probability
