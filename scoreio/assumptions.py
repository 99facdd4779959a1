"""The sentences of `Score.assumed`."""

from collections.abc import Mapping
from dataclasses import replace

from scoreio.arrays import Ints
from scoreio.score import Score


def noting(score: Score, onsets_by_assumption: Mapping[str, Ints]) -> Score:
    """The score with a sentence for each assumption that was made at any onsets, in its ticks."""
    added = [
        sentence(assumption, len(onsets), score.bars.number[score.bars.index_at(onsets.min())])
        for assumption, onsets in onsets_by_assumption.items()
        if len(onsets)
    ]
    return replace(score, assumed=(*score.assumed, *added)) if added else score


def sentence(assumption: str, count: int, first_bar: object = None) -> str:
    """One sentence for all the places where a reader assumed the same thing."""
    if count == 1:
        return f"{assumption} (once{'' if first_bar is None else f', in bar {first_bar}'})."
    place = "" if first_bar is None else f", first in bar {first_bar}"
    return f"{assumption} ({count:,} times{place})."
