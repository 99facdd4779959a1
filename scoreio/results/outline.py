"""What patterns are called, and how they nest."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import get_args

import numpy as np

from scoreio.patterns import Level, PatternSet

_HEIGHT = {level: height for height, level in enumerate(get_args(Level))}
_LABEL = re.compile(r"[MTS][1-9][0-9]{0,8}")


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
    """M1, M2... for motifs, T1... for themes and S1... for sections.

    A pattern keeps the label that it was given, unless an earlier one has it or its level differs.
    """
    letters = [level[0].upper() for level in levels(patterns)]
    owners: dict[str, int] = {}
    for at, details in enumerate(patterns.details):
        if _LABEL.fullmatch(details.label) and details.label[0] == letters[at]:
            owners.setdefault(details.label, at)
    given = {at: label for label, at in owners.items()}
    last = {letter: _highest(letter, owners) for letter in set(letters)}
    for at, letter in enumerate(letters):
        if at not in given:
            last[letter] += 1
            given[at] = f"{letter}{last[letter]}"
    return [given[at] for at in range(len(letters))]


def next_label(level: Level, taken: Iterable[str]) -> str:
    """The label for a new pattern."""
    letter = level[0].upper()
    return f"{letter}{_highest(letter, taken) + 1}"


def _highest(letter: str, taken: Iterable[str]) -> int:
    numbers = (int(each[1:]) for each in taken if _LABEL.fullmatch(each) and each[0] == letter)
    return max(numbers, default=0)


def containers(patterns: PatternSet) -> list[tuple[int, ...]]:
    """For each pattern, those of a higher level that hold most notes of one of its occurrences.

    A pattern is never within one whose prototype is shorter than its own.
    """
    heights = [_HEIGHT[level] for level in levels(patterns)]
    if len(set(heights)) < 2:
        return [()] * len(heights)
    listed = patterns.take(range(len(patterns)))
    sizes = np.diff(listed.occurrence_offsets)
    occurrence = np.repeat(np.arange(len(sizes)), sizes)
    owner = np.repeat(np.arange(len(listed)), np.diff(listed.pattern_offsets))
    model_size = sizes[
        listed.pattern_offsets[:-1] + np.array([x.prototype for x in listed.details])
    ]
    found: list[list[int]] = [[] for _ in heights]
    for outer in np.flatnonzero(np.array(heights) > min(heights)).tolist():
        inside = np.isin(listed.notes, listed.take([outer]).notes)
        held = 2 * np.bincount(occurrence[inside], minlength=len(sizes)) > sizes
        for inner in np.unique(owner[held]):
            if heights[inner] < heights[outer] and model_size[inner] <= model_size[outer]:
                found[inner].append(outer)
    return [tuple(each) for each in found]
