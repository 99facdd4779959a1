"""Candidate themes: whole bars of a staff's top line that return, with their upbeats."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import kernel
from scoreio.lines import Lines, classes_of, row_hashes

MOST_BARS = 16

_MOST_OPENINGS, _MOST_RETURNS, _LEAST_NOTES = 250, 14, 6
_LONGEST_UPBEAT = 0.75  # of a bar

# Where the opening has no upbeat, its later bars and its returns need a pause so much clearer.
UNEXPECTED_UPBEAT = 2

# Each of an opening's first notes votes for the nearest places, before and after, that are like it.
_VOTING_NOTES, _NEAREST = 40, np.r_[-6:0, 1:7]

# A phrase is proposed with the returns that reach each of these, for the network to choose from.
_LIKENESSES = np.array([0.5, 0.64])
_DISPLACED_NOTE = 0.6

# A return may overlap another if it enters after a rest in another staff, and is this alike.
_STRETTO = 0.7


@dataclass(frozen=True, eq=False)
class Openings:
    """Bars where a theme may begin, each with the places where it may return.

    Arrays go by opening, then by return, of which the first is the opening itself, and then by bar
    line, from the one before the opening. A bar begins at its ``border``, a place in the ``lines``.
    ``sums`` has the weight of the notes so far, and of those whose pitch and whose onset return.
    """

    lines: Lines
    bar_length: Ints
    lag: Ints
    semitones: Ints
    border: Ints
    sums: np.ndarray

    def likeness(self, opening: Ints, first_bar: Ints, stop_bar: Ints) -> np.ndarray:
        """From 0 to 1, of each return to its opening over some bars. Two rests are fairly alike."""
        return _likeness(self.sums, self.border, opening, first_bar + 1, stop_bar + 1)


@dataclass(frozen=True, eq=False)
class Phrases:
    """Phrase k is ``bars[k]`` bars from ``opening[k]``. The returns that it ``has`` state it."""

    openings: Openings
    opening: Ints
    bars: Ints
    has: Mask

    def __len__(self) -> int:
        return len(self.opening)

    def take(self, at: Ints) -> "Phrases":
        return Phrases(self.openings, self.opening[at], self.bars[at], self.has[at])

    def border(self, bar: Ints | int) -> Ints:
        """For each phrase and return, the place in the lines where this bar of it begins."""
        return self.openings.border[self.opening, :, bar + 1]

    @cached_property
    def first(self) -> Ints:
        return self.border(0)

    @cached_property
    def stop(self) -> Ints:
        return self.border(self.bars)

    def share(self, values: np.ndarray) -> np.ndarray:
        """For each phrase and return, the mean of a value that is given for each place."""
        sums = np.append(0, np.cumsum(values))
        return (sums[self.stop] - sums[self.first]) / (self.stop - self.first).clip(1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the statements of each phrase."""
        return (values * self.has).sum(axis=1) / self.has.sum(axis=1)


def find_phrases(texture: Texture) -> Phrases:
    """Every length from every opening, if it returns."""
    openings = _find_openings(texture)
    own = openings.border[:, 0]
    is_sounded = np.diff(own) > 0
    ends_in_notes = is_sounded[:, :MOST_BARS] | is_sounded[:, 1 : MOST_BARS + 1]
    is_long = own[:, 2 : MOST_BARS + 2] - own[:, 1:2] >= _LEAST_NOTES
    opening, last_bar = np.nonzero(is_sounded[:, 1:2] & ends_in_notes & is_long)
    bars, each = last_bar + 1, np.arange(len(opening))
    likeness = openings.likeness(opening, 0 * bars, bars)
    # Of returns that overlap, the likest stands.
    lag = openings.lag[opening] / openings.bar_length[opening, None]
    lines, first = openings.lines, openings.border[opening, :, 1]
    staff = lines.line.take(first, mode="clip")
    enters = (lines.is_last | (lines.gap > lines.duration))[first - 1] & (likeness >= _STRETTO)
    stands = np.ones(likeness.shape, bool)
    for best in np.argsort(-likeness, axis=1, kind="stable").T:
        stood = stands[each, best]
        least = np.where(enters & (staff != staff[each, best, None]), 0.2, 0.9 * bars[:, None])
        stands &= (np.abs(lag - lag[each, best, None]) >= least) | ~stood[:, None]
        stands[each, best] = stood
    has = stands & (likeness >= _LIKENESSES[:, None, None])
    counts = has.sum(axis=2)
    strictness, at = np.nonzero((counts > 1) & (np.diff(counts, axis=0, append=0) < 0))
    return Phrases(openings, opening[at], bars[at], has[strictness, at])


def _find_openings(texture: Texture) -> Openings:
    lines, score = texture.staff_tops, texture.score
    # One clock runs through all the lines, with a long pause between them.
    span = 2 * int(np.ptp(score.onset) + (MOST_BARS + 4) * lines.bar_length.max())
    clock = lines.onset + span * lines.line
    pause = np.diff(clock, prepend=clock[0] - span)
    downbeat, at = np.unique(clock - lines.since_downbeat, return_index=True)
    bar = lines.bar_length[at]
    first = bar_borders(clock, pause, downbeat, bar, np.ones_like(bar))
    best = np.sort(np.argsort(-_promise(texture, first, pause), kind="stable")[:_MOST_OPENINGS])
    downbeat, bar, first = downbeat[best, None, None], bar[best, None, None], first[best]

    here, there = _returns(lines, first)
    step = score.morphetic[lines.row]
    lag, *move = (each[there] - each[here] for each in (lines.onset, clock, lines.pitch, step))
    times = downbeat + move[0][..., None] + np.arange(-1, MOST_BARS + 3) * bar
    ratio = np.where(clock[first, None, None] < downbeat, 1, UNEXPECTED_UPBEAT)
    border = bar_borders(clock, pause, *((x + 0 * times).ravel() for x in (times, bar, ratio)))
    border = border.reshape(times.shape)
    notes = np.array([clock, lines.pitch, step, lines.gap])
    sums = _compare(notes, border, np.array(move), score.ticks_per_crotchet).cumsum(axis=3)
    return Openings(lines, bar.ravel(), lag, move[1], border, sums)


def _promise(texture: Texture, first: Ints, pause: Ints) -> np.ndarray:
    """Which openings to try in a long piece: after a break, on top, moving, new and heard again."""
    lines = texture.staff_tops
    head = np.minimum(first[:, None] + np.arange(8), len(lines) - 1)
    pitch, row = lines.pitch[head], lines.row[head]
    apart = np.log2(1 + pause[head[:, 0]] / np.median(lines.gap[head], axis=1)).clip(0.5, 3)
    on_top = (texture.is_top[row] | texture.is_doubled[row]).mean(axis=1)
    moves = ((pitch[:, 2:] != pitch[:, 1:-1]) & (pitch[:, 2:] != pitch[:, :-2])).mean(axis=1)
    figure = classes_of(lines.keys("figure", head[:, 0], head[:, 5]))
    by_time = np.lexsort((-pitch[:, 0], lines.onset[head[:, 0]]))
    promise = apart * (0.2 + on_top) * (0.3 + moves) * np.bincount(figure)[figure].clip(max=2)
    promise[by_time[np.unique(figure[by_time], return_index=True)[1]]] *= 2
    return promise


def _returns(lines: Lines, first: Ints) -> Ints:
    """For each opening and return, a place in the opening and the place that answers to it."""
    places, ballots = np.arange(len(lines)), []
    voter = np.minimum(first[:, None] + np.arange(_VOTING_NOTES), len(lines) - 1)
    # The same figure at any pitch, or, under ornament, the same note at the same point of a bar.
    same_note = row_hashes(lines.since_downbeat, lines.pitch, lines.line)
    for kind in map(classes_of, (lines.keys("figure", places, places + 3), same_note)):
        order = np.lexsort((-lines.pitch, lines.onset, kind))
        # Of parts that double each other, the highest stands for all.
        is_highest = np.append(True, np.diff([kind[order], lines.onset[order]]).any(axis=0))
        rank, order = (np.cumsum(is_highest) - 1)[np.argsort(order)], order[is_highest]
        other = order.take(rank[voter][..., None] + _NEAREST, mode="clip")
        opening, note, _ = alike = np.nonzero(kind[other] == kind[voter][..., None])
        rarity = 1 / np.log2(1 + np.bincount(kind[order]))[kind[other[alike]]]
        ballots.append((opening, voter[opening, note], other[alike], rarity / (1 + note / 12)))
    opening, here, there, weight = map(np.concatenate, zip(*ballots, strict=True))
    step = lines.score.morphetic[lines.row]
    lag, steps = lines.onset[there] - lines.onset[here], step[there] - step[here]
    move = classes_of(row_hashes(opening, lag, steps, lines.line[there]))
    best = _most_voted(opening, lag, np.bincount(move, weight * (lag != 0))[move], len(first))
    return np.where(best < 0, voter[:, :1], np.array([here, there])[:, best])


@kernel
def _most_voted(opening: Ints, lag: Ints, votes: np.ndarray, openings: int) -> Ints:
    """For each opening, a ballot for each of its best lags, from column 1 on; elsewhere -1."""
    best = np.full((openings, _MOST_RETURNS), -1)
    for ballot, owner in enumerate(opening):
        row, at = best[owner], 1
        if row[-1] >= 0 and votes[row[-1]] >= votes[ballot]:
            continue
        while at < _MOST_RETURNS - 1 and row[at] >= 0 and lag[row[at]] != lag[ballot]:
            at += 1
        if row[at] < 0 or votes[ballot] > votes[row[at]]:
            while at > 1 and votes[ballot] > votes[row[at - 1]]:
                row[at] = row[at - 1]
                at -= 1
            row[at] = ballot
    return best


@kernel
def bar_borders(clock: Ints, pause: Ints, downbeat: Ints, bar: Ints, ratio: Ints) -> Ints:
    """The place where each bar begins: after the longest pause in the time of an upbeat.

    That pause must be more than ``ratio`` times the one before the downbeat.
    """
    border = np.searchsorted(clock, downbeat)
    for at in range(len(border)):
        place, earliest = border[at] - 1, downbeat[at] - _LONGEST_UPBEAT * bar[at]
        longest = ratio[at] * pause[min(border[at], len(clock) - 1)]
        while border[at] < len(clock) and place >= 0 and clock[place] >= earliest:
            if pause[place] > longest:
                border[at], longest = place, pause[place]
            place -= 1
    return border


@kernel
def _compare(notes: Ints, border: Ints, move: Ints, crotchet: int) -> np.ndarray:
    """`Openings.sums` for each bar alone. A note returns if its pitch comes at about its time."""
    clock, pitch, step, gap = notes[0], notes[1], notes[2], notes[3]
    sums = np.zeros((3, *border.shape))
    for opening, other in np.ndindex(border.shape[:2]):
        ticks, semitones, steps = move[:, opening, other]
        there = max(border[opening, other, 0] - 1, 0)
        for bar in range(1, border.shape[2]):
            for here in range(border[opening, 0, bar - 1], border[opening, 0, bar]):
                due, length, kept = clock[here] + ticks, min(gap[here], 2 * crotchet), 0.0
                while there + 1 < len(clock) and clock[there + 1] <= due:
                    there += 1
                for near in range(max(there - 1, 0), min(there + 3, len(clock))):
                    off = abs(clock[near] - due)
                    if 2 * off <= max(2 * length, crotchet) and (
                        pitch[near] - pitch[here] == semitones or step[near] - step[here] == steps
                    ):
                        kept = max(kept, _DISPLACED_NOTE if off else 1.0)
                weight = np.sqrt(length / crotchet)
                sums[0, opening, other, bar] += weight
                sums[1, opening, other, bar] += weight * kept
                sums[2, opening, other, bar] += weight * (clock[there] == due)
    return sums


@kernel
def _likeness(sums: np.ndarray, border: Ints, opening: Ints, first: Ints, stop: Ints) -> np.ndarray:
    likeness = np.full((len(opening), border.shape[1]), 0.7)
    for at, other in np.ndindex(likeness.shape):
        k, a, b = opening[at], first[at], stop[at]
        own, notes = border[k, 0, b] - border[k, 0, a], border[k, other, b] - border[k, other, a]
        if own or notes:
            weight = max(sums[0, k, other, b] - sums[0, k, other, a], 1e-6)
            pitch = sums[1, k, other, b] - sums[1, k, other, a]
            onset = sums[2, k, other, b] - sums[2, k, other, a]
            balance = np.sqrt(np.sqrt(min(own, notes) / max(own, notes, 1)))
            likeness[at, other] = (0.75 * pitch + 0.25 * onset) / weight * balance
    return likeness
