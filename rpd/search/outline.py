"""A query that gives only a rhythm, intervals or a contour."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from rpd.search.alignment import links_along
from rpd.search.candidates import Form, in_forms
from rpd.search.comparison import Comparison
from rpd.search.matches import Match, check_size, ranked
from rpd.search.paths import Paths, without_overlaps
from rpd.search.query import Query
from rpd.search.texture import SAME_TIME, Graph, Texture
from scoreio.arrays import Ints, Mask

_LONGEST_REST = 2  # crotchets, within a figure of any rhythm


@dataclass(frozen=True)
class Outline:
    """``values`` are the crotchets of each note of a "rhythm". For the other aspects they are the
    moves between notes: staff steps for "intervals", "semitones", or signs for a "contour".
    """

    aspect: str
    values: tuple[float, ...]

    def __len__(self) -> int:
        return len(self.values) + (self.aspect != "rhythm")

    def matches(
        self, texture: Texture, tolerance: float, forms: Collection[Form]
    ) -> tuple[Query | None, list[Match]]:
        """The first place that fits, which stands in for the query, and every place."""
        check_size(texture.score, len(self))
        rows = np.concatenate([self._places(texture.graph, layer) for layer in range(3)])
        rows = rows[~links_along(texture.graph, texture.parts, rows)[1].any(axis=1)]
        if not len(rows):
            return None, []
        paths = Paths.along(rows)
        rows = rows[without_overlaps(texture, paths, paths.total(~texture.is_staff_top[paths.row]))]
        query, span = Query(texture.score, rows[0]), np.ptp(texture.graph.time[rows], axis=1)
        comparison = Comparison(texture, query, replace(Paths.along(rows), speed=span / span[0]))
        return query, ranked(comparison, np.flatnonzero(in_forms(comparison, forms)), tolerance)

    def _places(self, graph: Graph, layer: int) -> Ints:
        """The rows of each stretch that fits, in one of the graph's kinds of line."""
        following = graph.successor[:, layer]
        first = last = np.arange(len(following))
        for value in self.values[: len(self) - 1]:
            fits = (following[last] >= 0) & self._fits(graph, last, following[last], value)
            first, last = first[fits], following[last[fits]]
        if self.aspect == "rhythm":  # a rest may follow the last note, but no note cuts it short
            room = graph.time[following[last]] - graph.time[last]
            first = first[(following[last] < 0) | (room >= self.values[-1] * (1 - SAME_TIME))]
        columns = [first]
        for _ in range(len(self) - 1):
            columns.append(following[columns[-1]])
        return np.column_stack(columns)

    def _fits(self, graph: Graph, row: Ints, new: Ints, value: float) -> Mask:
        column = {"rhythm": graph.time, "intervals": graph.step}.get(self.aspect, graph.pitch)
        move = column[new] - column[row]
        if self.aspect == "rhythm":
            return np.isclose(move, value, SAME_TIME)
        is_near = graph.time[new] - graph.time[row] - graph.length[row] <= _LONGEST_REST
        return is_near & ((np.sign(move) if self.aspect == "contour" else move) == value)
