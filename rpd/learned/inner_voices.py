"""Statements of a motif that lie in inner voices, off the lines that the search follows."""

from collections.abc import Sequence

import numpy as np

from rpd.learned.ranked import RankedMotif, covered
from rpd.melody.passages import Passages
from scoreio.arrays import Ints
from scoreio.voices import voice_lines

# Shorter figures turn up in accompaniments by chance.
_FEWEST_NOTES = 5


def with_inner_voices(
    motifs: Sequence[RankedMotif], usual: Sequence[RankedMotif]
) -> list[tuple[list[Ints], int]]:
    """Each motif's occurrences as rows in order of time, and the index of its prototype.

    Added are the places in any voice with the prototype's rhythm and steps, unless they belong to
    a motif already or double another occurrence. Only the ``usual`` motifs and the better ones
    hold their notes against a motif, so that it is the same however many are asked for.
    """
    if not motifs:
        return []
    score = motifs[0].occurrences.lines.score
    voices, taken = voice_lines(score), covered(usual, len(score))
    completed = []
    for motif in motifs:
        rows = motif.occurrences.rows()
        taken[np.concatenate(rows)] = True
        prototype = rows[motif.prototype]
        by_onset = {score.onset[each[0]]: each for each in rows}
        if len(prototype) >= _FEWEST_NOTES:
            first = np.arange(len(voices))
            stretches = Passages(voices, first, first + len(prototype) - 1)
            same = stretches.keys("figure") == motif.occurrences.keys("figure")[motif.prototype]
            for statement in stretches[same].rows():
                if not taken[statement].any() and score.onset[statement[0]] not in by_onset:
                    by_onset[score.onset[statement[0]]] = statement
                    taken[statement] = True
        onsets = sorted(by_onset)
        completed.append(([by_onset[x] for x in onsets], onsets.index(score.onset[prototype[0]])))
    return completed
