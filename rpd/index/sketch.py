"""A score reduced to what a scan reads: its notes, the links that a melody may take, its lines."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from rpd.search.alignment import links_along
from rpd.search.texture import LINE_SPACING, Link, Texture
from scoreio.arrays import Ints, offsets_of, ranges

TICKS = 96  # in a crotchet

# A link is to the next note in a line, or to another line, or joins two of the file's voices.
IN_LINE, ACROSS, STITCHED = range(3)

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

# A note in a line, and the way to the next: a `gap` of 0 ends the line. Its `marks` are the note's
# `edges`, plus 16 if it is not on top of a staff.
PLACE = np.dtype([("row", "<u4"), ("gap", "<u2"), ("leap", "i1"), ("marks", "u1")])
RESTS = 8  # the mark of a note that a rest sets off from the next
LONGEST_LINK = 64 * TICKS
_LONGEST_REST = 8  # crotchets, within a line


class Sketch(NamedTuple):
    """The ``notes`` of scores laid end to end at ``offsets``, and each note's ``links`` in turn."""

    notes: np.ndarray
    links: np.ndarray
    offsets: Ints

    @classmethod
    def of(cls, texture: Texture) -> Self:
        score = texture.score
        notes, offsets = np.zeros(len(score), NOTE), np.array([0, len(score)])
        if not len(score):
            return cls(notes, np.zeros(0, LINK), offsets)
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


def places_of(texture: Texture, notes: np.ndarray) -> np.ndarray:
    """The voices end to end, and the top of each staff that is not just one of them."""
    if not len(notes):
        return np.zeros(0, PLACE)
    lines = {
        rows.tobytes(): rows
        for each in (texture.voices, texture.staff_tops)
        for rows in np.split(each.row.astype(np.int64), np.flatnonzero(each.is_last)[:-1] + 1)
    }.values()
    row, graph = np.concatenate([*lines]), texture.graph
    new, places = np.roll(row, -1), np.zeros(len(row), PLACE)
    goes_on = (row < new) & (graph.time[new] - graph.time[row] - graph.length[row] <= _LONGEST_REST)
    goes_on[offsets_of([*map(len, lines)])[1:] - 1] = False
    goes_on[goes_on] = ~links_along(graph, texture.parts, np.c_[row, new][goes_on])[1][:, 1]
    places["row"], places["leap"] = row, graph.pitch[new] - graph.pitch[row]
    places["gap"] = (notes["time"][new] - notes["time"][row]).clip(1, LONGEST_LINK) * goes_on
    places["marks"] = notes["edges"][row] + 16 * (notes["top"][row] == 0)
    return places


def _edge(outside: Link, inside: Link) -> Ints:
    """2 if a note has a longer rest outside than inside, and 1 if a longer gap."""
    return np.where(outside.rest > 1.1 * inside.rest, 2, outside.gap > 1.1 * inside.gap)


def _links(texture: Texture) -> tuple[Ints, Ints, Ints]:
    """From each row: along its lines, and to the chord as it ends."""
    graph, score = texture.graph, texture.score
    rows, end = np.arange(len(score)), graph.time + graph.length
    first = graph.time.searchsorted(end - 0.021 * graph.length)
    stop = graph.time.searchsorted(end + 0.021 * graph.length + 1e-3)
    row = np.append(rows.repeat(stop - first), rows.repeat(graph.successor.shape[1]))
    new = np.append(ranges(first, stop), graph.successor)
    pairs = np.unique((row * len(score) + new)[(row < new) & (new - row <= FARTHEST)])
    row, new = np.divmod(pairs, len(score))
    along = links_along(graph, texture.parts, np.c_[row, new])
    added, stitched = along[0][:, 1], along[1][:, 1]
    kind = np.where(stitched, STITCHED, np.where(added < 0, ACROSS, IN_LINE))
    kept = (added == 0) | (~stitched & (added < 0))
    kept &= np.arange(len(row)) - row.searchsorted(row) < 255
    return row[kept], new[kept], kind[kept]
