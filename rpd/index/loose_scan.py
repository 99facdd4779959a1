"""Bounds the evidence of the variants that start at each place of a corpus.

It works back through the query, and takes each of its links at all the places of a score at once,
so that one vector instruction serves many places.
"""

import numpy as np

from rpd.index.sketch import RESTS
from rpd.index.variants import (
    MOVES,
    NEVER,
    REACH,
    Prices,
    Term,
    end_worth,
    gain_of,
    inner_price,
    start_worth,
    term_of,
)
from scoreio.arrays import Ints
from scoreio.kernels.jit import inner, kernel

_BROKEN = 8000  # the price of passing the end of a line: more than any chain earns


@kernel
def scan_loosely(places: np.ndarray, offsets: Ints, prices: Prices) -> np.ndarray:
    """For each place of some scores laid end to end, at least what `best_stretches` gives."""
    terms, opening, closing = prices
    ways, size = opening.shape
    bounds = np.full(len(places), NEVER, np.int16)
    for piece in range(len(offsets) - 1):
        own, best = places[offsets[piece] : offsets[piece + 1]], bounds[offsets[piece] :]
        count = len(own)
        links, edges = np.zeros((REACH, 4, count + REACH), np.int16), np.empty((2, count), np.int16)
        _describe(own, links, edges)
        # The most that a chain can earn from each place on, for three successive notes.
        rest = np.full((3, count + REACH), NEVER, np.int16)
        for way in range(ways):
            for note in range(size - 1, -1, -1):
                here, closed, opened = rest[note % 3], closing[note], opening[way, note]
                for at in range(count):
                    here[at] = closed + edges[1, at]
                for move in range(len(MOVES)):
                    new, reach = note + MOVES[move, 0], MOVES[move, 1]
                    if new < size:
                        term = term_of(terms[way, note, move])
                        _take(here, rest[new % 3, reach:], links[reach - 1], term, count)
                for at in range(count if opened > NEVER else 0):
                    best[at] = max(best[at], np.int16(here[at] + opened + edges[0, at]))
    return bounds


@inner
def _describe(places: np.ndarray, links: np.ndarray, edges: np.ndarray) -> None:
    """Fill in the leap, gap, rests and price of each link by its reach, and each place's edges."""
    count, plain = len(places), links[0]
    for at in range(count):
        place = places[at]
        plain[0, at], plain[1, at], plain[2, at] = place.leap, place.gap, place.marks & RESTS > 0
        plain[3, at] = inner_price(places[at + 1].marks) if place.gap else _BROKEN
        edges[0, at], edges[1, at] = start_worth(place.marks), end_worth(place.marks)
    for reach in range(1, REACH):
        for field in range(3):
            longer, first, others = links[reach, field], plain[field], links[reach - 1, field, 1:]
            for at in range(count):
                longer[at] = first[at] + others[at]
        longer, gap, others = links[reach, 3], plain[1], links[reach - 1, 3, 1:]
        for at in range(count):
            longer[at] = others[at] if gap[at] else _BROKEN


@inner
def _take(here: np.ndarray, there: np.ndarray, links: np.ndarray, term: Term, count: int) -> None:
    leap, gap, rests, price = links[0], links[1], links[2], links[3]
    for at in range(count):
        gain = gain_of(term, leap[at], gap[at], rests[at])
        here[at] = max(here[at], np.int16(there[at] + gain - price[at]))
