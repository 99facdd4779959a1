"""An annotated piece arranged as the other things that users bring."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from pipelines.datasets import Piece
from pipelines.datasets.variants import bare, without_repeats
from scoreio.arrays import Ints, Mask
from scoreio.build import make_score
from scoreio.parts import split_into_parts
from scoreio.patterns import Patterns
from scoreio.score import Score
from scoreio.voices import top_lines

Arrangement = Literal[
    "given", "printed", "bare", "ensemble", "doubled", "melody", "opening", "excerpt"
]
Generator = np.random.Generator

# How often training shows each, unless a config says otherwise.
SHARES: dict[Arrangement, float] = {
    "given": 0.24,
    "printed": 0.24,
    "bare": 0.18,
    "ensemble": 0.08,
    "doubled": 0.08,
    "melody": 0.08,
    "opening": 0.05,
    "excerpt": 0.05,
}

# A longer piece is cut into sections, so that no step of training takes long.
_SECTION_NOTES = 9000


def arranged(piece: Piece, arrangement: Arrangement, generator: Generator) -> list[Piece]:
    """With a staff for each part, in sections, less those in which no motif repeats."""
    if arrangement != "given" and (arrangement != "bare" or generator.random() < 0.5):
        piece = without_repeats(piece)
    piece = _ARRANGERS[arrangement](piece, generator)
    piece = in_parts(piece)
    onset = piece.score.onset[piece.score.written.row]
    cuts = onset[np.linspace(0, len(onset), len(onset) // _SECTION_NOTES + 1, False, dtype=int)]
    spans = pairwise([*np.unique(cuts), onset[-1] + 1])
    sections = [_some(piece, (onset >= start) & (onset < stop)) for start, stop in spans]
    return [section for section in sections if len(section.truth)]


def in_parts(piece: Piece, fewest: int = 2) -> Piece:
    """As the line model reads it, with the motifs that still have so many occurrences."""
    return _on(piece, split_into_parts(piece.score).score, fewest)


def _ensemble(piece: Piece, generator: Generator) -> Piece:
    """A song or a quartet: the top line of the first staff, or of each, gets a staff of its own."""
    score = piece.score
    is_top = np.zeros(len(score.written.row), bool)
    is_top[top_lines(score, by_staff=True).note] = True
    staff = score.written.staff - score.written.staff.min()
    staff = 2 * staff + (~is_top & ((generator.random() < 0.5) | (staff == 0)))
    written = replace(score.written, staff=staff, voice=np.zeros_like(staff))
    score = replace(score, written=written, staff_names=("",) * (staff.max() + 1))
    return replace(piece, score=score)


def _doubled(piece: Piece, generator: Generator) -> Piece:
    """An orchestra: other parts double those of an ensemble for some bars at a time."""
    score = _ensemble(piece, generator).score
    written, staves = score.written, len(score.staff_names)
    phrase = (score.bars.index_at(score.onset[written.row]) + generator.integers(4)) // 4
    notes, shifts, places = [np.arange(len(phrase))], [0], [written.staff + staves]
    for part, staff in enumerate(generator.choice(written.staff, staves)):
        plays = generator.random(phrase.max() + 1) < 0.4
        notes.append(np.flatnonzero(plays[phrase] & (written.staff == staff)))
        shifts.append(generator.choice([0, 12, -12]))
        places.append(np.full(len(notes[-1]), part + 2 * staves * generator.integers(2)))
    note, shift = np.concatenate(notes), np.repeat(shifts, list(map(len, notes)))
    row = written.row[note]
    doubled = make_score(
        score.onset[row],
        written.duration[note],
        (score.pitch[row] + shift).clip(0, 127),
        score.ticks_per_crotchet,
        morphetic=score.morphetic[row] + shift * 7 // 12,
        staff=np.concatenate(places),
        bars=score.bars,
    )
    return _on(piece, doubled)


def _melody(piece: Piece, generator: Generator) -> Piece:
    ensemble = _ensemble(piece, generator)
    return _some(ensemble, ensemble.score.written.staff == 0)


def _opening(piece: Piece, generator: Generator) -> Piece:
    return _some(piece, _bar_of_notes(piece) <= generator.integers(8, 25))


def _excerpt(piece: Piece, generator: Generator) -> Piece:
    bar = _bar_of_notes(piece)
    start = generator.choice(bar[bar <= max(bar[-1] - 24, 0)])
    return _some(piece, (bar >= start) & (bar < start + 48))


def _bar_of_notes(piece: Piece) -> Ints:
    bar = piece.score.bars.index_at(piece.score.onset[piece.score.written.row])
    return bar - bar[0]


def _some(piece: Piece, keep: Mask) -> Piece:
    return piece if keep.all() else _on(piece, piece.score.select_written(keep))


def _on(piece: Piece, score: Score, fewest: int = 2) -> Piece:
    """The occurrences that lie almost whole in another score on the same timeline."""
    new_row = score.rows_at(piece.score.onset, piece.score.pitch)
    motifs = [
        [rows[rows >= 0] for old in motif if np.mean((rows := new_row[old]) >= 0) >= 0.75]
        for motif in piece.truth
    ]
    truth = Patterns.from_lists(motif for motif in motifs if len(motif) >= fewest)
    return replace(piece, score=score, truth=truth, labels=truth.covered(len(score)))


_ARRANGERS: dict[Arrangement, Callable[[Piece, Generator], Piece]] = {
    "given": lambda piece, _: piece,
    "printed": lambda piece, _: piece,
    "bare": lambda piece, _: bare(piece),
    "ensemble": _ensemble,
    "doubled": _doubled,
    "melody": _melody,
    "opening": _opening,
    "excerpt": _excerpt,
}
