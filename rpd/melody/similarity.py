"""How much two passages have in common: rhythm, intervals, contour and their inversions."""

from typing import NamedTuple

import numpy as np

from rpd.melody.passages import Passages
from rpd.primitives import count_bits
from scoreio.arrays import Floats, Ints
from scoreio.kernels.jit import inner, kernel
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
# So many passages' places stay in the processor's cache.
_BATCH = 128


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
def _compare(some: _Words, others: _Words, slot: Ints, out: Floats) -> None:
    """One of ``some`` meets a batch of ``others`` at a time, in loops that become vector code.

    ``slot`` comes as a 0 for each symbol. Those of our words get a row of ``places`` through it.
    """
    alphabets, most = len(some.symbols), 1
    for length in some.length:
        most += length
    places, state = np.empty((most, _BATCH), np.int64), np.empty((3, _BATCH), np.int64)
    met = np.empty(most, np.int64)
    for alphabet in range(alphabets):
        ours, theirs, used = some.symbols[alphabet], others.symbols[alphabet], 1
        for word in range(len(some.start)):
            for symbol in ours[some.start[word] : some.start[word] + some.length[word]]:
                if not slot[symbol]:
                    slot[symbol], met[used], used = used, symbol, used + 1
        for first in range(0, len(others.start), _BATCH):
            sizes = others.length[first : first + _BATCH]
            places[:used] = 0
            for other in range(len(sizes)):
                for index in range(sizes[other]):
                    places[slot[theirs[others.start[first + other] + index]], other] |= 1 << index
            for word in range(len(some.start)):
                start, length = some.start[word], some.length[word]
                state[0], state[1:] = -1, 0
                for index in range(length):
                    _advance(state, places[slot[ours[start + index]]], sizes, index, length)
                for measure in range(len(_MEASURES)):
                    row = out[measure * alphabets + alphabet, word, first : first + len(sizes)]
                    _read_off(state, sizes, length, measure, row)
        for symbol in met[1:used]:
            slot[symbol] = 0


@inner
def _advance(state: Ints, places: Ints, sizes: Ints, index: int, length: int) -> None:
    """Take in one symbol of our word. ``places`` has a bit for each of its places in the others.

    ``state`` has the bit-parallel subsequence's unmatched places, and the runs at either end.
    """
    unmatched, opening, ending = state[0], state[1], state[2]
    for other in range(len(sizes)):
        found = unmatched[other] & places[other]
        unmatched[other] = (unmatched[other] + found) | (unmatched[other] - found)
        opening[other] += (opening[other] == index) & (places[other] >> index)
        # With the two words' ends aligned, is this symbol in the other word too?
        agrees = (places[other] << (length - index) >> sizes[other]) & 1
        ending[other] = (ending[other] + 1) & -agrees


@inner
def _read_off(state: Ints, sizes: Ints, length: int, measure: int, out: Floats) -> None:
    """One of `_MEASURES`: the first two are of the subsequence, and the rest of the runs."""
    for other in range(len(sizes)):
        if measure < 2:
            part = count_bits(~state[0, other])
            whole = min(length, sizes[other]) if measure else max(length, sizes[other])
        else:
            part = state[measure - 1, other]
            whole = part + 2
        out[other] = np.float32(part) / np.float32(whole)
