"""Merges the candidates, in order, into motifs.

The method keeps each motif's occurrences in a list that it sorts after every merge, and breaks ties
by that order. Here an occurrence carries its sort key instead, and the sorting is done once.
"""

from typing import NamedTuple

import numpy as np

from rpd.csa.candidates import Candidates
from rpd.csa.contexts import Rules
from rpd.jit import inner, kernel
from scoreio.arrays import Rows, offsets_of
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
LINK = np.dtype([("note", np.int32), ("occurrence", np.int32), ("next", np.int32)])
TOTALS = np.dtype([(name, np.int64) for name in ("turns", "occurrences", "links", "free_link")])


class State(NamedTuple):
    """The motifs so far. Each note heads a chain of links to the occurrences that hold it."""

    occurrences: np.ndarray
    links: np.ndarray
    head: Rows
    totals: np.ndarray
    touched: Rows
    changed: Rows


class Motifs:
    """The motifs made of the candidates added so far."""

    def __init__(self, note_count: int, rules: Rules) -> None:
        self._rules = rules
        self._state = State(
            np.empty(0, OCCURRENCE),
            np.empty(0, LINK),
            np.full(note_count, NONE, np.int32),
            np.array([(0, 0, 0, NONE)], TOTALS),
            np.empty(0, np.int32),
            np.empty(note_count, np.int32),
        )

    @property
    def note_count(self) -> int:
        return int(self._state.totals["links"][0])

    def add(self, candidates: Candidates) -> None:
        state = self._state
        occurrences = state.totals["occurrences"][0] + len(candidates.occurrence_offsets)
        self._state = state._replace(
            occurrences=_extended(state.occurrences, occurrences),
            touched=_extended(state.touched, occurrences),
            links=_extended(state.links, self.note_count + len(candidates.notes)),
        )
        _merge(self._state, self._rules, candidates)

    def patterns(self) -> Patterns:
        found = self._state.occurrences[: self._state.totals["occurrences"][0]]
        order = np.lexsort((found["tie"], found["place"], found["motif"]))
        links = self._state.links[: self.note_count]
        links = links[links["occurrence"] != NONE]
        ranked_notes = np.sort(order.argsort()[links["occurrence"]] << 32 | links["note"])
        return Patterns(
            ranked_notes.astype(np.int32),
            offsets_of(found["length"][order]),
            offsets_of(np.unique(found["motif"], return_counts=True)[1]),
        )


def _extended(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    longer = np.empty(size + len(array), array.dtype)
    longer.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return longer


@kernel
def _merge(state: State, rules: Rules, candidates: Candidates) -> None:
    offsets, totals = candidates.occurrence_offsets, state.totals[0]
    for candidate in range(len(candidates.pattern_offsets) - 1):
        key, end = candidates.pattern_offsets[candidate], candidates.pattern_offsets[candidate + 1]
        totals.turns += 1
        rows = candidates.notes[offsets[key] : offsets[key + 1]]
        nearest, excess = _most_similar(state, rules, rows, NONE)
        is_new = nearest == NONE or excess < 0
        motif = totals.turns if is_new else state.occurrences[nearest].motif

        changed = 0
        for number in range(key, end):
            rows = candidates.notes[offsets[number] : offsets[number + 1]]
            if not is_new:
                nearest, excess = _most_similar(state, rules, rows, motif)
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
def _most_similar(state: State, rules: Rules, rows: Rows, motif: int) -> tuple[int, int]:
    """The first of the occurrences most like ``rows``, in one motif or, for `NONE`, in any.

    The second result has the sign of their similarity less the threshold.
    """
    touched = 0
    for row in rows:
        link = state.head[row]
        while link != NONE:
            number = state.links[link].occurrence
            held = state.occurrences[number]
            wanted = (motif == NONE) | (motif == held.motif)
            state.touched[touched] = number
            touched += wanted & (held.shared == 0)
            held.shared += wanted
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
    for row in rows:
        link = totals.free_link
        if link == NONE:
            link = totals.links
            totals.links += 1
        else:
            totals.free_link = state.links[link].next
        new = state.links[link]
        new.note, new.occurrence, new.next = row, number, state.head[row]
        state.head[row] = link


@inner
def _unlink(state: State, number: int) -> None:
    held, totals, links = state.occurrences[number], state.totals[0], state.links
    for row in range(held.first, held.last + 1):
        previous, link = NONE, state.head[row]
        while link != NONE and links[link].occurrence != number:
            previous, link = link, links[link].next
        if link == NONE:
            continue
        if previous == NONE:
            state.head[row] = links[link].next
        else:
            links[previous].next = links[link].next
        links[link].occurrence, links[link].next = NONE, totals.free_link
        totals.free_link = link
