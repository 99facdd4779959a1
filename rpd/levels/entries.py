"""The entries of a melody in any voice."""

import numpy as np

from rpd.search.alignment import Limits, align
from rpd.search.comparison import Comparison
from rpd.search.paths import Paths, without_overlaps
from rpd.search.query import Query
from rpd.search.texture import SAME_TIME, Texture
from scoreio.arrays import Ints, Mask

# A melody of fewer notes must be whole, and may have one flaw. A longer one may lose its end.
_LONG_NOTES, _LEAST_SHARE = 10, 0.7

# A changed note costs about 1. An entry that is inverted or at another speed may vary less.
_COST_FOR_EACH_NOTE, _ALTERED_SHARE, _ALTERED_BITS = 0.13, 0.7, 2


def entries_of(texture: Texture, melody: Ints, least_bits: float = -np.inf) -> list[Ints]:
    """A line and its returns, upright or inverted and at any speed, in order of time.

    A return needs ``least_bits`` of evidence that it is no accident. A subject can ask for none,
    since it so fills its piece that its own intervals look like chance there.
    """
    query, size = Query(texture.score, melody), len(melody)
    least = int(np.ceil(_LEAST_SHARE * size)) if size >= _LONG_NOTES else size
    limits = Limits(1.0, 0.15, min(3, size // 5), least, 0.3)
    strictly = limits._replace(slack=0.6, rate=0.05, late=0)
    paths = Paths.join(
        [align(texture, query, limits, inverted=way) for way in (False, True)]
        + [align(texture, query, strictly, inverted=way, rescaled=True) for way in (False, True)]
    )
    is_altered, comparison = paths.is_altered, Comparison(texture, query, paths)
    # A tonal answer changes the head, and any entry may change its last note.
    flaws = ~kept_notes(texture, query, paths)
    inner_flaws = flaws[:, 2:-1].sum(axis=1)
    is_entry = (
        (paths.cost <= 0.5 + _COST_FOR_EACH_NOTE * size * np.where(is_altered, _ALTERED_SHARE, 1))
        & (inner_flaws <= (size - 4) / 2.5)
        & (comparison.evidence >= least_bits + _ALTERED_BITS * is_altered)
    )
    if size < _LONG_NOTES:
        is_entry &= (flaws.sum(axis=1) <= ~paths.is_rescaled) & ~(is_altered & (inner_flaws > 0))
    chosen = np.flatnonzero(is_entry | comparison.is_itself)
    distance = np.where(comparison.is_itself, -1, paths.cost + 0.3 * is_altered)[chosen]
    paths = paths.take(chosen)
    found: dict[tuple[int, int], Ints] = {}
    for path in without_overlaps(texture, paths, distance):
        rows = paths.filled_rows(path, texture)
        # Parts that double an entry at the octave make no new one.
        middle = rows[len(rows) // 2]
        found.setdefault((texture.score.onset[middle], texture.score.pitch[middle] % 12), rows)
    return sorted(found.values(), key=lambda rows: rows[0])


def kept_notes(texture: Texture, query: Query, paths: Paths) -> Mask:
    """For each path and note of the query, whether it is reached by the same step and rhythm."""
    graph, way = texture.graph, paths.direction[:, None]
    step, leap, gap = (
        np.diff(paths.table(column[paths.row], len(query), np.nan))
        for column in (graph.step, graph.pitch, graph.time)
    )
    is_same = (way * step == np.diff(query.step)) | (way * leap == np.diff(query.pitch))
    due = np.diff(query.time) * paths.speed[:, None]
    return np.insert(is_same & (np.abs(gap - due) <= SAME_TIME * due), 0, True, axis=1)
