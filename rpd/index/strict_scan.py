"""Finds every score that may hold a strict copy of a query, and the most evidence it could have."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rpd.index.evidence import EDGE, GRADES, INNER_NOTE, OFF_LINE, SPEEDS, Weigher, same_size
from rpd.index.sketch import (
    ENTERS,
    FARTHEST,
    HIGHEST,
    IN_LINE,
    LEAVES,
    STITCHED,
    TICKS,
    Sketch,
)
from rpd.search import Form, Query
from rpd.search.outline import Outline
from rpd.search.texture import SAME_TIME
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel

NO_COPY = -(2**30)

# How a leap fits a link: not at all, if its spelling agrees, by its size, or to the semitone.
_NO, _IF_SPELT, _SIZE, _SEMITONES = range(4)
# The kinds of copy, of which the first four go with `GRADES`.
_EXACT, _TRANSPOSED, _DIATONIC, _INVERTED, _RESCALED = range(5)
_LEAPS = np.arange(-127, 128)
_SPEEDS = np.array(SPEEDS)
_MOST_PATHS = 64  # from one note
_LEAST_QUOTED = 4

# A path so far. It is `passing` if it has passed over notes, as only a quotation may.
_PATH = np.dtype(
    [*((name, "i8") for name in ("row", "kind", "way", "worth", "passing")), ("speed", "f8")]
)


class _Web(NamedTuple):
    notes: np.ndarray
    links: np.ndarray
    first_link: np.ndarray


class Sought(NamedTuple):
    """A melody by its links: what ``fits`` each, its staff ``steps``, and ``gaps`` if it has any.

    ``below`` has the ticks and semitones from the first note to each lower one. ``worth``
    is the evidence of each kind of copy, or `NO_COPY`. An ``outline`` stays in its lines.
    """

    fits: np.ndarray
    steps: Ints
    gaps: np.ndarray
    may_cross: Mask
    below: np.ndarray
    pitch: int
    worth: Ints
    outline: bool


def sought_of(weigher: Weigher, tolerance: float, forms: Collection[Form]) -> Sought:
    query, worth = weigher.query, weigher.of_grades[[0, 1, 2, 3, 3]]
    if isinstance(query, Outline):
        return _outline(query, worth)
    leap, step = np.diff(query.pitch)[:, None], np.diff(query.step)
    tests = leap == _LEAPS, same_size(leap, step[:, None], _LEAPS), abs(leap - _LEAPS) <= 2
    fits = np.select(tests, (_SEMITONES, _SIZE, _IF_SPELT), _NO).astype(np.uint8)
    gaps = np.diff(query.time)[: len(query) * query.timed] * TICKS
    is_wanted = np.isin(("exact", "transposed", "diatonic", "inverted", "augmented"), [*forms])
    is_wanted &= np.array([*GRADES, GRADES[-1]]) >= round(1 - tolerance, 9)
    is_wanted[_RESCALED] &= query.timed and len(query) > 2
    worth = np.where(is_wanted, worth, NO_COPY)
    return Sought(
        fits, step, gaps, query.crosses[1:], _below(query), int(query.pitch[0]), worth, False
    )


def _below(query: Query) -> np.ndarray:
    onset, pitch = query.score.onset, query.score.pitch
    delay = (onset[query.below] - onset[query.melody[0]]) * TICKS / query.score.ticks_per_crotchet
    return np.column_stack((delay, pitch[query.below] - query.pitch[0]))


def _outline(outline: Outline, worth: Ints) -> Sought:
    values = np.array(outline.values[: len(outline) - 1], np.float64)
    moves = np.sign(_LEAPS) if outline.aspect == "contour" else _LEAPS
    fits = (_SEMITONES * (values[:, None] == moves)).astype(np.uint8)
    if outline.aspect in ("rhythm", "intervals"):
        fits[:] = _SIZE if outline.aspect == "rhythm" else _IF_SPELT
    gaps = values[: len(values) * (outline.aspect == "rhythm")] * TICKS
    worth = np.where(np.arange(len(worth)) <= _DIATONIC, worth, NO_COPY)
    never = np.zeros(len(values), bool)
    return Sought(fits, values.astype(np.int64), gaps, never, np.empty((0, 2)), -1, worth, True)


def scan_strictly(sketch: Sketch, sought: Sought) -> Ints:
    """Two rows, by score: the most evidence, or `NO_COPY`; and the copies along a staff's top."""
    first_link = np.zeros(len(sketch.notes) + 1, np.int32)
    np.cumsum(sketch.notes["links"], dtype=np.int32, out=first_link[1:])
    return _scan(_Web(sketch.notes, sketch.links, first_link), sketch.offsets, sought)


@kernel
def _scan(web: _Web, offsets: Ints, sought: Sought) -> Ints:
    notes, size = web.notes, len(sought.fits)
    found = np.zeros((2, len(offsets) - 1), np.int64)
    found[0] = NO_COPY
    paths = np.empty((2, _MOST_PATHS), _PATH)  # those up to one link, and those up to the next
    for piece in range(len(offsets) - 1):
        stop = offsets[piece + 1]
        for start in range(offsets[piece], stop):
            seed = paths[0, 0]
            seed.row, seed.way, seed.speed, seed.passing = start, 0, 1.0, 0
            seed.kind = _EXACT if notes[start].pitch == sought.pitch else _TRANSPOSED
            seed.worth = -INNER_NOTE * (notes[start].top == 0)
            count, link = 1, 0
            while count and link < size:
                count, link = _advance(web, sought, paths, count, link, stop), link + 1
            is_on_top = False
            for at in range(count):
                path = paths[size & 1, at]
                worth = sought.worth[path.kind]
                if worth > NO_COPY and _has_chords(
                    notes, start, stop, sought, path.way, path.speed
                ):
                    edges = (notes[start].edges & 3) + (notes[path.row].edges >> 2)
                    found[0, piece] = max(found[0, piece], worth + path.worth + EDGE * edges)
                    is_on_top |= path.worth == 0
            found[1, piece] += is_on_top
    return found


@inner
def _advance(web: _Web, sought: Sought, paths: np.ndarray, olds: int, link: int, stop: int) -> int:
    """Take each path over one link, and return the number of new paths.

    Where a time is due, any note at that time may follow; otherwise only one that is linked.
    """
    notes, links, first_link = web
    timed, count = len(sought.gaps) > 0, 0
    sets_speed = not link and sought.worth[_RESCALED] > NO_COPY
    for at in range(olds):
        row, speed = paths[link & 1, at].row, paths[link & 1, at].speed
        gap = sought.gaps[link] * speed if timed else 0.0
        if timed and not sought.outline:
            due, leeway = notes[row].time + gap, _leeway(gap)
            new = _first_from(notes, row + 1, stop, due - leeway)
            while new < stop and notes[new].time <= due + leeway:
                count, new = _extend(web, sought, paths, at, count, link, new, speed), new + 1
            if not sets_speed:
                continue
        for each in range(first_link[row], first_link[row + 1]):
            new, kind = row + links[each].ahead, links[each].kind
            if kind != IN_LINE and sought.outline:
                continue
            taken = notes[new].time - notes[row].time
            speed = _usual_speed(taken, gap) if sets_speed else 1.0
            if speed and (sets_speed or not timed or abs(taken - gap) <= _leeway(gap)):
                count = _extend(web, sought, paths, at, count, link, new, speed)
    return count


@inner
def _extend(
    web: _Web, sought: Sought, paths: np.ndarray, at: int, count: int, link: int, new: int,
    speed: float,
) -> int:  # fmt: skip
    """Add the ways in which a path may go on to ``new``, and return the number of new paths."""
    path, side = paths[link & 1, at], ~link & 1
    here, there = web.notes[path.row], web.notes[new]
    leap = np.int64(there.pitch) - np.int64(here.pitch)
    for way in (1, -1):
        if way == -path.way or (way < 0 and sought.worth[_INVERTED] == NO_COPY):
            continue
        fit = sought.fits[link, way * leap + 127]
        if fit == _NO or (
            fit == _IF_SPELT and way * np.int8(there.step - here.step) != sought.steps[link]
        ):
            continue
        kind = max(path.kind, _EXACT if fit == _SEMITONES else _DIATONIC)
        kind = _RESCALED if speed != 1 else _INVERTED if way < 0 else kind
        is_next, in_one_part = _is_next(web, path.row, new), here.parts & there.parts > 0
        if not (in_one_part or sought.may_cross[link] or _hands_over(here, there)):
            continue
        passing = path.passing | (not is_next and _share_a_line(here, there))
        if passing and (kind != _EXACT or len(sought.fits) + 1 < _LEAST_QUOTED):
            continue
        worth = path.worth - OFF_LINE * (not (is_next and in_one_part))
        worth -= INNER_NOTE * (there.top == 0)
        for slot in range(min(count + 1, _MOST_PATHS)):
            other = paths[side, slot]
            if slot == count:
                other.row, other.kind, other.way, other.speed = new, kind, way, speed
                other.worth, other.passing, count = worth, passing, count + 1
            elif (other.row, other.kind, other.way, other.speed) == (new, kind, way, speed):
                other.worth, other.passing = max(worth, other.worth), passing & other.passing
                break
    return count


@inner
def _is_next(web: _Web, row: int, new: int) -> bool:
    for each in range(web.first_link[row], web.first_link[row + 1]):
        if row + web.links[each].ahead == new:
            return web.links[each].kind == IN_LINE or web.links[each].kind == STITCHED
    return False


@inner
def _hands_over(here: np.recarray, there: np.recarray) -> bool:
    goes_on = here.part_gap < min(there.time - here.time, FARTHEST) - 1
    return (here.marks & LEAVES > 0 or there.marks & ENTERS > 0) and not goes_on


@inner
def _share_a_line(here: np.recarray, there: np.recarray) -> bool:
    in_skyline = here.marks & there.marks & HIGHEST > 0
    return in_skyline or here.voice == there.voice or 0 < here.top == there.top


@inner
def _has_chords(
    notes: np.ndarray, start: int, stop: int, sought: Sought, way: int, speed: float
) -> bool:
    for each in range(len(sought.below)):
        delay, drop = sought.below[each, 0] * speed, way * sought.below[each, 1]
        due, leeway, is_there = notes[start].time + delay, _leeway(delay), False
        new = _first_from(notes, start, stop, due - leeway)
        while delay == 0 and new > 0 and notes[new - 1].time == due:
            new -= 1
        while new < stop and notes[new].time <= due + leeway:
            is_there |= abs(notes[new].pitch - drop - notes[start].pitch) <= 2
            new += 1
        if not is_there:
            return False
    return True


@inner
def _usual_speed(taken: float, gap: float) -> float:
    """The one of `SPEEDS` at which ``gap`` takes this long, or 0."""
    for speed in _SPEEDS:
        if abs(taken - speed * gap) <= _leeway(speed * gap):
            return speed
    return 0.0


@inner
def _leeway(gap: float) -> float:
    return SAME_TIME * gap + 1


@inner
def _first_from(notes: np.ndarray, row: int, stop: int, time: float) -> int:
    while row + 32 < stop and notes[row + 32].time < time:
        row += 32
    while row < stop and notes[row].time < time:
        row += 1
    return row
