"""One candidate motif for each start: the largest group of its matches with later starts."""

from typing import NamedTuple

import numpy as np

from rpd.csa.contexts import Notes, Rules, match
from rpd.csa.partners import Reach, StartIndex, find_partners, new_paths
from rpd.primitives import copy_into, counting_order, lowest_bit, with_room
from scoreio.arrays import Ints, Rows
from scoreio.kernels.jit import inner, kernel, view


class Allowance(NamedTuple):
    """The steps that one job may take, and the notes that one start may match."""

    steps: int
    matched_notes: int


class CsaCandidates(NamedTuple):
    """Laid out like a `Patterns`, with each candidate's key as its first occurrence.

    ``steps`` measures the work done. It is -1 if the job went past its `Allowance`.
    """

    notes: Rows
    occurrence_offsets: Ints
    pattern_offsets: Ints
    steps: int


class Pairs(NamedTuple):
    """Scratch for one start. Pair k has list 2k on the start's side and 2k + 1 on its partner's."""

    rows: Rows
    offsets: Ints
    size: Ints  # of the list on the start's side
    order: Ints
    counts: Ints
    group: Ints


class Groups(NamedTuple):
    """Scratch for one start's groups of pairs."""

    key: Ints  # the pair that founded the group
    members: Ints
    last_joined: Ints  # a group moves to the end of the list whenever it is joined


def find_candidates(
    notes: Notes, rules: Rules, index: StartIndex, allowance: Allowance, starts: Ints
) -> CsaCandidates:
    count = len(notes.row) + 1
    longest = int((notes.context_end - np.arange(len(notes.row))).max())
    rows = np.empty(min(2 * longest * count, allowance.matched_notes), np.int32)
    pairs = Pairs(rows, np.empty(2 * count, np.int64), *np.empty((4, count), np.int64))
    groups = Groups(*np.empty((3, count), np.int64))
    paths = new_paths(index)
    return CsaCandidates(*_find(notes, rules, index, starts, allowance.steps, paths, pairs, groups))


@kernel
def _find(
    notes: Notes,
    rules: Rules,
    index: StartIndex,
    starts: Ints,
    most_steps: int,
    paths: Reach,
    pairs: Pairs,
    groups: Groups,
) -> tuple[Rows, Ints, Ints, int]:
    rows, offsets = np.empty(1, np.int32), np.empty(1, np.int64)
    pattern_offsets = np.empty(len(starts) + 1, np.int64)
    offsets[0] = pattern_offsets[0] = 0
    candidates = occurrences = steps = 0
    for start in starts:
        find_partners(notes, rules, index, start, paths)
        count, taken = _match_partners(
            notes, rules, start, paths.partners, most_steps - steps, pairs
        )
        if taken < 0:
            steps = taken
            break
        steps += taken
        if not count:
            continue
        largest = _group_pairs(rules, pairs, count, groups)
        rows = with_room(rows, offsets[occurrences] + pairs.offsets[2 * count])
        offsets = with_room(offsets, occurrences + count + 2)
        key = _rows_of(pairs, 2 * groups.key[largest])
        offsets[occurrences + 1] = copy_into(rows, offsets[occurrences], key)
        occurrences += 1
        for pair in range(count):
            if pairs.group[pair] == largest:
                found = _rows_of(pairs, 2 * pair + 1)
                offsets[occurrences + 1] = copy_into(rows, offsets[occurrences], found)
                occurrences += 1
        candidates += 1
        pattern_offsets[candidates] = occurrences
    return (
        rows[: offsets[occurrences]],
        offsets[: occurrences + 1],
        pattern_offsets[: candidates + 1],
        steps,
    )


@view
def _rows_of(pairs: Pairs, number: int) -> Rows:
    return pairs.rows[pairs.offsets[number] : pairs.offsets[number + 1]]


@inner
def _match_partners(
    notes: Notes, rules: Rules, start: int, partners: Ints, most_steps: int, pairs: Pairs
) -> tuple[int, int]:
    """Keep the pairs that match both ways. Returns their number, and the steps taken or -1."""
    count = steps = used = pairs.offsets[0] = 0
    for word in range(len(partners)):
        bits = partners[word]
        while bits:
            partner = notes.at_row[word * 64 + lowest_bit(bits)]
            bits &= bits - 1
            is_full = used + 2 * (notes.context_end[start] - start) > len(pairs.rows)
            if is_full or steps > most_steps:
                return count, -1
            size, taken = match(notes, rules, start, partner, pairs.rows[used:])
            steps += taken
            if not size:
                continue
            other_size, taken = match(notes, rules, partner, start, pairs.rows[used + size :])
            steps += taken
            if other_size:
                pairs.size[count] = size
                pairs.offsets[2 * count + 1] = used + size
                pairs.offsets[2 * count + 2] = used = used + size + other_size
                count += 1
    return count, steps


@inner
def _group_pairs(rules: Rules, pairs: Pairs, count: int, groups: Groups) -> int:
    """Put each pair in a group, shortest first, and return the first of the largest groups."""
    counting_order(pairs.size[:count], pairs.order, pairs.counts)
    group_count = 0
    for turn in range(count):
        pair = pairs.order[turn]
        rows = _rows_of(pairs, 2 * pair)
        best, most_shared = 0, -1
        # No key is longer than this list, so the most similar one shares the most notes.
        for group in range(group_count):
            shared = _count_shared(rows, _rows_of(pairs, 2 * groups.key[group]))
            if (shared, -groups.last_joined[group]) > (most_shared, -groups.last_joined[best]):
                best, most_shared = group, shared
        if most_shared * rules.denominator < rules.numerator * len(rows):
            best = group_count
            groups.key[best], groups.members[best] = pair, 0
            group_count += 1
        pairs.group[pair], groups.last_joined[best] = best, turn
        groups.members[best] += 1

    largest = 0
    for group in range(1, group_count):
        lead = groups.members[group] - groups.members[largest]
        if lead > 0 or (lead == 0 and groups.last_joined[group] < groups.last_joined[largest]):
            largest = group
    return largest


@inner
def _count_shared(a: Rows, b: Rows) -> int:
    shared = i = j = 0
    while i < len(a) and j < len(b):
        x, y = a[i], b[j]
        shared += x == y
        i += x <= y
        j += y <= x
    return shared
