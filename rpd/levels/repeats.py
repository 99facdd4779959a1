"""Long stretches of the whole texture that come again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel
from scoreio.lines import classes_of, row_hashes
from scoreio.score import Score

# A section is a fifth of the piece or more, within these bounds.
_SHORTEST_BARS, _PARTS_OF_A_SHORT_PIECE = (3.75, 5.75), 5

# A repeat is noticed where a line has this many intervals again, at one of its next few returns.
_SEED_INTERVALS = 5
_SEED_RETURNS = 8

# It grows while its onsets agree better than this, and ends when it has lost so much in a row.
_AGREEMENT = 0.55
_PATIENCE = 7.0
_OTHER_OCTAVE = 0.8

_LEAST_ONSETS = 12
_STEPS_FOR_EACH_ONSET = 400


class _Chords(NamedTuple):
    """Chord c is the rows from ``first[c]``, at ``tick[c]``."""

    tick: Ints
    first: Ints
    pitch: Ints
    step: Ints


class _Move(NamedTuple):
    lag: int
    semitones: int
    steps: int


@dataclass(frozen=True)
class Repeat:
    """The music from tick ``start`` up to ``stop`` comes again ``lag`` ticks later."""

    start: int
    stop: int
    lag: int
    semitones: int
    likeness: float

    @property
    def is_faithful(self) -> bool:
        return self.likeness > 0.85

    @property
    def is_written_out(self) -> bool:
        """Whether it follows at once and note for note, as after a repeat sign."""
        is_literal = self.semitones == 0 and self.likeness > 0.95
        return is_literal and self.stop - self.start >= 0.85 * self.lag


def played_again(score: Score, repeats: Iterable[Repeat]) -> Mask:
    """Which rows lie in the return of one of the ``repeats``."""
    again = np.zeros(len(score), bool)
    for each in repeats:
        again[slice(*np.searchsorted(score.onset, np.add([each.start, each.stop], each.lag)))] = (
            True
        )
    return again


def usual_bar(score: Score) -> float:
    """In ticks."""
    return float(np.median(score.bars.length[score.bars.index_at(score.onset)]))


def find_repeats(texture: Texture) -> list[Repeat]:
    """The repeats that are long enough for a section and do not overlap their own return."""
    score, graph = texture.score, texture.graph
    bounds = np.multiply(_SHORTEST_BARS, usual_bar(score))
    shortest = int(np.clip(np.ptp(score.onset) / _PARTS_OF_A_SHORT_PIECE, *bounds))
    chords = _Chords(
        score.onset[graph.chord_first[:-1]], graph.chord_first, graph.pitch, graph.step
    )
    ends = np.append(chords.tick[1:], (score.onset + score.duration).max())
    seeds = _seeds(texture, shortest)
    first, last = _grow(chords, seeds)
    is_long = (last - first >= _LEAST_ONSETS - 1) & (ends[last] - chords.tick[first] >= shortest)
    repeats = []
    for start, stop, (_, *move) in zip(
        first[is_long], last[is_long] + 1, seeds[is_long], strict=True
    ):
        lag, semitones, _ = move = _Move(*map(int, move))
        agreement = _agreements(chords, move, start, stop)
        skipped, size = _one_turn(chords.tick, start, agreement, lag)
        tick = int(chords.tick[start + skipped])
        end = min(int(ends[start + skipped + size - 1]), tick + lag)
        if size >= _LEAST_ONSETS:
            likeness = float(agreement[skipped : skipped + size].mean())
            repeats.append(Repeat(tick, end, lag, semitones, likeness))
    return repeats


def _seeds(texture: Texture, shortest: int) -> Ints:
    """Rows of (chord, lag, semitones, steps), grouped by move, the best attested move first."""
    lines, score = texture.staff_tops, texture.score
    here = np.arange(len(lines))
    figure = classes_of(lines.keys("figure", here, here + _SEED_INTERVALS))
    order = np.lexsort((lines.onset, figure))
    row, figure = lines.row[order], figure[order]
    pairs = [
        np.flatnonzero(figure[ahead:] == figure[:-ahead]) + np.array([[0], [ahead]])
        for ahead in range(1, _SEED_RETURNS + 1)
    ]
    early, late = row[np.hstack(pairs)]
    lag, semitones, steps = (
        x[late] - x[early] for x in (score.onset, score.pitch, score.morphetic)
    )
    seeds = np.column_stack((texture.graph.chord[early], lag, semitones, steps))[lag >= shortest]
    move = classes_of(row_hashes(seeds[:, 1], seeds[:, 3]))
    return seeds[np.lexsort((seeds[:, 0], move, -np.bincount(move)[move]))]


def _one_turn(tick: Ints, start: int, agreement: np.ndarray, lag: int) -> tuple[int, int]:
    """Of a repeat that runs into its own return, how many chords to skip and how many to keep.

    The most faithful turn is kept; among equals, one after a long note or at an end of the piece.
    """
    times = tick[start : start + len(agreement)]
    stops = np.searchsorted(times, times + lag)
    skips = np.arange(np.argmax(stops == len(times)) + 1)
    gains = np.concatenate(([0], np.cumsum(agreement - 0.9)))
    gain = gains[stops[skips]] - gains[skips]
    pause = times[skips] - tick[start + skips - 1]
    pause[(start + skips == 0) | (times[skips] + 2 * lag > tick[-1])] = lag
    skipped = int(np.argmax(np.where(gain >= gain.max() - 0.15, pause, -1)))
    return skipped, int(stops[skipped]) - skipped


@kernel
def _grow(chords: _Chords, seeds: Ints) -> tuple[Ints, Ints]:
    """The first and last chord of the repeat around each seed; 0 and 0 if another seed has it."""
    first, last = np.zeros(len(seeds), np.int64), np.zeros(len(seeds), np.int64)
    # Music that is one long ostinato repeats at every lag; the best attested are enough.
    allowance = _STEPS_FOR_EACH_ONSET * len(chords.tick)
    reached = -1
    for seed in range(len(seeds)):
        chord, move = seeds[seed, 0], _Move(seeds[seed, 1], seeds[seed, 2], seeds[seed, 3])
        if seed and (move.lag != seeds[seed - 1, 1] or move.steps != seeds[seed - 1, 3]):
            reached = -1
        if chord > reached and allowance > 0:
            first[seed] = _follow(chords, move, chord, -1, reached)
            last[seed] = reached = _follow(chords, move, chord, 1, len(chords.tick))
            allowance -= last[seed] - first[seed]
    return first, last


@inner
def _follow(chords: _Chords, move: _Move, chord: int, way: int, limit: int) -> int:
    """The furthest chord in one direction up to which the repeat gains."""
    other = _chord_at(chords, chords.tick[chord] + move.lag)
    furthest, gain, best = chord, 0.0, 0.0
    while chord != limit and 0 <= other < len(chords.tick) and gain > best - _PATIENCE:
        ahead = way * (chords.tick[other] - move.lag - chords.tick[chord])
        if ahead == 0:
            gain += _agreement(chords, move, chord, other) - _AGREEMENT
            if gain > best:
                furthest, best = chord, gain
        else:
            gain -= _AGREEMENT * 0.6
        chord, other = chord + way * (ahead >= 0), other + way * (ahead <= 0)
    return furthest


@kernel
def _agreements(chords: _Chords, move: _Move, start: int, stop: int) -> np.ndarray:
    agreement = np.zeros(stop - start)
    for chord in range(start, stop):
        other = _chord_at(chords, chords.tick[chord] + move.lag)
        if chords.tick[other] == chords.tick[chord] + move.lag:
            agreement[chord - start] = _agreement(chords, move, chord, other)
    return agreement


@inner
def _chord_at(chords: _Chords, tick: int) -> int:
    low, high = 0, len(chords.tick) - 1
    while low < high:
        middle = (low + high) // 2
        if chords.tick[middle] < tick:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def _agreement(chords: _Chords, move: _Move, chord: int, other: int) -> float:
    """The share of two chords' notes that the move explains, in semitones or in staff steps."""
    shared = 0.0
    for row in range(chords.first[chord], chords.first[chord + 1]):
        best = 0.0
        for new in range(chords.first[other], chords.first[other + 1]):
            semitones = chords.pitch[new] - chords.pitch[row] - move.semitones
            steps = chords.step[new] - chords.step[row] - move.steps
            if semitones == 0 or steps == 0:
                best = 1.0
            elif semitones % 12 == 0:
                best = max(best, _OTHER_OCTAVE)
        shared += best
    size = chords.first[chord + 1] - chords.first[chord]
    other_size = chords.first[other + 1] - chords.first[other]
    return 2 * min(shared, other_size) / (size + other_size)
