"""Checks on a method's settings and input."""

import math
from collections.abc import Sequence
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from scoreio.errors import LimitError, ParameterError
from scoreio.score import Score

# A difference of onsets and a difference of pitches must fit in one 64-bit integer.
MAX_TICKS = 2**53

WAY_OUT = "keep fewer notes with --mnid skyline, --parts or --bars"


def check_number(
    name: str, value: Any, least: float, most: float = math.inf, *, whole: bool = False
) -> None:
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value < math.inf):
        span = f"from {least} to {most}" if most < math.inf else f"of at least {least}"
        raise ParameterError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}")


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        raise ParameterError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def exactly(value: float) -> Fraction:
    """The fraction that a setting stands for, so that 0.7 is seven tenths and 1 / 3 a third."""
    return Fraction(float(value)).limit_denominator(1_000_000)


def check_size(score: Score, method: str, max_notes: int) -> None:
    if len(score) > max_notes:
        raise LimitError(
            f"{score.name}: {len(score):,} notes are over the limit of {max_notes:,} for {method}; "
            + WAY_OUT
        )
    if len(score) and int(score.onset[-1]) - int(score.onset[0]) > MAX_TICKS:
        raise LimitError(
            f"{score.name}: the notes span more than 2^53 ticks; choose a passage with --bars"
        )
