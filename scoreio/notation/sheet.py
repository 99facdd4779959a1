"""What every notation reader produces: measures of notes, as they stand on the page."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from scoreio.score import Notation

MAX_NOTES = 500_000
MAX_MEASURES = 100_000
MAX_STAVES = 500

ZERO = Fraction(0)

MICROTONE = "A microtone was read as the nearest semitone"

Mark = Literal["segno", "coda", "to coda", "fine", "da capo", "dal segno"]


class Metre(NamedTuple):
    numerator: int
    denominator: int

    @property
    def crotchets(self) -> Fraction:
        return Fraction(4 * self.numerator, self.denominator)

    @property
    def beat(self) -> Fraction:
        """In crotchets; it is dotted in 6/8, 9/8 and 12/8."""
        return Fraction(
            12 if self.numerator > 3 and not self.numerator % 3 else 4, self.denominator
        )


class SheetNote(NamedTuple):
    """A note at sounding pitch. Times are in crotchets, from the start of its measure."""

    offset: Fraction
    duration: Fraction
    pitch: int
    morphetic: int
    staff: int
    voice: int
    id: str
    starts_tie: bool = False
    ends_tie: bool = False


@dataclass
class Measure:
    """The music between two barlines, which may be only part of a bar.

    ``plays`` is above 0 where it closes a repeat. ``endings`` holds the passes that it is played
    on, if it lies under a first- or second-time bracket. ``assumed`` counts each assumption made
    in reading it, by its words ("A microtone was read as the nearest semitone").
    """

    number: int | None = None
    metre: Metre | None = None
    length: Fraction = ZERO
    notes: list[SheetNote] = field(default_factory=list)
    opens_repeat: bool = False
    plays: int = 0
    endings: frozenset[int] = frozenset()
    marks: set[Mark] = field(default_factory=set)
    assumed: Counter[str] = field(default_factory=Counter)


@dataclass
class Sheet:
    """``order`` lists measures as they are played, if the file spells that out."""

    measures: list[Measure]
    staff_names: list[str]
    title: str
    notation: Notation
    order: list[int] | None = None
    tempo: float | None = None


class LocalMetre:
    """Adds one part or staff to measures that already hold the staves above it.

    Its metre may differ from theirs, as 2/4 does from 6/8, while their barlines coincide.
    """

    def __init__(self) -> None:
        self.is_stretched = False
        self._last_choice: dict[Fraction, bool] = {}

    def add(
        self, measure: Measure, notes: list[SheetNote], length: Fraction, own: Metre | None
    ) -> None:
        """``length`` is 0 for a bar's rest. Time is counted in the top staff's crotchets."""
        shared = measure.metre = measure.metre or own
        if length and own and shared and own != shared:
            ratio = shared.crotchets / own.crotchets
            if self._needs(ratio, length, measure.length, shared):
                self.is_stretched = True
                length *= ratio
                notes = [
                    note._replace(offset=note.offset * ratio, duration=note.duration * ratio)
                    for note in notes
                ]
                measure.assumed[
                    f"A bar of {own.numerator}/{own.denominator} was fitted to the top staff's "
                    f"{shared.numerator}/{shared.denominator}"
                ] += 1
        measure.notes += notes
        measure.length = max(measure.length, length)

    def _needs(self, ratio: Fraction, length: Fraction, above: Fraction, shared: Metre) -> bool:
        """Some programs only print another signature, and give durations that already fit."""
        if above or ratio not in self._last_choice:
            target = above or shared.crotchets
            self._last_choice[ratio] = abs(length * ratio - target) < abs(length - target)
        return self._last_choice[ratio]
