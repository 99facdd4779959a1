"""Rules out most pairs of starts, 64 at a time, before any is matched.

A match begins with three steps, each to a later note, with no long gap and no note between. Few
paths from a start are like that. An index gives, for each (lag, interval), the set of starts that
have a note there, so a few operations on bit sets find the starts that can follow one of them.
"""

from typing import NamedTuple

import numpy as np

from rpd.csa.contexts import Notes, Rules, fitting_intervals, is_start, lies_between
from rpd.primitives import EMPTY, add_member, hash_table, slot_of
from scoreio.arrays import Ints, Mask
from scoreio.kernels.jit import inner, kernel

STEPS = 3
MAX_REACH = 1024
MAX_INDEX_WORDS = 2**25
MAX_ENTRIES = 2**15


class StartIndex(NamedTuple):
    """Bit sets of rows: ``holders[entry[slot]]`` are the starts with a note at ``keys[slot]``.

    ``reach`` is the most notes that lie within `STEPS` steps of a start. It is 0 where the index
    does not apply (with an onset tolerance) or does not fit in memory; every pair is then matched.
    """

    starts: Ints
    keys: Ints
    entry: Ints
    holders: Ints
    reach: int


class Reach(NamedTuple):
    """Scratch bit sets for the notes within reach of one start, which is number 0."""

    fits: Ints  # the starts that have a note like this one
    arrived: Ints  # by steps taken: the starts whose match may have come to this note
    visited: Mask  # by steps taken: whether ``arrived`` has been written
    waiting: Ints
    partners: Ints


def index_starts(notes: Notes, rules: Rules) -> StartIndex:
    words = len(notes.row) // 64 + 1
    capacity = min(MAX_ENTRIES, MAX_INDEX_WORDS // words, 32 * len(notes.row))
    keys = hash_table(capacity)
    holders = np.zeros((capacity, words), np.int64)
    index = StartIndex(np.zeros(words, np.int64), keys, np.empty_like(keys), holders, 0)
    return index._replace(reach=_fill_index(notes, rules, index))


def new_paths(index: StartIndex) -> Reach:
    words = len(index.starts)
    return Reach(
        np.empty((index.reach, words), np.int64),
        np.empty((STEPS + 1, index.reach, words), np.int64),
        np.empty((STEPS + 1, index.reach), bool),
        np.empty(words, np.int64),
        np.empty(words, np.int64),
    )


@kernel
def _fill_index(notes: Notes, rules: Rules, index: StartIndex) -> int:
    usable, entries, reach = rules.onset_tolerance == 0, 0, 1
    for start in range(len(notes.row)):
        if not is_start(notes, rules, start):
            continue
        add_member(index.starts, notes.row[start])
        for note in range(start + 1, notes.context_end[start]):
            lag = notes.onset[note] - notes.onset[start]
            if not usable or lag > STEPS * rules.max_gap:
                break
            key = lag * 512 + notes.pitch[note] - notes.pitch[start]
            slot = slot_of(index.keys, key)
            if index.keys[slot] == EMPTY:
                index.keys[slot], index.entry[slot] = key, entries
                entries += 1
            add_member(index.holders[index.entry[slot]], notes.row[start])
            reach = max(reach, note - start + 1)
            usable = entries < len(index.holders) and reach <= MAX_REACH
    return reach if usable else 0


@inner
def find_partners(notes: Notes, rules: Rules, index: StartIndex, start: int, paths: Reach) -> None:
    """Put in ``paths.partners`` every later start that ``start`` matches, and some others."""
    first_row = notes.first_partner[start]
    skip = first_row >> 6
    partners = paths.partners[skip:]
    paths.partners[:] = 0
    _include(partners, index.starts[skip:], index.starts[skip:])
    partners[0] &= -1 << (first_row & 63)
    if not index.reach:
        return

    paths.visited[:] = False
    _arrive(paths, 0, 0, skip, partners, partners)
    partners[:] = 0
    steps, known = min(STEPS, rules.min_notes - 1), 1
    for step in range(steps):
        for note in range(known):
            if paths.visited[step, note]:
                known = _step_from(notes, rules, index, start, paths, step, note, known)
    for note in range(known):
        if paths.visited[steps, note]:
            _include(partners, paths.arrived[steps, note][skip:], index.starts[skip:])


@inner
def _step_from(
    notes: Notes,
    rules: Rules,
    index: StartIndex,
    start: int,
    paths: Reach,
    step: int,
    note: int,
    known: int,
) -> int:
    """Pass on the starts that came to ``note``. Returns how many notes have their ``fits`` set."""
    skip = notes.first_partner[start] >> 6
    onset = notes.onset[start : notes.context_end[start]]
    waiting, arrived = paths.waiting[skip:], paths.arrived[step, note][skip:]
    waiting[:] = 0
    _include(waiting, arrived, arrived)
    passed = note + 1
    for later in range(note + 1, len(onset)):
        if onset[later] - onset[note] > rules.max_gap:
            break
        if later == known:
            _look_up(notes, rules, index, start, start + later, paths.fits[later])
            known += 1
        if onset[later] == onset[note] or lies_between(notes, start + note, start + later):
            continue
        # A match takes the first onset that fits, so it cannot come here past an earlier one.
        while onset[passed] < onset[later]:
            if step == 0 or onset[passed] > onset[note]:
                _exclude(waiting, paths.fits[passed][skip:])
            passed += 1
        _arrive(paths, step + 1, later, skip, waiting, paths.fits[later][skip:])
    return known


@inner
def _look_up(
    notes: Notes, rules: Rules, index: StartIndex, start: int, note: int, fits: Ints
) -> None:
    skip = notes.first_partner[start] >> 6
    fits[skip:] = 0
    low, high = fitting_intervals(rules, notes.pitch[note] - notes.pitch[start])
    for interval in range(low, high + 1):
        slot = slot_of(index.keys, (notes.onset[note] - notes.onset[start]) * 512 + interval)
        if index.keys[slot] != EMPTY:
            holders = index.holders[index.entry[slot]][skip:]
            _include(fits[skip:], holders, holders)


@inner
def _arrive(paths: Reach, step: int, note: int, skip: int, a: Ints, b: Ints) -> None:
    arrived = paths.arrived[step, note][skip:]
    if not paths.visited[step, note]:
        paths.visited[step, note] = True
        arrived[:] = 0
    _include(arrived, a, b)


@inner
def _include(target: Ints, a: Ints, b: Ints) -> None:
    """Add the members common to ``a`` and ``b``."""
    for word in range(len(target)):
        target[word] |= a[word] & b[word]


@inner
def _exclude(target: Ints, members: Ints) -> None:
    for word in range(len(target)):
        target[word] &= ~members[word]
