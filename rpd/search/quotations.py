"""A query's very notes, which are a match even if they lie in no one line, unless stitched."""

import numpy as np

from rpd.search.alignment import excusing, links_along
from rpd.search.paths import Paths
from rpd.search.query import Query
from rpd.search.texture import SAME_TIME, Texture
from scoreio.arrays import Ints

# Fewer notes turn up across the voices by chance.
_LEAST_NOTES = 4


def with_quotations(texture: Texture, query: Query, paths: Paths) -> Paths:
    """``paths`` and every quotation, at no cost.

    A query may pass over notes or change voice, as a melody above a broken accompaniment does.
    That is then no flaw in its matches. For a query from elsewhere, its plainest quotation tells.
    """
    rows = _quotations(texture, query)
    if not len(rows):
        return paths
    models = query.melody[None] if query.score is texture.score else rows
    added, _ = links_along(texture.graph, texture.parts, models)
    paths = excusing(paths, added[np.count_nonzero(added, axis=1).argmin()])
    is_flawless = (paths.cost == 0) & ~paths.is_altered
    rows = rows[~np.isin(rows[:, 0], paths.row[paths.first[is_flawless]])]
    return Paths.join([paths, Paths.along(rows)])


def _quotations(texture: Texture, query: Query) -> Ints:
    """The rows of each place with the melody's pitches, rhythm and durations but the last.

    They change voice only where the query does, or where one voice hands over to another.
    """
    score, size = texture.score, len(query)
    if size < _LEAST_NOTES or not query.timed:
        return query.melody[None][: int(query.score is texture.score)]
    starts = score.onset[score.pitch == query.pitch[0]]
    onset = starts[:, None] + (query.time * score.ticks_per_crotchet).round().astype(np.int64)
    rows = score.rows_at(onset, np.broadcast_to(query.pitch, onset.shape))
    rows = rows[(rows >= 0).all(axis=1)]
    length = query.score.duration[query.melody] / query.score.ticks_per_crotchet
    graph = texture.graph
    is_same = np.isclose(np.diff(graph.time[rows]), np.diff(query.time), SAME_TIME)
    is_same &= np.isclose(graph.length[rows[:, :-1]], length[:-1], SAME_TIME)
    is_same &= (query.crosses | ~links_along(graph, texture.parts, rows)[1])[:, 1:]
    return rows[is_same.all(axis=1)]
