"""The last step: statements that the search passed over, such as those in inner voices."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rpd.melody.copies import is_distinctive, not_doubling, strict_copies
from rpd.melody.found import Found
from scoreio.arrays import Ints, Mask
from scoreio.lines import Lines

# Shorter figures turn up in accompaniments by chance.
_FEWEST_NOTES = 5


def with_inner_voices(voices: Lines, motifs: Sequence[Found], taken: Mask) -> list[Found]:
    """The motifs with their prototypes' strict copies in any voice, added at the end.

    A prototype that is not distinctive gains only its plain copies among notes that are neither
    ``taken`` nor in a better motif. So a motif is the same however many follow it.
    """
    taken, completed = taken.copy(), []
    for motif in motifs:
        taken[motif.rows] = True
        copies = _unlisted_copies(voices, motif, taken)
        completed.append(motif._replace(occurrences=[*motif.occurrences, *copies]))
        taken[completed[-1].rows] = True
    return completed


def _unlisted_copies(voices: Lines, motif: Found, taken: Mask) -> list[Ints]:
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
