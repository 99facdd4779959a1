"""A score reduced to what a scan reads: its notes, and the links that a melody may take."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from rpd.search.alignment import links_along
from rpd.search.texture import LINE_SPACING, Link, Texture
from scoreio.arrays import Ints, offsets_of, ranges
from scoreio.score import Score

TICKS = 96  # in a crotchet

# A link is to the next note in a line, or passes over so many, or is one of these.
IN_LINE, MOST_PASSED, ACROSS, STITCHED = 0, 3, 4, 5

# The marks of a note. `LEAVES` and `ENTERS` are those of `rpd.search.texture.Parts`.
HIGHEST, LEAVES, ENTERS = 1, 2, 4

NOTE = np.dtype(
    [
        ("time", "<i4"),
        ("pitch", "u1"),
        ("step", "u1"),
        ("voice", "<u2"),
        ("parts", "<u2"),
        ("part_gap", "<u2"),
        ("top", "u1"),  # the staff whose top line it is in, from 1; or 0
        ("marks", "u1"),
        ("edges", "u1"),  # how well a figure is set off if it starts here, plus 4 times if it ends
        ("links", "u1"),
    ]
)
LINK = np.dtype([("ahead", "<u2"), ("kind", "u1")])

FARTHEST = 2**16 - 1


class Sketch(NamedTuple):
    """The ``notes`` of scores laid end to end at ``offsets``, and each note's ``links`` in turn."""

    notes: np.ndarray
    links: np.ndarray
    offsets: Ints

    @classmethod
    def of(cls, score: Score) -> Self:
        notes, offsets = np.zeros(len(score), NOTE), np.array([0, len(score)])
        if not len(score):
            return cls(notes, np.zeros(0, LINK), offsets)
        texture = Texture(score)
        graph, parts, (before, after) = texture.graph, texture.parts, texture.links
        row, new, kind = _links(texture)
        notes["time"] = (graph.time * TICKS).round().clip(max=2**31 - 1)
        notes["pitch"], notes["step"] = score.pitch, score.morphetic
        notes["voice"] = graph.place[:, 0] // LINE_SPACING
        notes["parts"] = np.bitwise_or.reduce([parts.bits >> shift for shift in (0, 16, 32, 48)])
        notes["part_gap"] = np.ceil(parts.gap * TICKS).clip(max=FARTHEST)
        notes["top"][texture.staff_tops.row] = texture.staff_tops.line % 255 + 1
        notes["marks"] = HIGHEST * texture.is_top + LEAVES * parts.leaves + ENTERS * parts.enters
        notes["edges"] = _edge(before, after) + 4 * _edge(after, before)
        notes["links"] = np.bincount(row, minlength=len(score))
        links = np.zeros(len(row), LINK)
        links["ahead"], links["kind"] = new - row, kind
        return cls(notes, links, offsets)

    @classmethod
    def joined(cls, notes: Sequence[bytes], links: Sequence[bytes]) -> Self:
        """From the bytes of each score's arrays."""
        offsets = offsets_of([len(each) // NOTE.itemsize for each in notes])
        return cls(
            np.frombuffer(b"".join(notes), NOTE), np.frombuffer(b"".join(links), LINK), offsets
        )

    def kinds(self, row: Ints, new: Ints) -> Ints:
        """Of the link between each two rows; `ACROSS` if there is none."""
        starts = np.repeat(np.arange(len(self.notes)), self.notes["links"])
        keys = np.append((starts << 32) + starts + self.links["ahead"], 2**62)
        at = keys.searchsorted((row << 32) + new)
        return np.where(keys[at] == (row << 32) + new, np.append(self.links["kind"], 0)[at], ACROSS)


def _edge(outside: Link, inside: Link) -> Ints:
    """2 if a note has a longer rest outside than inside, and 1 if a longer gap."""
    return np.where(outside.rest > 1.1 * inside.rest, 2, outside.gap > 1.1 * inside.gap)


def _links(texture: Texture) -> tuple[Ints, Ints, Ints]:
    """From each row: along its lines, over a few notes, and to the chord as it ends."""
    graph, score = texture.graph, texture.score
    rows, end = np.arange(len(score)), graph.time + graph.length
    first = graph.time.searchsorted(end - 0.021 * graph.length)
    stop = graph.time.searchsorted(end + 0.021 * graph.length + 1e-3)
    starts, ends = [rows.repeat(stop - first)], [ranges(first, stop)]
    for layer, reach in enumerate((2, 2, MOST_PASSED + 1, 2)):
        new = rows
        for _ in range(reach):
            new = np.where(new < 0, -1, graph.successor[new, layer])
            starts.append(rows)
            ends.append(new)
    row, new = np.concatenate(starts), np.concatenate(ends)
    pairs = np.unique((row * len(score) + new)[(row < new) & (new - row <= FARTHEST)])
    row, new = np.divmod(pairs, len(score))
    along = links_along(graph, texture.parts, np.c_[row, new])
    added, stitched = along[0][:, 1], along[1][:, 1]
    kind = np.where(stitched, STITCHED, np.where(added < 0, ACROSS, added.clip(max=MOST_PASSED)))
    kept = (~stitched | (added == 0)) & (np.arange(len(row)) - row.searchsorted(row) < 255)
    return row[kept], new[kept], kind[kept]
