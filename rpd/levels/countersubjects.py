"""The lines that keep a subject company."""

from collections.abc import Sequence

import numpy as np

from rpd.levels.entries import entries_of
from rpd.levels.subject import is_lone_line
from rpd.melody.found import Found
from rpd.search.texture import Texture
from scoreio.arrays import Ints, Mask, ranges
from scoreio.lines import classes_of, row_hashes

# It goes with two entries at least, or with three if there are more than this.
_MANY_ENTRIES = 8
_MOST_FOUND, _LEAST_PITCHES, _LEAST_NOTES = 2, 4, 5

# In a lone line it has so many intervals, and comes after so many different entries.
_LONE_INTERVALS, _LONE_STATEMENTS = range(7, 48), 4


def countersubjects(texture: Texture, subject: Found) -> list[Found]:
    """The most faithful first."""
    found, taken = [subject], np.zeros(len(texture.score), bool)
    find, most = (_sequel, 1) if is_lone_line(texture.score) else (_companion, _MOST_FOUND)
    for _ in range(most):
        taken[np.concatenate(found[-1].occurrences)] = True
        if (melody := find(texture, subject.occurrences, taken)) is None:
            break
        entries = [rows for rows in entries_of(texture, melody, 0) if taken[rows].mean() < 0.5]
        if len(entries) < 2 + (len(subject.occurrences) > _MANY_ENTRIES):
            break
        prototype = np.argmin([abs(len(rows) - len(melody)) for rows in entries])
        found.append(Found(entries, int(prototype), 0.9 * found[-1].confidence))
    return found[1:]


def _sequel(texture: Texture, entries: Sequence[Ints], taken: Mask) -> Ints | None:
    """A lone line cannot sound both at once: the passage that returns most between the entries."""
    lines, best, rows = texture.skyline, 0, None
    place, taken_before = np.arange(len(lines)), np.cumsum(np.append(0, taken[lines.row]))
    entry = np.searchsorted([each[0] for each in entries], lines.row)
    for size in _LONE_INTERVALS:
        is_free = taken_before.take(place + size + 1, mode="clip") == taken_before[place]
        kind = classes_of(lines.keys("figure", place, place + size))
        count = _entries_with(kind, entry, is_free) * is_free
        if count.max() < _LONE_STATEMENTS:
            break
        if (saved := (count.max() - 1) * size) >= best:
            best, rows = saved, lines.row[count.argmax() :][: size + 1]
    return rows


def _entries_with(kind: Ints, entry: Ints, is_free: Mask) -> Ints:
    """For each place, the number of entries that have a free place of its kind."""
    span = entry.max(initial=0) + 1
    return np.bincount(np.unique((kind * span + entry)[is_free]) // span, minlength=len(kind))[kind]


def _companion(texture: Texture, entries: Sequence[Ints], taken: Mask) -> Ints | None:
    """The rows of the line that most often sounds against the ``entries``, at the same point."""
    lines, onset = texture.voices, texture.score.onset
    start, stop = (onset[[rows[end] for rows in entries]] for end in (0, -1))
    leeway = (stop - start) // 4
    by_time = np.argsort(lines.onset, kind="stable")
    low, high = np.searchsorted(lines.onset[by_time], [start - leeway, stop + leeway + 1])
    entry, place = np.repeat(np.arange(len(entries)), high - low), by_time[ranges(low, high)]
    order = np.lexsort((place, entry))
    entry, place = entry[order], place[order]

    # A link leads from a place to the next. Other entries share it if they have a neighbour too.
    is_free = ~(
        taken[lines.row[place]] | taken[np.roll(lines.row, -1)[place]] | lines.is_last[place]
    )
    shared = np.zeros(len(place))
    for back in (0, 1):
        keys = lines.keys("figure", place - back, place - back + 2)
        kind = classes_of(row_hashes(keys, lines.onset[place] - start[entry]))
        shared = np.maximum(shared, _entries_with(kind, entry, is_free) - 1)

    is_joined = ((np.diff(place, prepend=-2) == 1) & (np.diff(entry, prepend=-1) == 0)).tolist()
    least = 1 + (len(entries) > _MANY_ENTRIES)
    runs = [
        _best_run(
            (np.select([~is_free, shared < count], [-np.inf, -2], 1) * count).tolist(), is_joined
        )
        for count in np.unique(np.geomspace(least, max(shared.max(initial=0), least), 6).round())
    ]
    _, first, last = max(
        (run for run in runs if run[2] - run[1] + 2 >= _LEAST_NOTES), default=(0, 0, 0)
    )
    rows = lines.row[place[first] : place[last] + 2]
    return rows if len(np.unique(texture.score.pitch[rows])) >= _LEAST_PITCHES else None


def _best_run(gains: list[float], is_joined: list[bool]) -> tuple[float, int, int]:
    """The greatest sum of a joined run, and its first and last index."""
    best, total, first = (0.0, 0, 0), 0.0, 0
    for index, (gain, joins) in enumerate(zip(gains, is_joined, strict=True)):
        if total <= 0 or not joins:
            total, first = 0.0, index
        total += gain
        if total > best[0]:
            best = total, first, index
    return best
