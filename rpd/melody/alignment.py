"""The best pairing of the notes of two melodies, a model and a copy.

A pairing is a chain of links, each from one pair of notes to the next. A link gains for spanning
the same interval in both melodies, and for taking the same time, so the key does not matter. It
may pass over notes: ornaments in the copy, notes left out of it, or notes whose pitch is changed.
"""

from typing import NamedTuple

import numpy as np

from scoreio.arrays import Ints
from scoreio.kernels.jit import inner, kernel
from scoreio.lines import steps_of

# What a link gains for its interval.
_SAME_PITCHES, _SAME_SEMITONES, _SAME_SIZE = 1.0, 0.95, 0.9
_NEAR_SIZE, _SAME_WAY, _OTHER_INTERVAL = 0.3, 0.05, -0.5
# What it gains for its time. Even notes agree by chance, so a change of note value tells more.
_EVEN_RHYTHM, _MARKED_RHYTHM, _OTHER_RHYTHM = 0.4, 1.0, -0.2
# The cost of passing over notes: once if they fit in the link's time, and otherwise for each.
_PASSING_IN_TIME, _PASSING_OUT_OF_TIME = 0.3, 0.6
# The costs of leaving out a melody's first notes, its last, or any stretch between two pairs.
_LATE_START, _EARLY_END, _BREAK = 0.55, 0.5, 2.0

# The most notes that a link passes over in time, and the most of them that fall together.
_MOST_ORNAMENTS, MOST_CHANGED = 11, 2
# How far a link that does not keep time may reach back, in the model and in the copy.
_FREE_LINKS = (1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (1, 4)

# Only pairs near the diagonal are tried, which keeps time and memory linear in long passages.
_LEAST_REACH, _MOST_CELLS = 24, 500_000

# Indexed by semitones, which count from the end if they are negative.
USUAL_STEPS = steps_of(np.r_[:128, -127:0])


class NoteArrays(NamedTuple):
    """In order of onset, then pitch. ``step`` is the morphetic pitch."""

    onset: Ints
    pitch: Ints
    step: Ints


class Pair(NamedTuple):
    """The index of a note of the model, and of one of the copy."""

    old: int
    new: int


class _Chains(NamedTuple):
    """For each pair, the best chain that ends there. Row k holds the copy from ``start[k]`` on."""

    start: Ints
    gain: np.ndarray
    previous: Ints


@kernel
def align(model: NoteArrays, copy: NoteArrays, timed: bool) -> tuple[Ints, float]:
    """Each note's partner in the model, or -1; and the chain's gain, where a faultless link has 1.

    The two are on one timeline. Unless they are ``timed``, their notes are a tick apart.
    """
    olds, news = len(model.onset), len(copy.onset)
    reach = min(abs(olds - news), _MOST_CELLS // olds) + _LEAST_REACH
    width = min(2 * reach + news // olds, news)
    start, on_time = np.empty(olds, np.int64), np.zeros(olds)
    for old in range(olds):
        start[old] = max(0, min(old * news // olds - reach, news - width))
        if timed and old:
            on_time[old] = _EVEN_RHYTHM if _is_even(model.onset, old) else _MARKED_RHYTHM
    chains = _Chains(start, np.empty((olds, width)), np.empty((olds, width, 2), np.int64))
    last = _fill(chains, model, copy, on_time, timed, np.full(news, -1))
    partner = np.full(news, -1)
    first = _trace(chains, model, copy, last, partner)
    marks = 0.0
    for old in range(first + 1, last.old + 1):
        marks += on_time[old]
    rhythm = marks / max(last.old - first, 1)
    return partner, _gain_at(chains, last) / (_SAME_PITCHES + rhythm)


@inner
def is_same_size(model: NoteArrays, copy: NoteArrays, first: Pair, last: Pair) -> bool:
    """Whether both melodies move by, say, a 3rd of some kind between two pairs.

    Spelling may be an estimate, so it can only add a match: an augmented 2nd for a major 2nd.
    """
    old = model.pitch[last.old] - model.pitch[first.old]
    new = copy.pitch[last.new] - copy.pitch[first.new]
    if abs(old - new) > 2:
        return False
    if USUAL_STEPS[old] == USUAL_STEPS[new]:
        return True
    if abs(old - new) == 1 and min(abs(old), abs(new)) % 12 == 6:  # a tritone is also a 5th
        return True
    old_steps = model.step[last.old] - model.step[first.old]
    return old_steps == copy.step[last.new] - copy.step[first.new]


@inner
def _fill(
    chains: _Chains,
    model: NoteArrays,
    copy: NoteArrays,
    on_time: np.ndarray,
    timed: bool,
    best_old: Ints,
) -> Pair:
    """Returns the last pair of the best chain. ``best_old`` keeps each column's best row."""
    olds, width = chains.gain.shape
    best_gain, best_end = -np.inf, Pair(0, 0)
    for old in range(olds):
        before_break, gain_before_break = Pair(-1, -1), -np.inf
        for column in range(width):
            here = Pair(old, chains.start[old] + column)
            gain, previous = _best_link(chains, model, copy, on_time, timed, here)
            if gain_before_break - _BREAK > gain:
                gain, previous = gain_before_break - _BREAK, before_break
            chains.gain[old, column] = gain
            chains.previous[old, column, 0], chains.previous[old, column, 1] = previous

            above = Pair(best_old[here.new], here.new)
            gain_above = _gain_at(chains, above)
            if gain_above > gain_before_break:
                before_break, gain_before_break = above, gain_above
            if gain > gain_above:
                best_old[here.new] = old
            gain -= _EARLY_END * ((old < olds - 1) + (here.new < len(best_old) - 1))
            if gain > best_gain:
                best_gain, best_end = gain, here
    return best_end


@inner
def _best_link(
    chains: _Chains,
    model: NoteArrays,
    copy: NoteArrays,
    on_time: np.ndarray,
    timed: bool,
    here: Pair,
) -> tuple[float, Pair]:
    """The gain of the best chain that starts at ``here`` or links to it, and the pair before."""
    best, previous = -_LATE_START * ((here.old > 0) + (here.new > 0)), Pair(-1, -1)
    first, rhythm = here, 0.0
    for _ in range(MOST_CHANGED + 1):
        rhythm += on_time[first.old]
        first = _last_together(model, copy, first)
        if first.old < 0:
            break
        gain = _gain_at(chains, first) + rhythm - _PASSING_IN_TIME * (_passed(first, here) > 0)
        if gain + _SAME_PITCHES > best:
            gain += _interval_gain(model, copy, first, here)
            if gain > best:
                best, previous = gain, first
    for olds, news in _FREE_LINKS:
        first = Pair(here.old - olds, here.new - news)
        gain = _gain_at(chains, first) + _OTHER_RHYTHM * timed
        if gain + _SAME_PITCHES > best:
            gain += _interval_gain(model, copy, first, here)
            # Ornaments may shift a note a little, but take no time of their own.
            time = model.onset[here.old] - model.onset[first.old]
            fits = news > 1 and 2 * _delay(model, copy, first, here) < time
            gain -= _PASSING_IN_TIME if fits else _PASSING_OUT_OF_TIME * _passed(first, here)
            if gain > best:
                best, previous = gain, first
    return best, previous


@inner
def _interval_gain(model: NoteArrays, copy: NoteArrays, first: Pair, last: Pair) -> float:
    old = model.pitch[last.old] - model.pitch[first.old]
    new = copy.pitch[last.new] - copy.pitch[first.new]
    if old == new:
        return _SAME_PITCHES if model.pitch[last.old] == copy.pitch[last.new] else _SAME_SEMITONES
    if is_same_size(model, copy, first, last):
        return _SAME_SIZE
    if old * new <= 0 or _passed(first, last):
        return _OTHER_INTERVAL
    return _NEAR_SIZE if abs(old - new) <= 3 else _SAME_WAY


@inner
def _trace(chains: _Chains, model: NoteArrays, copy: NoteArrays, last: Pair, partner: Ints) -> int:
    """Follow a chain back to its first note of the model. Passed notes pair up if they can."""
    earliest = last.old
    while last.old >= 0:
        column = last.new - chains.start[last.old]
        first = Pair(chains.previous[last.old, column, 0], chains.previous[last.old, column, 1])
        is_parallel = last.old - first.old == last.new - first.new <= MOST_CHANGED + 1
        is_in_time = first.old >= 0 and _delay(model, copy, first, last) == 0
        while last.old > first.old:
            partner[last.new] = earliest = last.old
            if is_parallel and first.old >= 0:
                last = Pair(last.old - 1, last.new - 1)
            else:
                last = _last_together(model, copy, last) if is_in_time else first
        last = first
    return earliest


@inner
def _last_together(model: NoteArrays, copy: NoteArrays, here: Pair) -> Pair:
    """The nearest notes that come equally long before ``here`` in both melodies, or -1s."""
    pair = Pair(here.old - 1, here.new - 1)
    while pair.old >= 0 and pair.new >= 0 and _passed(pair, here) <= _MOST_ORNAMENTS:
        late = _delay(model, copy, pair, here)
        if late == 0:
            return pair
        pair = Pair(pair.old - (late > 0), pair.new - (late < 0))
    return Pair(-1, -1)


@inner
def _gain_at(chains: _Chains, pair: Pair) -> float:
    if pair.old < 0 or not 0 <= pair.new - chains.start[pair.old] < chains.gain.shape[1]:
        return -np.inf
    return chains.gain[pair.old, pair.new - chains.start[pair.old]]


@inner
def _delay(model: NoteArrays, copy: NoteArrays, first: Pair, last: Pair) -> int:
    old = model.onset[last.old] - model.onset[first.old]
    return copy.onset[last.new] - copy.onset[first.new] - old


@inner
def _passed(first: Pair, last: Pair) -> int:
    return last.old - first.old + last.new - first.new - 2


@inner
def _is_even(onset: Ints, note: int) -> bool:
    """Whether the link to ``note`` is as long as the one before it or the one after."""
    gap = onset[note] - onset[note - 1]
    is_as_before = note > 1 and gap == onset[note - 1] - onset[note - 2]
    return is_as_before or (note + 1 < len(onset) and gap == onset[note + 1] - onset[note])
