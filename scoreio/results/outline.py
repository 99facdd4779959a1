"""What patterns are called, and how they nest."""

from collections import Counter
from typing import get_args

import numpy as np

from scoreio.patterns import Level, PatternSet

_HEIGHT = {level: height for height, level in enumerate(get_args(Level))}


def levels(patterns: PatternSet) -> list[Level]:
    """Each pattern's level; motif where the method does not say."""
    return [details.level for details in patterns.details] or ["motif"] * len(patterns)


def ranks(patterns: PatternSet) -> list[int]:
    """Each pattern's place within its level, from 1."""
    counts: Counter[Level] = Counter()
    places = []
    for level in levels(patterns):
        counts[level] += 1
        places.append(counts[level])
    return places


def labels(patterns: PatternSet) -> list[str]:
    """M1, M2... for motifs, T1... for themes and S1... for sections."""
    ranked = zip(levels(patterns), ranks(patterns), strict=True)
    return [f"{level[0].upper()}{rank}" for level, rank in ranked]


def containers(patterns: PatternSet) -> list[tuple[int, ...]]:
    """For each pattern, those of a higher level that hold most notes of one of its occurrences."""
    heights = [_HEIGHT[level] for level in levels(patterns)]
    if len(set(heights)) < 2:
        return [()] * len(heights)
    listed = patterns.take(range(len(patterns)))
    sizes = np.diff(listed.occurrence_offsets)
    occurrence = np.repeat(np.arange(len(sizes)), sizes)
    owner = np.repeat(np.arange(len(listed)), np.diff(listed.pattern_offsets))
    found: list[list[int]] = [[] for _ in heights]
    for outer in np.flatnonzero(np.array(heights) > min(heights)).tolist():
        inside = np.isin(listed.notes, listed.take([outer]).notes)
        held = 2 * np.bincount(occurrence[inside], minlength=len(sizes)) > sizes
        for inner in np.unique(owner[held]):
            if heights[inner] < heights[outer]:
                found[inner].append(outer)
    return [tuple(each) for each in found]
