"""What the user asks of discovery."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from mnid.protocol import NoteFilter
from mnid.resources import FOLD_COUNT
from rpd.protocol import Method
from rpd.settings import check_number
from scoreio.errors import ParameterError
from scoreio.patterns import Level

LEVELS: tuple[Level, ...] = get_args(Level)
OF_FILTER = "mnid."


@dataclass(frozen=True)
class Recipe:
    """A note filter and a method, as names or as objects, with their options.

    None stands for the default. `motivic.discover` describes each field.
    """

    method: str | Method | None = None
    preset: str | None = None
    mnid: str | Path | NoteFilter | None = None
    fold: int | None = None
    levels: tuple[Level, ...] = ("motif",)
    top: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    device: str = "cpu"
    tolerance: float | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.fold is not None:
            check_number("fold", self.fold, 0, FOLD_COUNT - 1, whole=True)
        if self.top is not None:
            check_number("top", self.top, 1, whole=True)
        if self.tolerance is not None:
            check_number("tolerance", self.tolerance, 0, 1)
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1)
        if not re.fullmatch(r"(cpu|cuda|mps|xpu)(:\d+)?", str(self.device)):
            raise ParameterError(f"unknown device {self.device!r}; try cpu, cuda, cuda:N or mps")

    @property
    def filter_settings(self) -> dict[str, Any]:
        """The settings whose keys start with `OF_FILTER`, without it."""
        own = (key for key in self.settings if key.startswith(OF_FILTER))
        return {key.removeprefix(OF_FILTER): self.settings[key] for key in own}

    @property
    def method_settings(self) -> dict[str, Any]:
        return {key: x for key, x in self.settings.items() if not key.startswith(OF_FILTER)}


def parse_levels(levels: str | Iterable[str]) -> tuple[Level, ...]:
    """The levels named in "theme,section", "all" or a list, smallest first."""
    listed = levels.split(",") if isinstance(levels, str) else levels
    names = {name.strip().lower() for name in listed}
    if not names or not names <= {*LEVELS, "all"}:
        raise ParameterError(f"unknown level in {levels!r}; choose from {', '.join(LEVELS)}, all")
    return tuple(level for level in LEVELS if names & {level, "all"})
