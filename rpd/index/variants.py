"""The stretches of a score's lines that are like a query, and the evidence of each.

A stretch is paired with the query by a chain of links, and has the evidence of its best chain. That
depends on no other note of the score, so `rpd.index.loose_scan` can bound it for a whole corpus.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rpd.index.chance import LEAPS, WIDEST
from rpd.index.evidence import EDGE, INNER_NOTE, Weigher, same_size
from rpd.index.sketch import LONGEST_LINK, RESTS, TICKS
from rpd.search import Form, Query
from rpd.search.texture import SAME_TIME
from scoreio.arrays import Ints
from scoreio.kernels.jit import inner, kernel

# Of a longer query only so many notes are paired, which keeps evidence within 16 bits.
_HEAD = 128
NEVER = -16_000

# The notes by which a link moves on, in the query and in the stretch.
MOVES = np.array([(1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (2, 2)])
REACH = 4

# What each liberty costs, in the units of evidence.
_NEAR_INTERVAL, _OTHER_INTERVAL, _OTHER_GAP, _OTHER_REST = 6, 16, 8, 8
_IN_TIME = np.array([0, 9, 11, 13, 10, 12])  # by move
_OUT_OF_TIME = np.array([0, 14, 24, 34, 14, 11])
_LEFT_OUT, _MOST_LEFT_OUT = 10, 32  # for the notes missing at an end
_INVERTING, _RESCALING, _ANY_RHYTHM = 10, 10, 14
_EASY_GAP = 4  # a rare gap is easily found at another speed, or by passing over notes
_HOPELESS = -24  # a chain that falls so low is given up


class Term(NamedTuple):
    """A link earns about ``kept`` for a leap from ``low`` to ``high``, and else ``near`` or
    ``other``. It also earns ``in_time`` for a gap from ``early`` to ``late``, or else ``off_time``.
    """

    leap: int
    low: int
    high: int
    near_low: int
    near_high: int
    early: int
    late: int
    kept: int
    near: int
    other: int
    in_time: int
    off_time: int


class Prices(NamedTuple):
    """``terms[way, note, move]`` has the fields of a `Term`, for each way of hearing the query.

    A chain earns ``opening[way, note]`` where it starts, and ``closing[note]`` where it stops.
    """

    terms: np.ndarray
    opening: np.ndarray
    closing: np.ndarray


def prices_of(query: Query, weigher: Weigher, forms: Collection[Form]) -> Prices:
    # Which way up, the speed or 0 for any rhythm, and the price.
    ways: list[tuple[int, float, int]] = [(1, query.timed, 0)]
    ways += [(1, 0, _ANY_RHYTHM)] * query.timed
    ways += [(-1, query.timed, _INVERTING)] * ("inverted" in forms)
    ways += [(1, 2, _RESCALING), (1, 1 / 2, _RESCALING)] * (query.timed and "augmented" in forms)
    direction, speed, price = np.array(ways, float).T[:, :, None, None]
    size = min(len(query), _HEAD)
    note, is_plain = np.arange(size)[:, None], MOVES.sum(axis=1) == 2
    new = np.minimum(note + MOVES[:, 0], size - 1)
    leap, step = ((direction * (x[new] - x[note])).astype(int) for x in (query.pitch, query.step))
    leap = leap.clip(-WIDEST, WIDEST)
    fits = same_size(leap[..., None], step[..., None], LEAPS)
    gap = ((query.time[new] - query.time[note]) * speed * TICKS).clip(max=LONGEST_LINK)
    melody, rhythm = (np.append(each, 0)[note] for each in weigher.of_links)
    rhythm = np.where(
        (speed == 1) & (MOVES[:, 0] == MOVES[:, 1]), rhythm, rhythm.clip(max=_EASY_GAP)
    )
    columns = (
        leap,
        LEAPS[fits.argmax(axis=-1)],
        LEAPS[::-1][fits[..., ::-1].argmax(axis=-1)],
        np.where(leap > 0, (leap - 3).clip(min=1), leap - 3 * (leap < 0)),
        np.where(leap < 0, (leap + 3).clip(max=-1), leap + 3 * (leap > 0)),
        np.ceil(gap * (1 - SAME_TIME) - 0.7),
        np.floor(gap * (1 + SAME_TIME) + 0.7),
        melody - 1,
        np.where(is_plain, -_NEAR_INTERVAL, -_OTHER_INTERVAL),
        -_OTHER_INTERVAL,
        rhythm - _IN_TIME,
        -_OUT_OF_TIME - _OTHER_GAP * (speed > 0),
    )
    terms = np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.int16, order="C")
    note = note[:, 0]
    opening = np.where(note <= min(3, size // 4), -_LEFT_OUT * note - price[:, 0], NEVER)
    missing = np.minimum(_LEFT_OUT * (size - 1 - note), _MOST_LEFT_OUT)
    closing = np.where(note + 1 >= max(size / 2, min(size, 3)), -missing, NEVER)
    return Prices(terms, opening.astype(np.int16), closing.astype(np.int16))


@inner
def term_of(row: np.ndarray) -> Term:
    leaps = row[0], row[1], row[2], row[3], row[4]
    return Term(*leaps, row[5], row[6], row[7], row[8], row[9], row[10], row[11])


@inner
def gain_of(term: Term, leap: int, gap: int, rests: int) -> np.int16:
    """Of a link that passes so many ``rests``. Its 16 bits give a scan many lanes."""
    short = np.int16
    near = term.near if (term.near_low <= leap) & (leap <= term.near_high) else term.other
    kept = short(term.kept + 2 * (leap == term.leap))
    melody = kept if (term.low <= leap) & (leap <= term.high) else near
    off_time = short(term.off_time - _OTHER_REST * rests)
    return short(melody + (term.in_time if (term.early <= gap) & (gap <= term.late) else off_time))


@inner
def inner_price(marks: int) -> int:
    return INNER_NOTE * (marks >> 4)


@inner
def start_worth(marks: int) -> int:
    return EDGE * (marks & 3) - inner_price(marks)


@inner
def end_worth(marks: int) -> int:
    return EDGE * (marks >> 2 & 3)


@kernel
def best_stretches(places: np.ndarray, starts: Ints, prices: Prices) -> Ints:
    """Two rows: the evidence of the best stretch from each start, and its last place."""
    terms, opening, closing = prices
    ways, size = opening.shape
    found = np.full((2, len(starts)), NEVER, np.int64)
    # By the note of the query and the places from the start, up to the `farthest` that was reached.
    chains, farthest = np.full((size, REACH * size), NEVER, np.int64), np.full(size, -1, np.int64)
    for at, start in enumerate(starts):
        for way in range(ways):
            for note in range(size):
                if opening[way, note] > NEVER:
                    chains[note, 0], farthest[note] = opening[way, note], max(farthest[note], 0)
                for ahead in range(farthest[note] + 1):
                    worth, chains[note, ahead] = chains[note, ahead], NEVER
                    if worth < _HOPELESS:
                        continue
                    edges = start_worth(places[start].marks) + end_worth(
                        places[start + ahead].marks
                    )
                    if ahead and worth + closing[note] + edges > found[0, at]:
                        found[0, at], found[1, at] = worth + closing[note] + edges, start + ahead
                    for move in range(len(MOVES)):
                        new, there = note + MOVES[move, 0], ahead + MOVES[move, 1]
                        gain = _link(places, start + ahead, start + there, terms[way, note, move])
                        if new < size and worth + gain >= _HOPELESS:
                            chains[new, there] = max(chains[new, there], worth + gain)
                            farthest[new] = max(farthest[new], there)
                farthest[note] = -1
    return found


@inner
def _link(places: np.ndarray, first: int, last: int, term: np.ndarray) -> int | np.int16:
    leap = gap = rests = 0
    for at in range(first, last):
        place = places[at]
        if not place.gap:
            return NEVER
        leap, gap, rests = leap + place.leap, gap + place.gap, rests + (place.marks & RESTS > 0)
    return gain_of(term_of(term), leap, gap, rests) - inner_price(places[last].marks)
