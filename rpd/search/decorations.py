"""Decorated returns: a melody's own pitches sound at their moments, among many more notes."""

import numpy as np

from rpd.melody.closeness import closeness
from rpd.search.alignment import links_along
from rpd.search.paths import Paths
from rpd.search.query import Query
from rpd.search.texture import Texture
from scoreio.arrays import offsets_of, ranges

_LEAST_NOTES, _LEAST_TIME, _LEAST_CLOSENESS = 4, 2 / 3, 0.5
_COST = 0.3  # for each note of the query


def decorations(texture: Texture, query: Query) -> Paths:
    """Stretches of a staff's top line that sound the query, in any octave, for most of its time."""
    score, line = texture.score, texture.staff_tops
    if not (query.timed and query.is_distinctive):
        return Paths.along(np.empty((0, len(query)), np.int64))
    gaps = np.diff(query.time, append=query.time[-1])
    anchor = gaps.argmax()
    due = ((query.time - query.time[anchor]) * score.ticks_per_crotchet).round().astype(np.int64)
    clock = line.onset + line.line * 2 * (np.ptp(line.onset) + np.ptp(due))
    starts = np.flatnonzero((line.pitch - query.pitch[anchor]) % 12 == 0)[:, None]
    place = (clock.searchsorted(clock[starts] + due, "right") - 1).clip(0)
    is_heard = line.pitch[place] - line.pitch[starts] == query.pitch - query.pitch[anchor]
    is_return = (
        (is_heard.sum(axis=1) >= max(_LEAST_NOTES, len(query) / 2))
        & (is_heard @ gaps >= _LEAST_TIME * query.time[-1])
        & (np.abs(clock[place[:, 0]] - clock[starts[:, 0]] - due[0]) <= score.ticks_per_crotchet)
    )
    # A return is tried whole, and up to the last note that it keeps.
    place, last = place[is_return], (place * is_heard)[is_return].max(axis=1, keepdims=True)
    place = np.vstack([place, np.minimum(place, last)])
    stitched = links_along(texture.graph, texture.parts, line.row[place])[1] & ~query.crosses
    place = place[(np.ptp(place, axis=1) >= len(query)) & ~stitched.any(axis=1)]
    rows, sizes = line.row[ranges(place[:, 0], place[:, -1] + 1)], np.ptp(place, axis=1) + 1
    near = closeness(score, query.rows, rows, offsets_of(sizes), source=query.score)
    place = place[near >= _LEAST_CLOSENESS]
    paths, added = Paths.along(line.row[place]), np.diff(place, prepend=place[:, :1] - 1) - 1
    is_new = (added >= 0).ravel()
    notes = paths.row[is_new], paths.index[is_new], added.ravel()[is_new]
    offsets, cost = offsets_of((added >= 0).sum(axis=1)), paths.cost + _COST * len(query)
    return Paths(*notes, offsets, cost, paths.speed, paths.direction)
