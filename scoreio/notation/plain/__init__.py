"""Plain notation for a score that has none, such as a MIDI file or a note table.

It is for reading motifs, not for playing from: one key signature, and two voices to a staff.
"""

from dataclasses import replace
from functools import lru_cache

from scoreio.notation.plain.mei import note_ids, plain_notation
from scoreio.score import Score


@lru_cache(maxsize=1)
def notated(score: Score) -> Score:
    """The same rows and written notes, with notation and note ids."""
    if score.notation:
        return score
    written = replace(score.written, note_id=note_ids(score))
    return replace(score, written=written, notation=plain_notation(score))
