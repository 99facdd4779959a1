"""Foretells a search's work and memory from a sample, so that it can be refused before it starts.

A pair of points drawn at random falls in an MTP of k points k times as often as in an MTP of one,
so each MTP in the sample counts for 1 / k. The search takes each shape once, and a small shape with
many translators is the MTP of many vectors, so such a TEC counts for less again.
"""

from typing import NamedTuple

import numpy as np

from rpd.primitives import scramble
from rpd.tec.candidates import TecSearch, measure, sift
from rpd.tec.covers import Tec, new_marks
from rpd.tec.limits import TooLargeError
from rpd.tec.points import Numbers, Points, contains, may_contain, number_of
from scoreio.kernels.jit import inner, kernel

MAX_BYTES = 3 * 10**9
# Sonatas take about ten look-ups for each pair of notes; one repeated note takes thousands.
MAX_LOOKUPS = 5 * 10**9
MORE_LOOKUPS_PER_PAIR = 20
MAX_MTPS_REVISITED = 2 * 10**9

POINTS_PER_SAMPLE = 32

# At the peak, with the tables and copies that go with each.
PAIR_BYTES, MTP_BYTES, CANDIDATE_BYTES, TRANSLATOR_BYTES = 2, 60, 55, 3


class Forecast(NamedTuple):
    """Totals for the whole search, and the most points that a TEC in the sample covers."""

    lookups: float
    mtps: float
    candidates: float
    translators: float
    widest_cover: int


def check_cost(points: Points, search: TecSearch) -> None:
    """Refuse a search that would take too long or too much memory."""
    pairs = len(points.codes) ** 2 // 2
    limit = MAX_LOOKUPS + MORE_LOOKUPS_PER_PAIR * pairs
    expected = forecast(points, search, limit)
    if expected.lookups > limit:
        raise TooLargeError(f"look up over {limit:,} points, as the music is so regular")
    size = PAIR_BYTES * pairs + MTP_BYTES * expected.mtps
    if not search.best_only:
        size += CANDIDATE_BYTES * expected.candidates + TRANSLATOR_BYTES * expected.translators
    if size > MAX_BYTES:
        raise TooLargeError(f"need over {MAX_BYTES / 1e9:g} GB of memory")
    # COSIATEC's rounds each remove one TEC, and go through the MTPs again.
    rounds = len(points.codes) / expected.widest_cover
    if search.best_only and rounds * expected.mtps > MAX_MTPS_REVISITED:
        raise TooLargeError(
            f"revisit over {MAX_MTPS_REVISITED:,} patterns, as so little repeats "
            "(siatec-compress is much faster)"
        )


@kernel
def forecast(points: Points, search: TecSearch, most_lookups: int) -> Forecast:
    """Stops short once the look-ups are sure to pass ``most_lookups``."""
    codes, count = points.codes, len(points.codes)
    numbers, places = np.empty((3, count), np.uint16), np.empty(count, np.int64)
    marks, samples, least_ratio = new_marks(count), count // POINTS_PER_SAMPLE, search.least_ratio
    lookups = mtps = candidates = translators = 0.0
    widest_cover = 1
    for sample in range(samples):
        drawn = scramble(sample + 1)
        vector = abs(codes[(drawn >> 16) % count] - codes[(drawn >> 40) % count])
        pattern = numbers[0, : _list_mtp(points, vector, numbers[0])]
        if vector == 0 or len(pattern) < 2:
            continue
        weight = count**2 / 2 / samples / len(pattern)
        mtps += weight
        extent = codes[pattern[-1]] - codes[pattern[0]]
        beginnings = numbers[1, : _list_mtp(points, extent, numbers[1])]
        found, looked_up = sift(points, pattern, beginnings, least_ratio, False, places)
        looked_up += len(pattern) * found * (3 if search.remove_redundant else 1)
        weight /= max(found / len(pattern), 1)
        lookups += weight * looked_up
        if lookups > most_lookups:
            break
        if not found:
            continue
        for translator in range(found):
            numbers[2, translator] = number_of(points, places[translator])
        tec = Tec(pattern, numbers[2, :found], codes[pattern[0]])
        covered, costs = measure(points, tec, search, marks)
        widest_cover = max(widest_cover, covered)
        if covered / min(costs) >= least_ratio:
            candidates += weight * (1 + search.conjugates)
            translators += weight * found
            if search.best_only:
                least_ratio = covered / min(costs)
    return Forecast(lookups, mtps, candidates, translators, widest_cover)


@inner
def _list_mtp(points: Points, vector: int, numbers: Numbers) -> int:
    """Put the points of a vector's MTP in ``numbers``, and return how many."""
    codes, likely, length = points.codes, 0, 0
    for number in range(len(codes)):
        numbers[np.uint32(likely)] = number
        likely += may_contain(points, codes[number] + vector)
    for number in numbers[:likely]:
        numbers[np.uint32(length)] = number
        length += contains(points, codes[number] + vector)
    return length
