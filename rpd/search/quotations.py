"""A figure's very notes, which are a match however they are spread over the voices."""

import numpy as np

from rpd.search.alignment import added_along, excusing
from rpd.search.paths import Paths
from rpd.search.query import Query
from rpd.search.texture import SAME_TIME, Texture
from scoreio.arrays import Ints

# Fewer notes turn up across the voices by chance.
_LEAST_NOTES = 4


def with_quotations(texture: Texture, figure: Query, paths: Paths) -> Paths:
    """``paths`` and every quotation, at no cost.

    A figure may pass over notes or change voice, as a melody above a broken accompaniment does.
    That is then no flaw in its matches. For a figure from elsewhere, its plainest quotation tells.
    """
    size, rows = len(figure), _quotations(texture, figure)
    if not len(rows):
        return paths
    models = figure.melody[None] if figure.score is texture.score else rows
    added = added_along(texture.graph, models)
    paths = excusing(paths, added[np.count_nonzero(added, axis=1).argmin()])
    is_flawless = (paths.cost == 0) & ~paths.is_altered
    rows = rows[~np.isin(rows[:, 0], paths.row[paths.first[is_flawless]])]
    count = len(rows)
    missed = Paths(
        row=rows.ravel(),
        index=np.tile(np.arange(size), count),
        added=np.zeros(rows.size, np.int64),
        offsets=size * np.arange(count + 1),
        cost=np.zeros(count),
        speed=np.ones(count),
        direction=np.ones(count, np.int64),
    )
    return Paths.join([paths, missed])


def _quotations(texture: Texture, figure: Query) -> Ints:
    """The rows of each place with the melody's pitches, rhythm and durations but the last."""
    score, size = texture.score, len(figure)
    if size < _LEAST_NOTES or not figure.timed:
        return figure.melody[None][: int(figure.score is texture.score)]
    starts = score.onset[score.pitch == figure.pitch[0]]
    onset = starts[:, None] + (figure.time * score.ticks_per_crotchet).round().astype(np.int64)
    rows = score.rows_at(onset, np.broadcast_to(figure.pitch, onset.shape))
    rows = rows[(rows >= 0).all(axis=1)]
    length = figure.score.duration[figure.melody] / figure.score.ticks_per_crotchet
    graph = texture.graph
    is_same = np.isclose(np.diff(graph.time[rows]), np.diff(figure.time), SAME_TIME)
    is_same &= np.isclose(graph.length[rows[:, :-1]], length[:-1], SAME_TIME)
    return rows[is_same.all(axis=1)]
