"""How much two passages have in common: rhythm, intervals, contour and their inversions."""

from typing import NamedTuple

import numpy as np

from rpd.melody.passages import Passages
from scoreio.arrays import Floats, Ints
from scoreio.jit import inner, kernel
from scoreio.lines import Lines, classes_of, row_hashes

# The bit-parallel comparison of two passages needs them to fit in a 64-bit word.
MOST_NOTES = 48

# The ways to spell a passage, with a symbol for each note's move to the next.
ALPHABETS = (
    "figure",
    "rhythm and outline",
    "gesture",
    "rhythm",
    "metrical rhythm",
    "steps",
    "semitones",
    "outline",
    "outline and pace",
    "proportions",
    "pitch classes",
    "inverted rhythm and outline",
    "inverted steps",
)
# The longest common subsequence as a share of either passage, and the runs at either end.
_MEASURES = ("in the longer", "in the shorter", "common opening", "common ending")


class _Words(NamedTuple):
    """Passages as strings, with a row of ``symbols`` for each alphabet."""

    symbols: Ints
    start: Ints
    length: Ints


class Similarity:
    """Compares many passages of one set of lines with many others, quickly and roughly."""

    def __init__(self, lines: Lines) -> None:
        spellings = [_symbols(lines, sign) for sign in (1, -1)]
        symbols = np.array([[each[name] for name in ALPHABETS] for each in spellings])
        self._ours, self._theirs = classes_of(symbols.ravel()).reshape(symbols.shape)
        self._symbol_count = int(max(self._ours.max(), self._theirs.max())) + 1

    def between(self, some: Passages, others: Passages) -> tuple[list[str], Floats]:
        """The names of measures, and a table of pairs for each. The order of a pair is immaterial.

        The first are the longest common subsequences in `ALPHABETS`, as shares of the longer.
        """
        ours, theirs = some.traits(), others.traits()
        names = [f"{alphabet}, {measure}" for measure in _MEASURES for alphabet in ALPHABETS]
        measures = np.empty((len(names) + len(ours), len(some), len(others)), np.float32)
        _compare(
            _Words(self._ours, some.first, some.size - 1),
            _Words(self._theirs, others.first, others.size - 1),
            np.zeros(self._symbol_count, np.int64),
            measures,
        )
        for table, trait in zip(measures[len(names) :], ours, strict=True):
            np.abs(ours[trait][:, None] - theirs[trait], out=table)
        return names + [f"difference in {trait}" for trait in ours], measures


def _symbols(lines: Lines, sign: int) -> dict[str, np.ndarray]:
    """Each note's symbol in every alphabet. One of the two passages is spelt with ``sign`` -1."""
    gap, step, leap, contour = lines.gap, lines.step, lines.leap, np.sign(lines.leap)
    outline = contour * np.minimum(np.abs(step), 2)
    proportion = np.round(12 * np.log2(np.roll(gap, -1) / gap)).astype(np.int64)
    return {
        "figure": row_hashes(gap, step),
        "rhythm and outline": row_hashes(gap, outline),
        "gesture": row_hashes(gap, contour),
        "rhythm": row_hashes(gap),
        "metrical rhythm": row_hashes(gap, lines.since_downbeat),
        "steps": row_hashes(step),
        "semitones": row_hashes(leap),
        "outline": row_hashes(outline),
        "outline and pace": row_hashes(outline, np.sign(proportion)),
        "proportions": row_hashes(proportion),
        "pitch classes": row_hashes(lines.pitch % 12),
        "inverted rhythm and outline": row_hashes(gap, sign * outline),
        "inverted steps": row_hashes(sign * step),
    }


@kernel
def _compare(some: _Words, others: _Words, places: Ints, out: Floats) -> None:
    alphabets = len(some.symbols)
    for a in range(len(some.start)):
        for alphabet in range(alphabets):
            ours, start, length = some.symbols[alphabet], some.start[a], some.length[a]
            theirs = others.symbols[alphabet]
            for index in range(length):
                places[ours[start + index]] |= 1 << index
            for b in range(len(others.start)):
                other, size = others.start[b], others.length[b]
                shorter = min(length, size)
                common = _subsequence(places, length, theirs, other, size)
                opening = _run(ours, start, theirs, other, 1, shorter)
                ending = _run(ours, start + length - 1, theirs, other + size - 1, -1, shorter)
                out[alphabet, a, b] = common / max(length, size)
                out[alphabets + alphabet, a, b] = common / shorter
                out[2 * alphabets + alphabet, a, b] = opening / (opening + 2)
                out[3 * alphabets + alphabet, a, b] = ending / (ending + 2)
            for index in range(length):
                places[ours[start + index]] = 0


@inner
def _run(ours: Ints, start: int, theirs: Ints, other: int, way: int, most: int) -> int:
    count = 0
    while count < most and ours[start + way * count] == theirs[other + way * count]:
        count += 1
    return count


@inner
def _subsequence(places: Ints, length: int, theirs: Ints, other: int, size: int) -> int:
    """The bit-parallel method. ``places`` has a bit for each place of a symbol in our word."""
    every = (1 << length) - 1
    unmatched = every
    for index in range(other, other + size):
        found = unmatched & places[theirs[index]]
        unmatched = ((unmatched + found) | (unmatched - found)) & every
    matched, common = every & ~unmatched, 0
    while matched:
        matched &= matched - 1
        common += 1
    return common
