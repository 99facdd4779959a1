"""The learned method: the panel reads the score, then answers the search's questions."""

from itertools import chain

import numpy as np

from mnid.line.filter import LineFilter, of_rows
from mnid.line.inputs import line_input
from mnid.line.panel import Panel, Reading
from mnid.protocol import NoteFilter
from pipelines.blas import one_blas_thread
from pipelines.discovery import checked_probabilities
from pipelines.learned.motifs import as_patterns, reported, with_hindsight
from rpd.learned.motif import Motif
from rpd.learned.passages import follow_lines
from rpd.learned.search import search
from rpd.levels import discover_levels
from scoreio.arrays import Floats
from scoreio.errors import LimitError
from scoreio.patterns import Level, Patterns, PatternSet
from scoreio.score import Score

MOST_NOTES = 200_000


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
        self.top = top
        self.model = LineFilter.shipped(fold, device)

    def model_for(self, note_filter: NoteFilter | None) -> LineFilter:
        """The weights that are used beside this filter."""
        return note_filter if isinstance(note_filter, LineFilter) else self.model

    def analyse(
        self, score: Score, note_filter: NoteFilter | None, levels: tuple[Level, ...]
    ) -> tuple[PatternSet, Floats]:
        """The patterns of the given levels, and each note's probability of being in a motif."""
        if len(score.written.row) > MOST_NOTES:
            raise LimitError(
                f"{score.name}: the learned method takes at most {MOST_NOTES:,} notes; "
                "choose a part of the score with --bars or --parts"
            )
        model = self.model_for(note_filter)
        reading = model.panel.read(line_input(score))
        if note_filter is model:
            probability = of_rows(score, reading.probability[:, 0])
        else:
            probability = np.ones(len(score), np.float32)
            if note_filter is not None:
                probability = checked_probabilities(note_filter, score)
            reading = _with_membership(reading, probability[score.written.row])
        ranked = find_motifs(score, reading, model.panel)
        confident = reported(ranked, model.least_confidence)
        if note_filter is model:
            probability = with_hindsight(probability, confident)
        parts = []
        if "motif" in levels:
            parts.append(
                as_patterns(score, ranked[: self.top] if self.top else confident, confident)
            )
        if set(levels) - {"motif"}:
            parts.append(discover_levels(score, levels))
        details = [each for part in parts for each in part.details]
        return Patterns.from_lists(chain(*parts), details), probability


# The matrices are small, and between them a second BLAS thread only spins.
@one_blas_thread()
def find_motifs(score: Score, reading: Reading, panel: Panel) -> list[Motif]:
    """Run the search, with ``panel`` as its judges."""
    questions = search(follow_lines(score, *reading))
    try:
        question = next(questions)
        while True:
            question = questions.send(panel.answer(question.JUDGE, question.features))
    except StopIteration as finished:
        return finished.value


def _with_membership(reading: Reading, membership: Floats) -> Reading:
    """Keep the line model's odds that a motif note is first or last, under another filter."""
    # The judges have never met certainty.
    inside = membership.clip(0.01, 0.9)[:, None]
    given_inside = (reading.probability / (reading.probability[:, :1] + 1e-6)).clip(max=1)
    return reading._replace(probability=inside * given_inside)
