"""Aligns a melody with every path through a texture at once, by dynamic programming."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rpd.search.paths import OTHER_VOICE, Paths
from rpd.search.query import Query
from rpd.search.texture import LINE_SPACING, SAME_TIME, Crotchets, Graph, Parts, Texture
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel

# What each departure from the melody costs.
_OTHER_QUALITY = 0.05
_NEAR_INTERVAL = 0.45
_SAME_DIRECTION = 0.6
_OTHER_DIRECTION = 0.9
_OTHER_RHYTHM = 0.8
_ORNAMENT, _ADDED_NOTE = 0.2, 0.1
_MISSING_NOTE = 0.8
_CHANGE_OF_VOICE = 0.35

_MOST_ADDED = 4
_WIDEST_SPEED = 4.1
_CHORDS_AHEAD = 64


class Limits(NamedTuple):
    """A path is given up when it has cost more than ``slack``, and ``rate`` for each note.

    It may start ``late`` notes in, and stop once it has ``least`` notes, at ``unfinished`` for each
    note left. If it ``keeps_voices``, it is not stitched, except where the query changes voice.
    """

    slack: float
    rate: float
    late: int
    least: int
    unfinished: float
    keeps_voices: bool = False


class _Melody(NamedTuple):
    time: Crotchets
    pitch: Ints
    step: Ints
    may_cross: Mask
    timed: bool
    rescaled: bool


class _States(NamedTuple):
    """Paths so far, each ending with the melody's ``note`` on ``row``."""

    row: np.ndarray
    note: np.ndarray
    previous: np.ndarray
    origin: np.ndarray
    cost: np.ndarray
    speed: np.ndarray


def align(
    texture: Texture,
    query: Query,
    limits: Limits,
    *,
    inverted: bool,
    rescaled: bool = False,
    also_complete: bool = False,
) -> Paths:
    """The cheapest path from each row, where it is within ``limits``.

    A ``rescaled`` path is faster or slower than the melody throughout, as its first two notes are.
    With ``also_complete``, a path that stops early is given beside one that goes on to the end.
    """
    sign = -1 if inverted else 1
    may_cross = query.crosses | (not limits.keeps_voices)
    notes = query.time, sign * query.pitch, sign * query.step
    melody = _Melody(*notes, may_cross, query.timed, rescaled)
    # Only the pages that are written to are ever allocated.
    room = len(query) * len(texture.score)
    states = _States(*np.empty((4, room), np.int32), *np.empty((2, room), np.float32))
    best, complete = _advance(texture.graph, texture.parts, melody, limits, states)
    ends = np.union1d(best, complete) if also_complete else np.unique(best)
    ends = ends[ends >= 0]
    cost = states.cost[ends] + (len(query) - 1 - states.note[ends]) * limits.unfinished
    traced = _trace(texture.graph, states, ends)
    return Paths(*traced, cost, states.speed[ends], np.full(len(ends), sign))


def excusing(paths: Paths, added: Ints) -> Paths:
    """``paths``, without the cost of each link that has just these notes ``added``."""
    usual = added[paths.index]
    is_alike = (usual != 0) & (paths.added == usual)
    price = np.where(usual > 0, _ORNAMENT + usual * _ADDED_NOTE, _CHANGE_OF_VOICE)
    cost = (paths.cost - paths.total(is_alike * price)).round(5).clip(0)
    return replace(paths, added=np.where(is_alike, 0, paths.added), cost=cost)


@kernel
def links_along(graph: Graph, parts: Parts, rows: Ints) -> tuple[Ints, Mask]:
    """For a table with a path in each line: `Paths.added`, and the links that are stitched."""
    added, stitched = np.zeros(rows.shape, np.int64), np.zeros(rows.shape, np.bool_)
    for path in range(len(rows)):
        for note in range(1, rows.shape[1]):
            row, new = rows[path, note - 1], rows[path, note]
            added[path, note] = _added_between(graph, row, new)
            stitched[path, note] = _is_stitched(graph, parts, row, new)
    return added, stitched


@inner
def _is_stitched(graph: Graph, parts: Parts, row: int, new: int) -> bool:
    """Whether a link joins two of the file's voices, and the first does not hand over to the other.

    It hands over if it strikes nothing in between, and it then rests or the other has rested.
    """
    if parts.bits[row] & parts.bits[new]:
        return False
    goes_on = parts.gap[row] < graph.time[new] - graph.time[row] + 1e-6
    return not (parts.leaves[row] or parts.enters[new]) or goes_on


@kernel
def _advance(
    graph: Graph, parts: Parts, melody: _Melody, limits: Limits, states: _States
) -> tuple[Ints, Ints]:
    """For each first row, the state that ends its best path, and its best complete one, or -1."""
    size, rows = len(melody.time), len(graph.time)
    latest, totals = np.empty(rows, np.int64), np.empty(rows)
    best, complete = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for row in range(rows):
        latest[row], best[row], complete[row], totals[row] = -1, -1, -1, np.inf
    options = np.empty(256, np.int64)
    count = last_level = level_before = 0
    for index in range(size):
        level, budget = count, limits.slack + limits.rate * index
        if index <= limits.late:
            for row in range(rows):
                _store(states, count, row, index, -1, row, index * _MISSING_NOTE, 1.0)
                latest[row], count = count, count + 1
        for state in range(level_before, level):
            row, old = states.row[state], states.note[state]
            so_far = states.cost[state] + (index - old - 1) * _MISSING_NOTE
            if so_far > budget:
                continue
            sets_speed = melody.rescaled and states.previous[state] < 0
            gap = (melody.time[index] - melody.time[old]) * states.speed[state]
            is_due = melody.timed and not sets_speed
            for option in range(_list_options(graph, row, gap, is_due, options)):
                new, speed = options[option], states.speed[state]
                cost = so_far + _interval_cost(graph, melody, row, new, old, index)
                taken = (graph.time[new] - graph.time[row]) / gap
                if sets_speed:
                    speed = taken
                    if not 1.2 < max(speed, 1 / speed) < _WIDEST_SPEED:
                        continue
                elif melody.timed and abs(taken - 1) > SAME_TIME:
                    cost += _OTHER_RHYTHM + 0.1 * min(max(taken, 1 / taken) - 1, 8)
                if cost > budget or (
                    not melody.may_cross[index] and _is_stitched(graph, parts, row, new)
                ):
                    continue
                added = _added_between(graph, row, new)
                if added:
                    cost += _ORNAMENT + added * _ADDED_NOTE if added > 0 else _CHANGE_OF_VOICE
                if cost > budget or (latest[new] >= level and cost >= states.cost[latest[new]]):
                    continue
                if latest[new] < level:
                    latest[new], count = count, count + 1
                _store(states, latest[new], new, index, state, states.origin[state], cost, speed)
        for state in range(level if index + 1 >= limits.least else count, count):
            if size > 1 and states.previous[state] < 0:
                continue
            total = states.cost[state] + (size - 1 - index) * limits.unfinished
            origin = states.origin[state]
            if total <= totals[origin]:
                best[origin], totals[origin] = state, total
            if index == size - 1 and (
                complete[origin] < 0 or total < states.cost[complete[origin]]
            ):
                complete[origin] = state
        level_before, last_level = last_level, level
    return best, complete


@inner
def _store(
    states: _States, at: int, row: int, index: int, previous: int, origin: int, cost: float,
    speed: float,
) -> None:  # fmt: skip
    states.row[at], states.note[at], states.previous[at] = row, index, previous
    states.origin[at], states.cost[at], states.speed[at] = origin, cost, speed


@inner
def _list_options(graph: Graph, row: int, gap: float, is_due: bool, options: Ints) -> int:
    """List the rows that may follow: the next in each line, and the chord after ``gap``.

    If nothing ``is_due`` then, they are the next two in each line and the chord as ``row`` ends.
    """
    wanted = graph.time[row] + (gap if is_due else graph.length[row]) * (1 - SAME_TIME)
    chord = graph.chord[row] + 1
    stop = min(chord + _CHORDS_AHEAD, len(graph.chord_time))
    while chord < stop and graph.chord_time[chord] < wanted:
        chord += 1
    count = 0
    leeway = 2 * SAME_TIME * (wanted - graph.time[row]) + 1e-3
    if chord < stop and graph.chord_time[chord] <= wanted + leeway:
        for new in range(graph.chord_first[chord], graph.chord_first[chord + 1]):
            options[count], count = new, count + 1
    else:
        chord = -1
    for layer in range(4):
        new = graph.successor[row, layer]
        if new < 0 or (layer and new == graph.successor[row, layer - 1]):
            continue
        if graph.chord[new] != chord:
            options[count], count = new, count + 1
        if not is_due and graph.successor[new, layer] >= 0:
            options[count], count = graph.successor[new, layer], count + 1
    return count


@inner
def _interval_cost(
    graph: Graph, melody: _Melody, row: int, new: int, old: int, index: int
) -> float:
    leap, wanted_leap = graph.pitch[new] - graph.pitch[row], melody.pitch[index] - melody.pitch[old]
    if leap == wanted_leap:
        return 0.0
    step, wanted_step = graph.step[new] - graph.step[row], melody.step[index] - melody.step[old]
    error = abs(step - wanted_step)
    if error == 0:
        return _OTHER_QUALITY
    if error == 1 or error == 7:
        return _NEAR_INTERVAL
    return (_SAME_DIRECTION if leap * wanted_leap > 0 else _OTHER_DIRECTION) + 0.02 * error


@inner
def _added_between(graph: Graph, row: int, new: int) -> int:
    """The fewest notes between two rows in a line that has both, or `OTHER_VOICE`."""
    fewest = LINE_SPACING
    for layer in range(4):
        for other in range(layer if layer > 1 else 0, max(layer + 1, 2)):
            between = graph.place[new, other] - graph.place[row, layer] - 1
            if 0 <= between < fewest:
                fewest = between
    return min(fewest, _MOST_ADDED) if fewest < LINE_SPACING // 2 else OTHER_VOICE


@kernel
def _trace(graph: Graph, states: _States, ends: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    offsets = np.zeros(len(ends) + 1, np.int64)
    for path, state in enumerate(ends):
        offsets[path + 1] = offsets[path]
        while state >= 0:
            offsets[path + 1] += 1
            state = states.previous[state]
    total = offsets[-1]
    row, index = np.empty(total, np.int64), np.empty(total, np.int64)
    added = np.zeros(total, np.int64)
    for path, state in enumerate(ends):
        for note in range(offsets[path + 1] - 1, offsets[path] - 1, -1):
            row[note], index[note] = states.row[state], states.note[state]
            state = states.previous[state]
            if state >= 0:
                added[note] = _added_between(graph, states.row[state], row[note])
    return row, index, added, offsets
