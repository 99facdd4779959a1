"""Humdrum kern to a Sheet. Kern is always at sounding pitch."""

import html
import math
import re
import string
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from scoreio.errors import InputError, LimitError, check_limit
from scoreio.files import MEGABYTE, read_text
from scoreio.notation.hidden_notes import without_ornaments
from scoreio.notation.kern.tokens import INSTRUMENTS, KernEvent, events_in, metre_in
from scoreio.notation.sheet import (
    MAX_MEASURES,
    MAX_NOTES,
    MAX_STAVES,
    ZERO,
    Measure,
    Metre,
    Sheet,
    SheetNote,
)
from scoreio.notation.tempo import kern_tempo
from scoreio.notation.values import bar_number, numbers_in, one_line
from scoreio.score import Notation

MAX_KERN_BYTES = 20 * MEGABYTE
MAX_KERN_LINES = 500_000
_MAX_SPINES = 4 * MAX_STAVES

_GAP = "A spine that falls short was taken to rest until its next note"

# Verovio would run filters, fold tremolos, and give time to a groupetto's notes ("Q").
_FILTER = re.compile(r"^!{3,4}filter.*")
_GROUPETTO = re.compile(r"Q+")


@dataclass(eq=False)
class _Track:
    """A kern spine with all that splits from it."""

    index: int
    staff_number: int | None = None
    name: str = ""
    instrument: str = ""
    is_percussion: bool = False


@dataclass
class _Spine:
    """``ends`` holds the times at which its next token may come; a chord can offer several.

    A chord lasts as long as its first note. ``early`` has the ends of any shorter notes in it,
    which count only where the other spines or the barline call for them.
    """

    track: _Track | None = None
    ends: list[Fraction] = field(default_factory=list)
    early: Sequence[Fraction] = ()
    layer: int = 0
    is_ossia: bool = False


class _Sounded(NamedTuple):
    """A data token. Its notes are made only once the whole file has proved sound."""

    events: tuple[KernEvent, ...]
    measure: int
    offset: Fraction
    track: int
    layer: int
    line: int
    column: int


def read_kern(path: Path) -> Sheet:
    text = read_text(path, MAX_KERN_BYTES)
    if not text.strip():
        raise InputError("the file is empty")
    lines = text.rstrip(f"{string.whitespace}\x1a").replace("\r\n", "\n").replace("\r", "\n")
    check_limit(lines.count("\n") + 1, MAX_KERN_LINES, "lines")
    reader = _KernReader()
    references: dict[str, str] = {}
    engraved = []
    for number, line in enumerate(lines.split("\n"), 1):
        if line.startswith("!") or not line.strip():
            if record := re.match(r"!!!(\w+)[^:]*:(.*)", line):
                references.setdefault(record[1], one_line(html.unescape(record[2])))
            engraved.append(_FILTER.sub("!!", line.strip() or "!!"))
            continue
        tokens = [token.strip() for token in line.strip().split("\t") if token]
        try:
            engraved.append("\t".join(reader.for_engraver(tokens)))
            reader.read(tokens, number)
        except (InputError, LimitError) as error:
            raise type(error)(f"{reader.place()}line {number}: {error}") from error
    if not any("J" in line for line in engraved if not line.startswith(("!", "*"))):
        engraved.append("!!!filter: autobeam")
    title = ": ".join(filter(None, (references.get(key) for key in ("OTL", "OMD"))))
    notation = Notation("humdrum", "\n".join(engraved) + "\n", references.get("COM", ""))
    return reader.sheet(title, notation)


class _KernReader:
    def __init__(self) -> None:
        self._spines: list[_Spine] = []
        self._tracks: list[_Track] = []
        self._measures = [Measure()]
        self._metre: Metre | None = None
        self._bar_start = ZERO
        self._latest: Fraction | None = None  # the time of this measure's latest line
        self._has_gap = False
        self._note_count = 0
        self._sounded: list[_Sounded] = []
        self._labels: list[tuple[str, int]] = []
        self._expansion: list[str] = []

    def place(self) -> str:
        numbers = [measure.number for measure in self._measures if measure.number is not None]
        return f"bar {numbers[-1]}, " if numbers else ""

    def for_engraver(self, tokens: list[str]) -> list[str]:
        if tokens[0].startswith("*"):
            return ["*" if token == "*tremolo" else token for token in tokens]
        return [
            _GROUPETTO.sub("q", token) if "Q" in token and spine.track else token
            for token, spine in zip(tokens, self._spines, strict=False)
        ]

    def read(self, tokens: list[str], line: int) -> None:
        if not self._spines:
            if self._tracks:
                raise InputError("there is more after *-; give each piece in its own file")
            if not tokens[0].startswith("**"):
                raise InputError("it is not kern: the music must start with **kern")
            self._spines = [_Spine(ends=[ZERO]) for _ in tokens]
        if len(tokens) != len(self._spines):
            raise InputError(
                f"there are {len(tokens)} tab-separated fields for {len(self._spines)} spines"
            )
        if tokens[0].startswith("*"):
            self._interpret(tokens)
        elif tokens[0].startswith("="):
            self._barline(tokens[0])
        else:
            self._data(tokens, line)

    def sheet(self, title: str, notation: Notation) -> Sheet:
        if not self._tracks:
            raise InputError("it has no **kern spine")
        if self._spines:
            raise InputError(f"{self.place()}the file is cut short: its spines lack their *-")
        measures = self._measures[:-1]
        # The leftmost spine is the lowest staff. Spines that name one staff share it.
        numbers = [track.staff_number or 0 for track in self._tracks]
        keys = numbers if all(numbers) else [-index for index in range(len(numbers))]
        staves = sorted(set(keys))
        staff_of = [staves.index(key) for key in keys]
        names = [""] * len(staves)
        for track, staff in zip(self._tracks, staff_of, strict=True):
            names[staff] = track.name or track.instrument or names[staff]
        self._give_notes(staff_of)
        order = self._expanded(len(measures))
        return Sheet(measures, names, title, notation, order, kern_tempo(notation.text))

    def _give_notes(self, staff_of: list[int]) -> None:
        hidden, ornamented = set(), set()
        for events, measure, offset, track, layer, line, column in self._sounded:
            staff = staff_of[track]
            voice = layer - track * _MAX_SPINES  # on a shared staff, the right one leads
            for duration, pitch, place, starts, ends, is_hidden, is_ornamented in events:
                if pitch:
                    name = f"note-L{line}F{column}" + (f"S{place}" if place else "")
                    note = SheetNote(offset, duration, *pitch, staff, voice, name, starts, ends)
                    self._measures[measure].notes.append(note)
                    if is_hidden:
                        hidden.add(name)
                    if is_ornamented:
                        ornamented.add(name)
        for each in self._measures if hidden else ():
            if any(note.id in hidden for note in each.notes):
                each.notes = without_ornaments(each.notes, hidden, ornamented, each.assumed)

    def _expanded(self, count: int) -> list[int] | None:
        stops = [start for _, start in self._labels[1:]] + [count]
        sections = {
            name: range(start, stop)
            for (name, start), stop in zip(self._labels, stops, strict=False)
        }
        if not self._expansion or not set(self._expansion) <= set(sections):
            return None
        check_limit(sum(len(sections[name]) for name in self._expansion), MAX_MEASURES, "bars")
        opening = range(self._labels[0][1])
        return [*opening, *(index for name in self._expansion for index in sections[name])]

    def _interpret(self, tokens: list[str]) -> None:
        for token, spine in zip(tokens, self._spines, strict=True):
            if token == "**kern":
                spine.track = _Track(len(self._tracks))
                self._tracks.append(spine.track)
                check_limit(len(self._tracks), MAX_STAVES, "staves")
            elif spine.track:
                _describe(spine, spine.track, token)
                self._metre = metre_in(token) or self._metre
        if section := next((token[2:] for token in tokens if token.startswith("*>")), None):
            self._section(section)
        if all(token == "*-" for token in tokens):
            self._close_measure(ends_bar=True)
        self._spines = _rearranged(self._spines, tokens)
        check_limit(len(self._spines), _MAX_SPINES, "spines")
        layers: dict[_Track | None, int] = {}
        for spine in self._spines:
            spine.layer = layers[spine.track] = layers.get(spine.track, -1) + 1

    def _section(self, text: str) -> None:
        if text.startswith("["):
            self._expansion = [name.strip() for name in text.strip("[]").split(",")]
        elif "[" not in text:
            self._close_measure(ends_bar=False)
            self._labels.append((text, len(self._measures) - 1))

    def _barline(self, token: str) -> None:
        number = bar_number(token.lstrip("="))
        self._close_measure(ends_bar=number is not None or token.startswith("=="))
        if ":|" in token or ":!" in token:
            self._measures[max(len(self._measures) - 2, 0)].plays = 2
        opening = self._measures[-1]
        opening.opens_repeat |= "|:" in token or "!:" in token
        if number is not None:
            opening.number = number

    def _close_measure(self, ends_bar: bool) -> None:
        if self._latest is None:
            return
        measure = self._measures[-1]
        ends = [end for spine in self._spines for end in self._still_to_come(spine)]
        full = self._bar_start + measure.metre.crotchets if measure.metre else None
        # A spine may stop short of the barline, and in early music a note may sound across it.
        end = full if ends_bar and full and full in ends else self._next_due(self._latest)
        if self._has_gap and full and end > full:
            raise InputError("the spines' durations disagree, and overfill the bar")
        if self._has_gap:
            measure.assumed[_GAP] += 1
        measure.length = end - self._bar_start
        for spine in self._spines:
            spine.ends = [time for time in spine.ends if time >= end] or [end]
        self._bar_start, self._latest, self._has_gap = end, None, False
        self._measures.append(Measure())
        check_limit(len(self._measures), MAX_MEASURES, "bars")

    def _next_due(self, default: Fraction) -> Fraction:
        return min(
            (
                end
                for spine in self._spines
                for end in self._still_to_come(spine)
                if end not in spine.early
            ),
            default=default,
        )

    def _still_to_come(self, spine: _Spine) -> list[Fraction]:
        if self._latest is None:
            return spine.ends if spine.track else []
        return [end for end in spine.ends if end > self._latest]

    def _data(self, tokens: list[str], line: int) -> None:
        active = [
            (column, spine, events)
            for column, (token, spine) in enumerate(zip(tokens, self._spines, strict=True), 1)
            if spine.track and token != "." and (events := events_in(token))
        ]
        if not active:
            return
        now = self._time_of([spine for _, spine, _ in active])
        measure = self._measures[-1]
        if self._latest is None:
            measure.metre = self._metre
        self._latest = now
        offset, place = now - self._bar_start, len(self._measures) - 1
        for column, spine, events in active:
            spine.ends = ends = [now + duration for duration in self._durations(events, now)]
            spine.early = (
                [end for end in ends if end < ends[0]] if len(ends) > 1 and len(events) > 1 else ()
            )
            if (track := spine.track) and not (track.is_percussion or spine.is_ossia):
                self._sounded.append(
                    _Sounded(events, place, offset, track.index, spine.layer, line, column)
                )
            self._note_count += len(events)
        check_limit(self._note_count, MAX_NOTES, "notes and rests")

    def _time_of(self, active: list[_Spine]) -> Fraction:
        """When a line sounds. A spine that was left empty takes the time of the others."""
        due = active[0].ends
        if (
            len(due) == 1
            and all(spine.ends == due for spine in active[1:])
            and self._still_to_come(active[0])
        ):
            return due[0]
        offers = [ends for spine in active if (ends := self._still_to_come(spine))]
        self._has_gap |= len(offers) < len(active)
        if not offers:
            return self._next_due(self._bar_start)
        agreed = [time for time in offers[0] if all(time in other for other in offers[1:])]
        if not agreed:
            times = sorted({min(ends) - self._bar_start for ends in offers})
            raise InputError(
                f"the spines' durations disagree: this line comes {times[0]} crotchets into the "
                f"bar in one and {times[-1]} in another"
            )
        if len(agreed) > 1:
            due = [time for time in agreed if not any(time in spine.early for spine in active)]
            if due and min(due) < self._deadline(active, min(agreed)):
                return min(due)
        return min(agreed)

    def _deadline(self, active: list[_Spine], earliest: Fraction) -> Fraction | float:
        """A line comes before the barline, and before the end of what other spines hold over it."""
        held = [
            spine
            for spine in self._spines
            if spine.track and all(spine is not each for each in active)
        ]
        limits = [max(spine.ends) for spine in held]
        if metre := self._measures[-1].metre:
            limits.append(self._bar_start + metre.crotchets)
        return min((limit for limit in limits if limit > earliest), default=math.inf)

    def _durations(self, events: tuple[KernEvent, ...], now: Fraction) -> list[Fraction]:
        first = events[0]
        if first.pitch is None and self._metre and now == self._bar_start and first.duration == 4:
            return [first.duration, self._metre.crotchets]  # a semibreve rest fills any bar
        if len(events) == 1:
            return [first.duration]
        return [first.duration, *(e.duration for e in events[1:] if e.duration != first.duration)]


def _describe(spine: _Spine, track: _Track, token: str) -> None:
    if token.startswith("*staff") and track.staff_number is None:
        track.staff_number = next(iter(numbers_in(token)), None)
    elif token.startswith('*I"'):
        track.name = track.name or one_line(html.unescape(token[3:]).replace("\\n", " "))
    elif token.startswith("*I") and token[2:] in INSTRUMENTS:
        track.instrument = INSTRUMENTS[token[2:]]
    elif token.startswith("*clef"):
        track.is_percussion = token.startswith("*clefX")
    elif token.startswith(("*S/", "*S-", "*Xstrophe")):
        spine.is_ossia = token == "*S/ossia"


def _rearranged(spines: list[_Spine], tokens: list[str]) -> list[_Spine]:
    """The spines after a line that may split, join, add, exchange or end some."""
    spines = list(spines)
    if len(pair := [index for index, token in enumerate(tokens) if token == "*x"]) == 2:
        spines[pair[0]], spines[pair[1]] = spines[pair[1]], spines[pair[0]]
    result: list[_Spine] = []
    for spine, token, before in zip(spines, tokens, ["", *tokens], strict=False):
        if token == before == "*v":
            result[-1] = replace(
                result[-1], ends=result[-1].ends + spine.ends, early=(), is_ossia=False
            )
        elif token != "*-":
            result.append(spine)
        if token == "*^":
            result.append(replace(spine))
        elif token == "*+":
            result.append(_Spine(ends=spine.ends))
    return result
