"""The last step: statements that the search passed over, such as those in inner voices."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.melody.copies import is_distinctive, not_doubling, strict_copies
from scoreio.arrays import Ints, Mask
from scoreio.lines import Lines
from scoreio.patterns import Details, Level, Patterns
from scoreio.score import Score
from scoreio.voices import voice_lines

# Shorter figures turn up in accompaniments by chance.
_FEWEST_NOTES = 5


class PlainMotif(NamedTuple):
    """Occurrences as rising rows of a score, and the index of the one that stands for them."""

    occurrences: Sequence[np.ndarray]
    prototype: int
    confidence: float
    level: Level = "motif"


def with_inner_voices(score: Score, motifs: Sequence[PlainMotif], taken: Mask) -> Patterns:
    """The motifs with their prototypes' strict copies in any voice, added at the end.

    A prototype that is not distinctive gains only its plain copies among notes that are neither
    ``taken`` nor in a better motif. So a motif is the same however many follow it.
    """
    voices, taken = voice_lines(score), taken.copy()
    patterns, details = [], []
    for motif in motifs:
        taken[np.concatenate(motif.occurrences)] = True
        occurrences = [*motif.occurrences, *_unlisted_copies(voices, motif, taken)]
        taken[np.concatenate(occurrences)] = True
        patterns.append(occurrences)
        details.append(Details(motif.level, round(motif.confidence, 3), motif.prototype))
    return Patterns.from_lists(patterns, details)


def _unlisted_copies(voices: Lines, motif: PlainMotif, taken: Mask) -> list[Ints]:
    score, melody = voices.score, motif.occurrences[motif.prototype]
    if len(melody) < _FEWEST_NOTES or not np.diff(score.onset[melody]).all():
        return []
    is_plain = not is_distinctive(score.pitch[melody])
    copies = strict_copies(voices, melody, plain=is_plain)
    if is_plain:
        copies = copies[~taken[copies].any(axis=1)]
    # A copy is listed already if one occurrence has most of it; a plain one, if any of it.
    owner, found = np.full(len(score), -1), []
    for number, rows in enumerate(motif.occurrences):
        owner[rows] = number
    for number, rows in enumerate(copies, len(motif.occurrences)):
        owners = owner[rows]
        if max(Counter(owners[owners >= 0].tolist()).values(), default=0) <= (
            0 if is_plain else len(rows) // 2
        ):
            owner[rows[owners < 0]] = number
            found.append(rows)
    return not_doubling(score, found, motif.occurrences)
