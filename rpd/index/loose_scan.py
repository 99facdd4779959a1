"""Estimates how good a variant of a query each score holds.

It aligns the query's head with every chain of a sketch's links. The notes of the head, in each way
of hearing it, are lanes of one row of numbers, so a link costs a few vector instructions.
"""

from typing import NamedTuple

import numpy as np

from rpd.index.chance import LEAPS, WIDEST
from rpd.index.evidence import EASY_GAP, Weigher, same_size
from rpd.index.sketch import TICKS, Sketch
from rpd.melody.alignment import USUAL_STEPS
from rpd.search import Query
from rpd.search.texture import SAME_TIME
from scoreio.arrays import Ints
from scoreio.jit import kernel

_HEAD = 24  # notes
_LONGEST_GAP = 16 * TICKS
_RING = 256  # rows; a link that reaches further is not followed
_NEVER = -8000

# These were fitted so that the scores with the best matches that `find` lists come first.
_MELODY_SHARE, _RHYTHM_SHARE = 0.25, 0.5  # of a link's evidence
_NEAR_INTERVAL, _OTHER_INTERVAL, _OTHER_GAP, _ANY_GAP = 9, 15, 12, 6
_MISSING_NOTE, _EARLY_END = 16, 10
_EDGE, _INNER_NOTE = 3, 1
_LINK_PRICES = np.array([0, 4, 8, 11, 6, 20], np.int16)  # by kind

_FREE = 0
# Which way up, at what speed, and at what price.
_UNTIMED_WAYS = (1, _FREE, 0), (-1, _FREE, 12)
_TIMED_WAYS = (
    (1, 1, 0), (-1, 1, 12), (1, _FREE, 4), (-1, 2, 20), (-1, 1 / 2, 20),
    *((1, speed, 8) for speed in (2, 1 / 2, 4, 1 / 4, 3, 1 / 3)),
)  # fmt: skip


class Lanes(NamedTuple):
    """``gain[gap_class[ticks], leap]`` is what a link earns in each lane: as one of the query's
    links, and as two. A chain earns ``opening`` and ``closing`` where it starts and stops.
    """

    gain: np.ndarray
    opening: np.ndarray
    closing: np.ndarray
    gap_class: np.ndarray


def lanes_of(query: Query, weigher: Weigher) -> Lanes:
    size, ways = min(len(query), _HEAD), _TIMED_WAYS if query.timed else _UNTIMED_WAYS
    direction, speed, price = (np.repeat(each, size) for each in zip(*ways, strict=True))
    note = np.tile(np.arange(size), len(ways))
    melody, rhythm = (np.append(each, 0)[note] for each in weigher.of_links)
    ticks, found = np.arange(_LONGEST_GAP + 1)[:, None], LEAPS[:, None]
    in_time, for_leap = [], []
    for links in (1, 2):
        to = np.minimum(note + links, size - 1)
        gap = (query.time[to] - query.time[note]) * speed * TICKS
        in_time.append(abs(ticks - gap.clip(max=_LONGEST_GAP)) <= SAME_TIME * gap + 0.7)
        leap, step = (direction * (x[to] - x[note]) for x in (query.pitch, query.step))
        is_near = np.isin(abs(USUAL_STEPS[found] - step), (1, 7))
        kept = _MELODY_SHARE * melody + (found == leap)
        gain = np.select(
            [same_size(leap, step, found), is_near], [kept, -_NEAR_INTERVAL], -_OTHER_INTERVAL
        )
        for_leap.append(np.where(note + links < size, gain - _MISSING_NOTE * (links - 1), _NEVER))
    # Most gaps fit no lane, so the table has a row only for each set of lanes that some gap fits.
    fitted = np.packbits(np.hstack(in_time), axis=1)
    _, first, gap_class = np.unique(fitted.view(f"V{fitted.shape[1]}").ravel(), True, True)
    kept = np.where(speed == 1, _RHYTHM_SHARE * rhythm, (_RHYTHM_SHARE * rhythm).clip(max=EASY_GAP))
    for_gap = np.where(np.stack(in_time, axis=1)[first], kept, -_OTHER_GAP)
    for_gap[..., speed == _FREE] = -_ANY_GAP * query.timed
    may_open, may_close = note <= min(3, len(query) // 4), note + 1 >= min(len(query) / 2, size)
    tables = (
        for_gap[:, None] + np.stack(for_leap, axis=1),
        np.where(may_open, -_MISSING_NOTE * note - price, _NEVER),
        np.where(may_close, -_EARLY_END * (size - 1 - note), _NEVER),
    )
    gain, opening, closing = map(_padded, tables)
    return Lanes(gain, opening, closing, gap_class.astype(np.uint16))


def _padded(table: np.ndarray) -> np.ndarray:
    """With whole vectors of lanes."""
    widths = [(0, 0)] * (table.ndim - 1) + [(0, -table.shape[-1] % 32)]
    return np.pad(table.round(), widths, constant_values=_NEVER).astype(np.int16)


def scan_loosely(sketch: Sketch, lanes: Lanes) -> Ints:
    """For each score, how well its best chain fits."""
    return _scan(sketch.notes, sketch.links, sketch.offsets, *lanes)


@kernel
def _scan(
    notes: np.ndarray, links: np.ndarray, offsets: Ints, gain: np.ndarray, opening: np.ndarray,
    closing: np.ndarray, gap_class: np.ndarray,
) -> Ints:  # fmt: skip
    """Backwards, so that ``rest`` has the most that a chain can earn from each note on."""
    width, short = len(opening), np.int16
    best = np.empty(len(offsets) - 1, np.int64)
    rest = np.full((_RING, width + 2), _NEVER, np.int16)
    here, most = np.empty(width, np.int16), np.empty(width, np.int16)
    stop = len(links)
    for piece in range(len(best) - 1, -1, -1):
        most[:] = _NEVER
        for row in range(offsets[piece + 1] - 1, offsets[piece] - 1, -1):
            note = notes[row]
            edge = short(_EDGE * (note.edges >> 2))
            for lane in range(width):
                here[lane] = short(closing[lane] + edge)
            start = stop - int(note.links)
            for link in range(start, stop):
                if links[link].ahead >= _RING:
                    continue
                new = row + links[link].ahead
                leap = min(max(np.int64(notes[new].pitch) - note.pitch, -WIDEST), WIDEST) + WIDEST
                gap = gap_class[min(notes[new].time - note.time, _LONGEST_GAP)]
                price, slot = _LINK_PRICES[links[link].kind], new & (_RING - 1)
                for lane in range(width):
                    one = short(rest[slot, lane + 1] + gain[gap, leap, 0, lane])
                    two = short(rest[slot, lane + 2] + gain[gap, leap, 1, lane])
                    here[lane] = max(here[lane], short(max(one, two) - price))
            stop, slot = start, row & (_RING - 1)
            price, edge = short(_INNER_NOTE * (note.top == 0)), short(_EDGE * (note.edges & 3))
            for lane in range(width):
                value = short(here[lane] - price)
                rest[slot, lane] = value
                most[lane] = max(most[lane], short(value + opening[lane] + edge))
        best[piece] = most.max()
    return best
