"""Results on the example score, marked by bar so that the tests know their notes."""

from functools import cache
from pathlib import Path

import numpy as np

from scoreio.analysis import Analysis
from scoreio.load import load_score
from scoreio.patterns import Details, Patterns

EXAMPLE = Path(__file__).parents[3] / "examples/example.musicxml"


@cache
def example():
    return load_score(EXAMPLE)


def rows(first, last, staff=0):
    score = example()
    bar = score.bars.number[score.bars.index_at(score.onset)]
    return np.flatnonzero((bar >= first) & (bar <= last) & np.isin(score.staff, staff))


@cache
def result():
    """Two motifs, a theme that holds the first, and a section."""
    patterns = [
        [rows(1, 2), rows(9, 10), rows(17, 18), rows(19, 20, staff=1)],
        [rows(5, 5), rows(6, 6), rows(29, 29)],
        [rows(1, 4), rows(25, 28)],
        [rows(1, 8, (0, 1)), rows(25, 32, (0, 1))],
    ]
    details = [Details(level, 0.9) for level in ("motif", "motif", "theme", "section")]
    probability = np.where(example().staff == 0, 1, 0.25).astype(np.float32)
    return Analysis(example(), Patterns.from_lists(patterns, details), {}, probability)


def ids_of(*patterns):
    """The note ids of some of the patterns of `result`."""
    return {
        name for at in patterns for own in result().patterns[at] for name in example().note_id[own]
    }
