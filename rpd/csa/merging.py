"""Merges the candidates, in order, into motifs.

The method keeps each motif's occurrences in a list that it sorts after every merge, and breaks ties
by that order. Here an occurrence carries its sort key instead, and the sorting is done once.
"""

from typing import NamedTuple

import numpy as np

from rpd.csa.candidates import CsaCandidates
from rpd.csa.contexts import Rules
from rpd.primitives import count_bits, lowest_bit
from scoreio.arrays import Ints, Rows, offsets_of
from scoreio.kernels.jit import inner, kernel
from scoreio.patterns import Patterns

NONE = -1
UNSORTED = 2**62

OCCURRENCE = np.dtype(
    [
        ("motif", np.int32),
        ("length", np.int32),
        ("first", np.int32),
        ("last", np.int32),
        ("place", np.int64),  # by first note, then longest first, as of the last sort
        ("tie", np.int32),  # the order within one place
        ("shared", np.int32),  # scratch: notes in common with the list being compared
    ]
)
LINK = np.dtype([("bits", np.int64), ("occurrence", np.int32), ("next", np.int32)])
TOTALS = np.dtype(
    [(name, np.int64) for name in ("turns", "motifs", "occurrences", "links", "free_link")]
)


class State(NamedTuple):
    """The motifs so far.

    An occurrence is a bit set of rows, with a link for each word that is not empty.
    ``head[word, motif]`` begins the chain of one motif's links for one word.
    """

    occurrences: np.ndarray
    links: np.ndarray
    head: Rows
    totals: np.ndarray
    touched: Rows
    changed: Rows


class MergedMotifs:
    """The motifs made of the candidates added so far."""

    def __init__(self, note_count: int, rules: Rules) -> None:
        self._rules = rules
        self._state = State(
            np.empty(0, OCCURRENCE),
            np.empty(0, LINK),
            np.empty((note_count // 64 + 1, 0), np.int32),
            np.array([(0, 0, 0, 0, NONE)], TOTALS),
            np.empty(0, np.int32),
            np.empty(note_count, np.int32),
        )

    def __len__(self) -> int:
        return int(self._state.totals["motifs"][0])

    @property
    def occurrence_count(self) -> int:
        return int(self._state.totals["occurrences"][0])

    def add(self, candidates: CsaCandidates) -> None:
        state = self._state
        occurrences = self.occurrence_count + len(candidates.occurrence_offsets)
        lacking = len(self) + len(candidates.pattern_offsets) - state.head.shape[1]
        if lacking > 0:
            spare = min(len(self), len(state.changed) - len(self))  # one motif a note, at most
            more = np.full((len(state.head), lacking + spare), NONE, np.int32)
            state = state._replace(head=np.hstack((state.head, more)))
        self._state = state._replace(
            occurrences=_extended(state.occurrences, occurrences),
            touched=_extended(state.touched, occurrences),
            links=_extended(state.links, state.totals["links"][0] + len(candidates.notes)),
        )
        _merge(self._state, self._rules, candidates)

    def patterns(self) -> Patterns:
        found = self._state.occurrences[: self.occurrence_count]
        order = np.lexsort((found["tie"], found["place"], found["motif"]))
        offsets = offsets_of(found["length"][order])
        notes = np.empty(offsets[-1], np.int32)
        _list_notes(self._state, offsets[order.argsort()], notes)
        return Patterns(notes, offsets, offsets_of(np.bincount(found["motif"])))


def _extended(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    longer = np.empty(size + len(array), array.dtype)
    longer.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return longer


@kernel
def _merge(state: State, rules: Rules, candidates: CsaCandidates) -> None:
    offsets, totals = candidates.occurrence_offsets, state.totals[0]
    for candidate in range(len(candidates.pattern_offsets) - 1):
        key, end = candidates.pattern_offsets[candidate], candidates.pattern_offsets[candidate + 1]
        totals.turns += 1
        rows = candidates.notes[offsets[key] : offsets[key + 1]]
        nearest, excess = _most_similar(state, rules, rows, 0, totals.motifs)
        is_new = excess < 0
        motif = totals.motifs if is_new else state.occurrences[nearest].motif
        totals.motifs += is_new

        changed = 0
        for number in range(key, end):
            rows = candidates.notes[offsets[number] : offsets[number + 1]]
            if not is_new:
                nearest, excess = _most_similar(state, rules, rows, motif, motif + 1)
            if is_new or excess <= 0:
                nearest = _new_occurrence(state, motif)
            elif len(rows) < state.occurrences[nearest].length or _is_whole(rules, rows, excess):
                continue
            else:
                _unlink(state, nearest)
            _link(state, nearest, rows)
            state.changed[changed] = nearest
            changed += 1
        for occurrence in state.changed[:changed]:
            _sort_in(state, occurrence)


@inner
def _is_whole(rules: Rules, rows: Rows, excess: int) -> bool:
    """Whether the similarity is 1, so that replacing the occurrence would change nothing."""
    return excess == len(rows) * (rules.denominator - rules.numerator)


@inner
def _next_word(rows: Rows, start: int) -> tuple[int, int, int]:
    """The word that holds ``rows[start]``, its bits, and where the next word's rows start."""
    word, bits = rows[start] >> 6, 0
    while start < len(rows) and rows[start] >> 6 == word:
        bits |= 1 << (rows[start] & 63)
        start += 1
    return word, bits, start


@inner
def _most_similar(
    state: State, rules: Rules, rows: Rows, first_motif: int, end_motif: int
) -> tuple[int, int]:
    """The first of the occurrences most like ``rows`` in a range of motifs.

    The second result has the sign of their similarity less the threshold.
    """
    touched = start = 0
    while start < len(rows):
        word, bits, start = _next_word(rows, start)
        for motif in range(first_motif, end_motif):
            link = state.head[word, motif]
            while link != NONE:
                shared = count_bits(bits & state.links[link].bits)
                if shared:
                    number = state.links[link].occurrence
                    state.touched[touched] = number
                    touched += state.occurrences[number].shared == 0
                    state.occurrences[number].shared += shared
                link = state.links[link].next

    best, best_shared, best_longer = NONE, 0, 1
    for number in state.touched[:touched]:
        held = state.occurrences[number]
        shared, longer = held.shared, max(held.length, len(rows))
        held.shared = 0
        lead = shared * best_longer - best_shared * longer
        if lead > 0 or (lead == 0 and _comes_before(state, number, best)):
            best, best_shared, best_longer = number, shared, longer
    return best, best_shared * rules.denominator - rules.numerator * best_longer


@inner
def _comes_before(state: State, one: int, other: int) -> bool:
    a, b = state.occurrences[one], state.occurrences[other]
    return (a.motif, a.place, a.tie) < (b.motif, b.place, b.tie)


@inner
def _new_occurrence(state: State, motif: int) -> int:
    number = state.totals[0].occurrences
    state.totals[0].occurrences += 1
    new = state.occurrences[number]
    new.motif, new.place, new.tie, new.shared = motif, UNSORTED + number, 0, 0
    return number


@inner
def _sort_in(state: State, number: int) -> None:
    """Give a changed occurrence the position that a stable sort would.

    Among its equals it is first if it was earlier in the list, and last if it was later. No two
    occurrences of one candidate share a first note, so it is the only newcomer to its place.
    """
    moved, turn = state.occurrences[number], state.totals[0].turns
    place = moved.first * 2**32 - moved.length
    if place != moved.place:
        moved.tie = -turn if moved.place < place else turn
        moved.place = place


@inner
def _link(state: State, number: int, rows: Rows) -> None:
    held, totals = state.occurrences[number], state.totals[0]
    held.first, held.last, held.length = rows[0], rows[-1], len(rows)
    start = 0
    while start < len(rows):
        word, bits, start = _next_word(rows, start)
        link = totals.free_link
        if link == NONE:
            link = totals.links
            totals.links += 1
        else:
            totals.free_link = state.links[link].next
        new = state.links[link]
        new.bits, new.occurrence, new.next = bits, number, state.head[word, held.motif]
        state.head[word, held.motif] = link


@inner
def _unlink(state: State, number: int) -> None:
    held, totals, links = state.occurrences[number], state.totals[0], state.links
    for word in range(held.first >> 6, (held.last >> 6) + 1):
        previous, link = NONE, state.head[word, held.motif]
        while link != NONE and links[link].occurrence != number:
            previous, link = link, links[link].next
        if link == NONE:
            continue
        if previous == NONE:
            state.head[word, held.motif] = links[link].next
        else:
            links[previous].next = links[link].next
        links[link].next, totals.free_link = totals.free_link, link


@kernel
def _list_notes(state: State, next_free: Ints, notes: Rows) -> None:
    for word in range(len(state.head)):
        for motif in range(state.totals[0].motifs):
            link = state.head[word, motif]
            while link != NONE:
                number, bits = state.links[link].occurrence, state.links[link].bits
                while bits:
                    notes[next_free[number]] = word * 64 + lowest_bit(bits)
                    next_free[number] += 1
                    bits &= bits - 1
                link = state.links[link].next
