"""From a Sheet to a Score: measures laid end to end, ties merged, time counted in ticks."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from operator import attrgetter
from pathlib import Path

import numpy as np

from scoreio.bars import Bars
from scoreio.build import make_score, noting, sentence, voice_ranks
from scoreio.errors import InputError, LimitError, check_limit
from scoreio.estimators.exact_time import ROUNDED, finer_grid, nearest_tick
from scoreio.estimators.metre import signature_of
from scoreio.notation.sheet import MAX_NOTES, Measure, Metre, Sheet
from scoreio.notation.ties import UNSTOPPED, merge_ties
from scoreio.score import Score

MAX_BAR_CROTCHETS = 100_000


@dataclass
class _Bar:
    start: Fraction
    length: Fraction
    number: int | None
    metre: Metre
    endings: frozenset[int]


def score_of(sheet: Sheet, order: Sequence[int], path: Path) -> Score:
    """The measures in the given order. Time 0 is the first full bar, so a pickup is negative."""
    complete(sheet.measures)
    measures = [sheet.measures[index] for index in order if sheet.measures[index].length]
    count = sum(len(measure.notes) for measure in measures)
    check_limit(count, MAX_NOTES, "notes")
    if not count:
        raise InputError("there are no pitched notes")
    per_crotchet, is_exact = _grid(measures)

    def ticks(crotchets: Fraction) -> int:
        return nearest_tick(crotchets.numerator, crotchets.denominator, per_crotchet)

    if not is_exact:
        for measure in sheet.measures:
            _round(measure, per_crotchet)
    pickup = measures[0].length if _is_pickup(measures) else 0
    starts = list(accumulate((measure.length for measure in measures), initial=Fraction(-pickup)))
    # Whatever the format's own order, the top part is the first of a unison.
    notes = [note for m in measures for note in sorted(m.notes, key=attrgetter("staff", "voice"))]
    onset = np.repeat([ticks(start) for start in starts[:-1]], [len(m.notes) for m in measures])
    onset += [ticks(note.offset) for note in notes]
    duration = np.array([ticks(note.duration) for note in notes])
    turning_points = {ticks(end) for m, end in zip(measures, starts[1:], strict=True) if m.plays}
    duration, tied, unstopped = merge_ties(notes, onset, duration, per_crotchet, turning_points)

    _, _, pitch, morphetic, staff, voice, note_id, _, _ = zip(*notes, strict=True)
    bars = _bars(measures, starts)
    table = np.array([(ticks(b.start), ticks(b.length), b.number, *b.metre) for b in bars]).T
    is_barred = len(bars) > 1 or measures[0].metre is not None
    score = make_score(
        onset,
        duration,
        pitch,
        per_crotchet,
        morphetic=morphetic,
        staff=staff,
        voice=voice_ranks(staff, voice),
        note_id=note_id,
        bars=Bars(*table) if is_barred else None,
        staff_names=tuple(sheet.staff_names),
        title=sheet.title,
        source=path,
        notation=replace(sheet.notation, tied=tied),
        assumed=_assumed(sheet.measures),
    )
    return noting(replace(score, tempo=sheet.tempo), {UNSTOPPED: onset[unstopped]})


def _assumed(measures: list[Measure]) -> tuple[str, ...]:
    counts: Counter[str] = Counter()
    first_bar: dict[str, int] = {}
    number = 1
    for measure in measures:
        number = number if measure.number is None else measure.number
        for assumption, count in measure.assumed.items():
            if count:
                counts[assumption] += count
                first_bar.setdefault(assumption, number)
    return tuple(sentence(words, count, first_bar[words]) for words, count in counts.items())


def complete(measures: list[Measure]) -> None:
    """Give a length to measures that hold only bar rests, and check what every format must."""
    for measure in measures:
        if not measure.length and measure.metre:
            measure.length = measure.metre.crotchets
        if measure.length > MAX_BAR_CROTCHETS:
            raise LimitError(
                f"bar {measure.number}: it is longer than the limit of {MAX_BAR_CROTCHETS:,} "
                "crotchets; correct its durations"
            )
        if any(not 0 <= note.pitch <= 127 for note in measure.notes):
            raise InputError(f"bar {measure.number}: a note is outside MIDI's range")


def _grid(measures: list[Measure]) -> tuple[int, bool]:
    """Ticks to the crotchet, and whether they hold every time. Barlines come before tuplets."""
    of_bars = Counter(m.metre.crotchets.denominator for m in measures if m.metre)
    of_notes = Counter(
        time.denominator for m in measures for n in m.notes for time in (n.offset, n.duration)
    )
    of_notes.update(measure.length.denominator for measure in measures)
    ticks = finer_grid(finer_grid(1, of_bars), of_notes)
    return ticks, not any(ticks % denominator for denominator in of_notes)


def _round(measure: Measure, per_crotchet: int) -> None:
    """Move starts and ends to the nearest tick, so that notes which touched still do."""
    tick = Fraction(1, per_crotchet)

    def rounded(time: Fraction) -> Fraction:
        return nearest_tick(time.numerator, time.denominator, per_crotchet) * tick

    for index, note in enumerate(measure.notes):
        if per_crotchet % note.offset.denominator or per_crotchet % note.duration.denominator:
            start, end = rounded(note.offset), rounded(note.offset + note.duration)
            duration = note.duration and max(end - start, tick)
            measure.notes[index] = note._replace(offset=start, duration=duration)
            measure.assumed[ROUNDED] += 1
    measure.length = measure.length and max(rounded(measure.length), tick)


def _is_pickup(measures: list[Measure]) -> bool:
    if len(measures) < 2 or measures[0].metre is None:
        return False
    missing = measures[0].metre.crotchets - measures[0].length
    is_split = measures[1].number is None and measures[1].length == missing
    return missing > 0 and not is_split


def _bars(measures: list[Measure], starts: list[Fraction]) -> list[_Bar]:
    """One bar for each measure, but one for two where a repeat sign or a line break splits it."""
    bars: list[_Bar] = []
    for measure, start in zip(measures, starts, strict=False):
        metre = measure.metre or Metre(*signature_of(measure.length))
        if start < 0:
            bars.append(_Bar(-metre.crotchets, metre.crotchets, measure.number, metre, frozenset()))
        elif bars and _completes(bars[-1], measure):
            bars[-1].length += measure.length
        else:
            bars.append(_Bar(start, measure.length, measure.number, metre, measure.endings))
    _number(bars)
    return bars


def _completes(bar: _Bar, measure: Measure) -> bool:
    is_alternative = bar.endings and measure.endings and bar.endings != measure.endings
    is_short = measure.metre is not None and measure.length < measure.metre.crotchets
    return is_short and not is_alternative and bar.length + measure.length == bar.metre.crotchets


def _number(bars: list[_Bar]) -> None:
    """Count through unnumbered bars, without reaching the next printed number."""
    ceilings: list[float] = [math.inf]
    for bar in reversed(bars):
        ceilings.append(ceilings[-1] if bar.number is None else bar.number)
    ceilings.reverse()
    first = next((index for index, bar in enumerate(bars) if bar.number is not None), None)
    previous = -int(bars[0].start < 0) if first is None else max(int(ceilings[0]) - first, 0) - 1
    for bar, ceiling in zip(bars, ceilings, strict=False):
        if bar.number is None:
            bar.number = previous + 1 if previous + 1 < ceiling else max(previous, 0)
        previous = bar.number
