"""Narrowing a score to some of its parts or bars."""

import re
from collections.abc import Sequence

import numpy as np

from scoreio.arrays import Mask
from scoreio.errors import ParameterError
from scoreio.score import Score

_BAR_RANGE = re.compile(r"(?P<first>\d{1,15})?\s*(?:(?P<dash>[-\u2013])\s*(?P<last>\d{1,15})?)?")


def select(score: Score, parts: Sequence[str | int] = (), bars: str | None = None) -> Score:
    """The notes of the chosen parts that start in the chosen bars, on the same timeline.

    Parameters
    ----------
    parts
        Names in any case, or their beginnings ("violin" takes "Violin I" and "Violin II"), or
        staff numbers, counted from 1 at the top. None chooses every part.
    bars
        Printed bar numbers and ranges, such as "1-8,17,25-".
    """
    if not parts and not bars:
        return score
    keep = np.ones(len(score.written.row), bool)
    if parts:
        chosen = [parts] if isinstance(parts, str) else parts
        staves = [staff for part in chosen for staff in _staves_of(score, str(part))]
        keep &= np.isin(score.written.staff, staves)
    if bars:
        keep &= _in_bars(score, bars)[score.bars.index_at(score.onset)][score.written.row]
    if not keep.any():
        numbers = score.bars.number
        raise ParameterError(
            f"{score.name}: the chosen parts and bars have no notes; "
            f"its bars are {numbers.min()}-{numbers.max()}"
        )
    return score.select_written(keep)


def bar_ranges(text: str) -> list[tuple[int, int]]:
    """The first and last bar of each range in text such as "1-8,17,25-"."""
    limits = np.iinfo(np.int64)
    ranges = []
    for item in text.split(","):
        match = _BAR_RANGE.fullmatch(item.strip())
        if not match or not (match["first"] or match["last"]):
            raise ParameterError(f"bars {text!r} are not like 1-8,17,25-")
        first = int(match["first"] or limits.min)
        last = int(match["last"] or limits.max) if match["dash"] else first
        if last < first:
            raise ParameterError(f"bars {item.strip()!r} run backwards")
        ranges.append((first, last))
    return ranges


def _in_bars(score: Score, text: str) -> Mask:
    numbers = score.bars.number
    return np.any([(numbers >= first) & (numbers <= last) for first, last in bar_ranges(text)], 0)


def _staves_of(score: Score, part: str) -> list[int]:
    names = [" ".join(name.casefold().split()) for name in score.staff_names]
    wanted = " ".join(part.casefold().split())
    if wanted.isdecimal():
        staves = [staff for staff in range(len(names)) if str(staff + 1) == wanted]
    else:
        staves = [staff for staff, name in enumerate(names) if wanted and name == wanted] or [
            staff for staff, name in enumerate(names) if wanted and name.startswith(wanted)
        ]
    if not staves:
        listed = ", ".join(f"{at} {name}".strip() for at, name in enumerate(score.staff_names, 1))
        raise ParameterError(f"{score.name}: it has no part {part!r}; its staves are {listed}")
    return staves
