"""What a pairing of two melodies shows to have been changed."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rpd.melody.alignment import MOST_CHANGED, USUAL_STEPS
from rpd.melody.relation import Change, Kind, PitchInterval

# A variant's transposition is named by its semitones if this share of the notes keep them.
_MOSTLY = 0.85
# A head or a tail has at most this share of the notes.
_FRAGMENT = 0.8
# So many notes in a row make a melody recognisable, whatever becomes of the rest.
_TELLING_RUN = 5
# Fewer notes at their own pitch may be chance.
_LEAST_OWN = 4
# With more kinds of change than this between its ends, a short melody is told by its best part.
_MOST_TOLD, _SHORT = 2, 24
# Fewer notes that take time of their own are ornaments still.
_SHORTEST_INSERTION = 3
_SHORTEST_ANSWER = 5


class TopLine(NamedTuple):
    """Plain lists, which are faster than arrays at the size of a motif."""

    time: list[int]
    pitch: list[int]
    step: list[int]


class Partners(NamedTuple):
    """A note of the model and its partner. ``level`` is equal for notes transposed alike."""

    old: int
    new: int
    level: int


class Pairing:
    """Two melodies on one timeline and the same way up, with the notes that correspond.

    ``kept`` are the matches in which the model's intervals are heard. There are none if too few
    are left, and then only rhythm and contour are compared.
    """

    def __init__(
        self, model: TopLine, copy: TopLine, matches: list[Partners], inverted: bool
    ) -> None:
        self.model, self.copy, self.inverted = model, copy, inverted
        self.matches, self.kept = matches, _kept(matches)
        self._is_retrograde = matches[0].old > matches[-1].old
        if len(self.kept) == len(model.time) == len(copy.time) and not self.kept[-1].level:
            return
        is_same_rhythm = self._is_timed() and _gaps(model.time) == _gaps(copy.time)
        if self._is_retrograde:
            self.kept = []
        elif not self._is_recognisable(0.6 if is_same_rhythm and len(copy.time) > 5 else 0.5):
            self.kept = []
            if is_same_rhythm:
                self.matches = [Partners(note, note, note) for note in range(len(copy.time))]
            self.inverted &= self._is_same_contour()
        elif len(self.kept) < _SHORT and len([*self._between()]) > _MOST_TOLD:
            self.kept = self._on_level(_commonest([each.level for each in self.kept]))

    def changes(self) -> tuple[Change, ...]:
        if self._is_retrograde:
            return (Change(Kind.RETROGRADE),)
        if not self.kept:
            return self._likeness()
        answer = [Change(Kind.TONAL_ANSWER)] * self._is_tonal_answer()
        return (*answer, *self._edges(self.kept[0], self.kept[-1]), *self._between())

    def transposition(self) -> PitchInterval | None:
        """Of the first notes that are kept, unless they are few; None if they are not moved."""
        if self.inverted or not self.kept:
            return None
        first = self._on_level(self.kept[0].level)
        most = self._on_level(_commonest([each.level for each in self.kept]))
        is_unmoved = len(first) > 1 and not any(map(self._shift, first))
        alike = first if (is_unmoved or 2 * len(first) > len(most)) and len(most) < _SHORT else most
        shifts = [self._shift(each) for each in alike]
        shift, mean = _commonest(shifts), sum(shifts) / len(shifts)
        steps = _commonest([self.copy.step[new] - self.model.step[old] for old, new, _ in alike])
        is_whole = len(self.kept) == len(self.copy.time)
        if shifts.count(shift) >= len(shifts) * (1 if is_whole else _MOSTLY):
            return _interval(shift, steps) if shift else None
        # The spelling may be an estimate, and is followed only where the pitches bear it out.
        is_likely = abs(12 * steps / 7 - mean) < 1.5 and (shift or not steps)
        return PitchInterval(steps if is_likely else round(7 * mean / 12))

    def unchanged(self) -> set[int]:
        """The notes of the copy that are reached as the model's are."""
        if self._is_retrograde:
            return {each.new for each in self.matches}
        late = {b.new for a, b in pairwise(self.matches) if self._delay(a, b)}
        moved = {b.new for a, b in pairwise(self.kept) if a.level != b.level}
        same = {each.new for each in self.kept} - late - moved
        if (move := self.transposition()) and move.semitones is None and not move.steps % 7:
            same -= {each.new for each in self.kept if self._shift(each) % 12 in (1, 11)}
        return same

    def _is_recognisable(self, share: float) -> bool:
        """Whether this share of the shorter melody's intervals is kept, or a long run of them.

        A run of half of them will do, or among ornaments half of the notes at their own pitch.
        """
        run = longest = links = 0
        for a, b in pairwise(self.kept):
            links += a.level == b.level
            run = run + 1 if a.level == b.level and b.old == a.old + 1 else 0
            longest = max(longest, run)
        if self.inverted and longest + 1 < _TELLING_RUN and not self._is_heard_mirrored():
            return False
        shorter = min(len(self.model.time), len(self.copy.time))
        is_telling = longest + 1 >= _TELLING_RUN or 2 * longest >= max(shorter - 1, 1)
        if len(self.copy.time) > shorter:
            own = sum(not self._shift(each) for each in self.kept) * (not self.inverted)
            is_telling |= own >= max(shorter / 2, _LEAST_OWN)
        return is_telling or links >= max(share * (shorter - 1), 1)

    def _is_heard_mirrored(self) -> bool:
        """Whether two moves are mirrored, or all that there are. One may be chance."""
        leaps = [self._leaps(a, b) for a, b in pairwise(self.kept)]
        mirrored = sum(old * new > 0 for old, new in leaps)
        return mirrored >= min(2, len(self.copy.time) - 1) or self._is_same_contour()

    def _likeness(self) -> tuple[Change, ...]:
        """What is left in common when the intervals are not."""
        same_rhythm = self._is_timed() and not any(self._delay(*x) for x in pairwise(self.matches))
        kind = {
            (True, True): Kind.SAME_GESTURE,
            (True, False): Kind.SAME_RHYTHM,
            (False, True): Kind.SAME_CONTOUR,
        }.get((same_rhythm, self._is_same_contour()))
        if not kind or 2 * (len(self.matches) - 1) < min(len(self.model.time), len(self.copy.time)):
            return (Change(Kind.VARIED),)
        edges = [*self._edges(self.matches[0], self.matches[-1])]
        if any(change.kind in (Kind.OPENING, Kind.ENDING) for change in edges):
            return (Change(kind, len(self.matches)),)
        return Change(kind), *edges, *self._ornaments(self.matches)

    def _edges(self, first: Partners, last: Partners) -> Iterator[Change]:
        """What is left out, added or changed before ``first`` and after ``last``."""
        old, new = self.model.time, self.copy.time
        opening, no_start, added_start = _edge(
            [old[first.old] - time for time in old[: first.old]],
            [new[first.new] - time for time in new[: first.new]],
        )
        ending, no_end, added_end = _edge(
            [time - old[last.old] for time in old[last.old + 1 :]],
            [time - new[last.new] for time in new[last.new + 1 :]],
        )
        if (left := len(old) - no_start - no_end) <= _FRAGMENT * len(old):
            yield Change(Kind.HEAD if not no_start else Kind.MIDDLE if no_end else Kind.TAIL, left)
            no_start = no_end = 0
        if no_start:
            yield Change(Kind.START_OMITTED, no_start)
        if added_start:
            yield Change(Kind.START_EXTENDED, added_start)
        if opening:
            yield self._resized(
                Kind.OPENING, opening, Partners(first.old - 1, first.new - 1, 0), first
            )
        if ending:
            yield self._resized(Kind.ENDING, ending, last, Partners(last.old + 1, last.new + 1, 0))
        if no_end:
            yield Change(Kind.END_OMITTED, no_end)
        if added_end:
            yield Change(Kind.EXTENDED, added_end)

    def _between(self) -> Iterator[Change]:
        """What is changed from each kept note to the next."""
        notes: list[int] = []
        intervals: list[tuple[Partners, Partners]] = []
        for a, b in pairwise(self.kept):
            olds, news = b.old - a.old - 1, b.new - a.new - 1
            if a.level != b.level and not self._is_spliced(a, b):
                intervals += [(a, b)] * (1 + min(olds, news))
            elif olds and news:
                # Among ornaments, a note may be only displaced.
                heard = {pitch - self._shift(a) for pitch in self.copy.pitch[a.new + 1 : b.new]}
                lost = [k for k in range(a.old + 1, b.old) if self.model.pitch[k] not in heard]
                notes += range(a.old + 1, b.old) if olds == news else lost[max(0, olds - news) :]
        if intervals:
            yield self._resized(Kind.INTERVALS, len(intervals), *intervals[0])
        if notes:
            yield Change(Kind.NOTES, len(notes), notes[0])
        yield from self._ornaments(self.kept)
        inside = (x for x in self.matches if self.kept[0].new <= x.new <= self.kept[-1].new)
        if any(self._delay(a, b) and not self._is_spliced(a, b) for a, b in pairwise(inside)):
            yield Change(Kind.RHYTHM)

    def _ornaments(self, matches: list[Partners]) -> list[Change]:
        counts: dict[Kind, int] = {}
        for a, b in pairwise(matches):
            if more := b.new - a.new - b.old + a.old:
                if self._is_spliced(a, b):
                    kind = Kind.INSERTION if more > 0 else Kind.CUT
                else:
                    kind = Kind.DECORATED if more > 0 else Kind.SIMPLIFIED
                counts[kind] = counts.get(kind, 0) + abs(more)
        return [Change(kind, count) for kind, count in counts.items()]

    def _resized(self, kind: Kind, count: int, a: Partners, b: Partners) -> Change:
        """The change of ``count`` intervals, with their sizes if the only one is from a to b."""
        old, new = self._leaps(a, b)
        before = _interval(old, self.model.step[b.old] - self.model.step[a.old])
        after = _interval(new, self.copy.step[b.new] - self.copy.step[a.new])
        if before.steps != after.steps:
            before, after = PitchInterval(before.steps), PitchInterval(after.steps)
        return Change(kind, count, a.old, (before, after) if count == 1 and old != new else None)

    def _is_tonal_answer(self) -> bool:
        """Whether notes move by a 5th or a 4th, so that tonic and dominant swap at the start."""
        if self.inverted or len(self.matches) < _SHORTEST_ANSWER or any(self.matches[0][:2]):
            return False
        shifts = [self._shift(each) for each in self.matches[:-1]]
        # By staff steps too, since an answer may be in the other mode.
        steps = [self.copy.step[new] - self.model.step[old] for old, new, _ in self.matches[:-1]]
        answering = sum(
            a % 12 in (5, 7) or b % 7 in (3, 4) for a, b in zip(shifts, steps, strict=True)
        )
        if answering < _FRAGMENT * len(self.copy.time[1:]) or max(shifts) - min(shifts) > 3:
            return False
        old, new = self.model.pitch, self.copy.pitch
        moves = [(old[each.old] % 12, new[each.new] % 12) for each in self.matches[:-1]]
        return any((b, a) in moves and (b - a) % 12 in (5, 7) for a, b in moves[:3])

    def _is_spliced(self, a: Partners, b: Partners) -> bool:
        """Whether a stretch of music is put in or cut out between two matches."""
        more = b.new - a.new - b.old + a.old
        return abs(more) >= _SHORTEST_INSERTION and more * self._delay(a, b) > 0

    def _is_same_contour(self) -> bool:
        leaps = [self._leaps(a, b) for a, b in pairwise(self.matches)]
        return len(leaps) > 1 and all(_sign(old) == _sign(new) for old, new in leaps)

    def _is_timed(self) -> bool:
        return self.model.time[-1] != self.model.time[0]

    def _on_level(self, level: int) -> list[Partners]:
        return [each for each in self.kept if each.level == level]

    def _shift(self, match: Partners) -> int:
        return self.copy.pitch[match.new] - self.model.pitch[match.old]

    def _leaps(self, a: Partners, b: Partners) -> tuple[int, int]:
        old, new = self.model.pitch, self.copy.pitch
        return old[b.old] - old[a.old], new[b.new] - new[a.new]

    def _delay(self, a: Partners, b: Partners) -> int:
        old, new = self.model.time, self.copy.time
        return new[b.new] - new[a.new] - old[b.old] + old[a.old]


def _kept(matches: list[Partners]) -> list[Partners]:
    """Leaves out a note alone on its level, and a few after which the melody is back on its own."""
    kept: list[Partners] = []
    for match in matches:
        if kept and match.level != kept[-1].level:
            recent = [each.level for each in kept[-MOST_CHANGED - 1 :]]
            while match.level in recent and kept[-1].level != match.level:
                kept.pop()
        kept.append(match)
    sizes = Counter(each.level for each in kept)
    return [each for each in kept if sizes[each.level] > 1] if len(sizes) > 1 else kept


def _edge(old: list[int], new: list[int]) -> tuple[int, int, int]:
    """How many notes are changed, left out and added, from their distances to the nearest match."""
    if not old or not new:
        return 0, len(old), len(new)
    surplus, old_reach, new_reach = len(old) - len(new), max(old), max(new)
    omitted = min(sum(time > new_reach for time in old), surplus) if surplus > 1 else 0
    added = min(sum(time > old_reach for time in new), -surplus) if surplus < -1 else 0
    return max(len(old) - omitted, len(new) - added), omitted, added


def _interval(semitones: int, steps: int) -> PitchInterval:
    """By its usual name; the spelling only tells a diminished 5th from an augmented 4th."""
    usual = int(USUAL_STEPS[semitones])
    is_fifth = semitones % 12 == 6 and abs(steps) > abs(usual)
    return PitchInterval(usual + _sign(semitones) * is_fifth, semitones)


def _commonest(values: list[int]) -> int:
    return (
        values[0]
        if values.count(values[0]) == len(values)
        else Counter(values).most_common(1)[0][0]
    )


def _gaps(times: list[int]) -> list[int]:
    return [b - a for a, b in pairwise(times)]


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
