"""How near passages are to a prototype, from 0 to 1, and the alignments that say so.

A strict copy is graded by its form. Anything else is aligned by its top line, upright and
inverted, at the prototype's speed and at the likeliest other, and the closest counts.
"""

import math
from typing import NamedTuple

import numpy as np

from rpd.melody.alignment import MOST_CHANGED, NoteArrays, Pair, align, is_same_size
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel
from scoreio.score import Score
from scoreio.voices import on_top

EXACT, TRANSPOSED, DIATONIC, INVERTED_OR_RESCALED, BEST_VARIED = 1.0, 0.98, 0.95, 0.92, 0.89
_RETROGRADE, _SHORTEST_RETROGRADE = 0.6, 5
_MOST_RESCALING = 4

# A variant's closeness is a power of its chain's share of the possible gain, times the geometric
# mean of the shares of the two melodies that the chain spans. The power puts the border between
# annotated variants and unrelated passages at about 0.5.
_FIDELITY_POWER = 0.8
_INVERTING, _RESCALING = 0.9, 0.85
# So many intervals in a row tell that a loose variant is inverted, unless it fits much worse so.
_TELLING_RUN, _RUN_REACH, _MUCH_POORER, _LOOSE = 5, 64, 0.55, 0.6
_FAIR, _FLORID = 0.5, 1.5  # a closeness, and the notes of a copy for each of the model's
# How much a note that the chain passes counts towards its melody's length.
_ORNAMENT, _LEFT_OUT = 0.1, 0.5
# The share of closeness that is lost if only the top lines agree.
_LOWER_NOTES = 0.3


class Alignments(NamedTuple):
    """Passages laid end to end, each aligned with one prototype.

    Each passage has a ``closeness``, and a row of ``transform`` with a `Transform`'s fields. Each
    note has a ``partner``, its index in the prototype or -1, and a ``level``, equal for notes that
    are transposed alike. The two masks mark the melodies.
    """

    closeness: np.ndarray
    transform: Ints
    partner: Ints
    level: Ints
    is_top: Mask
    is_top_of_prototype: Mask


class Transform(NamedTuple):
    """A way to hear a copy: 1 or -1 for which way up, and two times that stand for each other."""

    direction: int
    old_ticks: int
    new_ticks: int


def closeness(
    score: Score,
    prototype: np.ndarray,
    rows: np.ndarray,
    offsets: Ints,
    *,
    source: Score | None = None,
    timed: bool = True,
) -> np.ndarray:
    """Of each passage ``rows[offsets[k]:offsets[k + 1]]`` to the rows ``prototype``.

    Rows rise within a passage, and none is empty. The prototype is in ``source``, if that is
    another score. Unless it is ``timed``, any rhythm is as good as its own.
    """
    return alignments(score, prototype, rows, offsets, source or score, timed).closeness


def alignments(
    score: Score, prototype: np.ndarray, rows: np.ndarray, offsets: Ints, source: Score, timed: bool
) -> Alignments:
    """All that the comparison finds; the arguments are those of `closeness`."""
    found = Alignments(
        closeness=np.empty(len(offsets) - 1),
        transform=np.empty((len(offsets) - 1, 3), np.int64),
        partner=np.full(len(rows), -1),
        level=np.zeros(len(rows), np.int64),
        is_top=_melodies(score, rows, offsets),
        is_top_of_prototype=_melodies(source, prototype, np.array([0, len(prototype)])),
    )
    model = NoteArrays(
        source.onset[prototype], source.pitch[prototype], source.morphetic[prototype]
    )
    copies = NoteArrays(score.onset[rows], score.pitch[rows], score.morphetic[rows])
    crotchet = (int(source.ticks_per_crotchet), int(score.ticks_per_crotchet)) if timed else (1, 1)
    _align_all(model, copies, np.array(offsets, np.int64), crotchet, timed, found)
    return found


def _melodies(score: Score, rows: np.ndarray, offsets: Ints) -> Mask:
    """The top line of each passage that has chords, and every note of the others."""
    passage, onset = np.arange(len(offsets) - 1).repeat(np.diff(offsets)), score.onset[rows]
    in_chord = (onset[1:] == onset[:-1]) & (passage[1:] == passage[:-1])
    if not in_chord.any():
        return np.ones(len(rows), bool)
    has_chords = np.bincount(passage[1:][in_chord], minlength=len(offsets)) > 0
    is_top = on_top(passage, onset, score.duration[rows], score.pitch[rows])
    return is_top | ~has_chords[passage]


@kernel
def _align_all(
    notes: NoteArrays,
    copies: NoteArrays,
    offsets: Ints,
    crotchet: tuple[int, int],
    timed: bool,
    found: Alignments,
) -> None:
    plain, is_old_top = _reduced(crotchet[0], crotchet[1]), found.is_top_of_prototype
    model, old_top = _chosen(notes, np.arange(len(is_old_top)), timed), _marked(is_old_top)
    melody = _chosen(notes, old_top, timed)
    for passage in range(len(offsets) - 1):
        start, stop = offsets[passage], offsets[passage + 1]
        copy, partner = _chosen(copies, np.arange(start, stop), timed), found.partner[start:stop]
        grade, transform = _strictly(model, copy, plain)
        if grade:
            for note in range(len(partner)):
                partner[note] = note
        else:
            is_top = found.is_top[start:stop]
            top = _marked(is_top)
            line = _chosen(copy, top, timed)
            grade, transform, paired = _freely(melody, line, plain, timed)
            for note, level in enumerate(_levels(_heard(melody, transform), line, paired)):
                if level >= 0:
                    partner[top[note]] = old_top[paired[note]]
                    found.level[start + top[note]] = level
            size = len(is_old_top) + len(is_top)
            lower = size - len(old_top) - len(top)
            if lower:
                heard, stretched = _heard(model, transform), _stretched(copy, transform)
                same = _pair_lower_notes(heard, stretched, is_old_top, is_top, partner)
                grade *= 1 - _LOWER_NOTES * (lower - 2 * same) / size
        found.closeness[passage] = math.floor(1000 * grade + 0.5) / 1000
        for field, value in enumerate(transform):
            found.transform[passage, field] = value


@kernel
def _strictly(model: NoteArrays, copy: NoteArrays, plain: Transform) -> tuple[float, Transform]:
    """The closeness of a copy that keeps every interval and the rhythm; otherwise 0."""
    size, speed = len(copy.onset), _rescaled(plain, model.onset[-1], copy.onset[-1])
    if len(model.onset) != size or _together(model.onset, copy.onset, speed, 0) < 2 * size - 1:
        return 0.0, plain
    for direction in (1, -1):
        transform = Transform(direction, speed.old_ticks, speed.new_ticks)
        if not len(_marked(_levels(_heard(model, transform), copy, np.arange(size)) != 0)):
            if transform != plain:
                return INVERTED_OR_RESCALED, transform
            shift = copy.pitch[0] - model.pitch[0]
            for note in range(size):
                if copy.pitch[note] - model.pitch[note] != shift:
                    return DIATONIC, plain
            return TRANSPOSED if shift else EXACT, plain
    return 0.0, plain


@kernel
def _freely(
    model: NoteArrays, copy: NoteArrays, plain: Transform, timed: bool
) -> tuple[float, Transform, Ints]:
    """The closeness of a varied melody, the best transform of it, and each note's partner."""
    other = _other_speed(model.onset, copy.onset, plain) if timed else plain
    best, best_transform, best_partner = -1.0, plain, np.empty(0, np.int64)
    for direction in (1, -1):
        for is_rescaled in range(1 if other == plain else 2):
            most = BEST_VARIED * _INVERTING ** (direction < 0) * _RESCALING**is_rescaled
            if most <= best:
                continue
            speed = other if is_rescaled else plain
            transform = Transform(direction, speed.old_ticks, speed.new_ticks)
            heard = _heard(model, transform)
            partner, gain = align(heard, _stretched(copy, transform), timed)
            grade = most * _likeness(partner, gain, len(model.onset))
            is_better = grade > best
            if direction < 0 and _MUCH_POORER * best < grade < _LOOSE:
                run, last = _longest_run(heard, copy)
                # Among the ornaments of a fair upright variant, a short run is only chance.
                is_florid = len(partner) >= _FLORID * len(model.onset)
                is_chance = best > _FAIR and (is_florid or 4 * run < len(partner))
                if not is_chance and _longest_run(model, copy)[0] < run >= _TELLING_RUN:
                    is_better = is_better or best_transform.direction > 0
                    if partner[last.new] != last.old:
                        _pair_only(partner, run, last)
            if is_better:
                best, best_transform, best_partner = max(grade, best), transform, partner
    if best < _RETROGRADE and _is_retrograde(model.pitch, copy.pitch):
        return _RETROGRADE, plain, np.arange(len(copy.onset))[::-1].copy()
    return best, best_transform, best_partner


@inner
def _likeness(partner: Ints, gain: float, olds: int) -> float:
    pairs, first, last = 0, len(partner), 0
    for note in range(len(partner)):
        if partner[note] >= 0:
            pairs, first, last = pairs + 1, min(first, note), note
    old_span, new_span = partner[last] - partner[first] + 1, last - first + 1
    old_length = pairs + _LEFT_OUT * (old_span - pairs)
    new_length = pairs + _ORNAMENT * (new_span - pairs)
    fidelity = min(max(gain, 0) / max(old_length - 1, new_length - 1, 1), 1)
    old_share = old_length / (old_length + olds - old_span)
    new_share = new_length / (new_length + len(partner) - new_span)
    return fidelity**_FIDELITY_POWER * math.sqrt(old_share * new_share)


@inner
def _longest_run(model: NoteArrays, copy: NoteArrays) -> tuple[int, Pair]:
    """The most successive intervals that the two share among their first notes, and their end."""
    olds, news = min(len(model.pitch), _RUN_REACH), min(len(copy.pitch), _RUN_REACH)
    longest, end = 0, Pair(0, 0)
    for lag in range(_TELLING_RUN + 1 - olds, news - _TELLING_RUN):
        run = 0
        for old in range(max(1, 1 - lag), min(olds, news - lag)):
            first, last = Pair(old - 1, old + lag - 1), Pair(old, old + lag)
            run = run + 1 if is_same_size(model, copy, first, last) else 0
            if run > longest:
                longest, end = run, last
    return longest, end


@inner
def _pair_only(partner: Ints, run: int, last: Pair) -> None:
    for note in range(len(partner)):
        partner[note] = last.old - last.new + note if 0 <= last.new - note <= run else -1


@inner
def _is_retrograde(old: Ints, new: Ints) -> bool:
    """Whether the pitches run backwards, and not just the same way or upside down."""
    if len(old) != len(new) or len(old) < _SHORTEST_RETROGRADE:
        return False
    is_backwards = is_forwards = True
    for note in range(len(old)):
        is_backwards &= new[note] - new[0] == old[-1 - note] - old[-1]
        is_forwards &= abs(abs(new[note] - new[0]) - abs(old[note] - old[0])) <= 1
    return is_backwards and not is_forwards


@inner
def _other_speed(old: Ints, new: Ints, plain: Transform) -> Transform:
    """The speed of the whole, of the first link or of the last, if most of the rhythm fits it."""
    shorter = min(len(old), len(new))
    best, most = plain, shorter
    if shorter >= 3:
        for first, last, anchor in ((0, -1, 0), (0, 1, 0), (-2, -1, -1)):
            speed = _rescaled(plain, old[last] - old[first], new[last] - new[first])
            count = _together(old, new, speed, anchor)
            if speed != plain and count > most:
                best, most = speed, count
    return best


@inner
def _together(old: Ints, new: Ints, speed: Transform, anchor: int) -> int:
    """The onsets and the links that fall together if the first (0) or last (-1) notes do."""
    count = here = there = 0
    was_together = False
    while here < len(old) and there < len(new):
        late = (new[there] - new[anchor]) * speed.old_ticks
        late -= (old[here] - old[anchor]) * speed.new_ticks
        count, was_together = count + (late == 0) * (1 + was_together), late == 0
        here, there = here + (late >= 0), there + (late <= 0)
    return count


@inner
def _rescaled(plain: Transform, old_ticks: int, new_ticks: int) -> Transform:
    """The transform in which these times are equal, if they stand as two small numbers do."""
    if not old_ticks or not new_ticks:
        return plain
    speed = _reduced(old_ticks, new_ticks)
    ratio = _reduced(speed.old_ticks * plain.new_ticks, speed.new_ticks * plain.old_ticks)
    return speed if max(ratio.old_ticks, ratio.new_ticks) <= _MOST_RESCALING else plain


@inner
def _reduced(old_ticks: int, new_ticks: int) -> Transform:
    divisor = math.gcd(old_ticks, new_ticks)
    return Transform(1, old_ticks // divisor, new_ticks // divisor)


@kernel
def _levels(model: NoteArrays, copy: NoteArrays, partner: Ints) -> Ints:
    """For each paired note, the first note of the copy that is transposed as it is; else -1."""
    level, paired, count = np.full(len(partner), -1), np.empty_like(partner), 0
    for note in range(len(partner)):
        if partner[note] < 0:
            continue
        level[note], shift = note, copy.pitch[note] - model.pitch[partner[note]]
        for back in range(1, min(count, MOST_CHANGED + 1) + 1):
            before = paired[count - back]
            first = level[before]
            if back > 1 and first == level[paired[count - 1]]:
                continue
            # Steps of the wrong kind add up: a chromatic scale is no copy of a major one.
            is_near = abs(copy.pitch[first] - model.pitch[partner[first]] - shift) <= 2
            here = Pair(partner[note], note)
            if is_near and is_same_size(model, copy, Pair(partner[before], before), here):
                level[note] = first
                break
        paired[count], count = note, count + 1
    return level


@inner
def _pair_lower_notes(
    model: NoteArrays, copy: NoteArrays, is_old_top: Mask, is_new_top: Mask, partner: Ints
) -> int:
    """Pair the notes that lie alike under the latest pair of top notes, and count them."""
    count = top = new = 0
    anchor = Pair(-1, -1)
    for old in range(len(is_old_top)):
        while top < len(partner):
            if is_new_top[top] and partner[top] >= 0:
                if model.onset[partner[top]] > model.onset[old]:
                    break
                anchor = Pair(partner[top], top)
            top += 1
        if is_old_top[old] or anchor.old < 0:
            continue
        onset = copy.onset[anchor.new] + model.onset[old] - model.onset[anchor.old]
        while new < top and copy.onset[new] < onset:
            new += 1
        for note in range(new, top):
            if copy.onset[note] != onset or is_new_top[note]:
                break
            if partner[note] < 0 and is_same_size(model, copy, anchor, Pair(old, note)):
                partner[note], count = old, count + 1
                break
    return count


@kernel
def _marked(mask: Mask) -> Ints:
    """`np.flatnonzero`, which like Numba's reductions makes every start-up import SciPy."""
    places, count = np.empty(len(mask), np.int64), 0
    for at in range(len(mask)):
        places[count] = at
        count += mask[at]
    return places[:count]


@kernel
def _chosen(notes: NoteArrays, chosen: Ints, timed: bool) -> NoteArrays:
    """Some of the notes, from time 0. Without rhythm, their chords come a tick apart."""
    block = np.zeros((3, len(chosen)), np.int64)
    onset, pitch, step = block[0], block[1], block[2]
    for at, note in enumerate(chosen):
        pitch[at], step[at] = notes.pitch[note], notes.step[note]
        if at:
            gap = notes.onset[note] - notes.onset[chosen[at - 1]]
            onset[at] = onset[at - 1] + (gap if timed else min(gap, 1))
    return NoteArrays(onset, pitch, step)


@kernel
def _heard(model: NoteArrays, transform: Transform) -> NoteArrays:
    """The model turned the copy's way up, on the timeline of the `_stretched` copy."""
    way = transform.direction
    return NoteArrays(model.onset * transform.new_ticks, model.pitch * way, model.step * way)


@kernel
def _stretched(copy: NoteArrays, transform: Transform) -> NoteArrays:
    return NoteArrays(copy.onset * transform.old_ticks, copy.pitch, copy.step)
