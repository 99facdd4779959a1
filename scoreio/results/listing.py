"""Joining the text of millions of pattern notes without a Python loop over them."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from scoreio.arrays import Ints
from scoreio.patterns import Patterns, PatternSet

Texts = NDArray[np.object_]


def texts(strings: Iterable[str]) -> Texts:
    """An array of strings that can be indexed without copying them."""
    return np.array(list(strings), object)


def numbered_blocks(patterns: PatternSet) -> Iterator[tuple[range, Patterns]]:
    """Each block of patterns, with their indices in the whole set."""
    done = 0
    for block in patterns.blocks():
        yield range(done, done + len(block)), block
        done += len(block)


def occurrence_indices(block: Patterns) -> Ints:
    """The place of each occurrence in its pattern, from 0."""
    offsets = block.pattern_offsets
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def join_nested(
    block: Patterns, pattern_heads: Texts, occurrence_heads: Texts, notes: Texts
) -> bytes:
    """The text of every note in ``block``, with a head before each occurrence and pattern."""
    heads = occurrence_heads.copy()
    heads[block.pattern_offsets[:-1]] = pattern_heads + heads[block.pattern_offsets[:-1]]
    return "".join(np.insert(notes, block.occurrence_offsets[:-1], heads).tolist()).encode()
