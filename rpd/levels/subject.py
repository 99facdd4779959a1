"""The subject of a fugue, an invention or the like.

A subject opens the piece in one or two parts, is answered in another voice, and goes on entering
to the end. Music that fails any of these has none. In a lone line, such as one part of a fugue, the
answer cannot be heard, and entries on several degrees stand in for it.
"""

import numpy as np

from rpd.levels.entries import entries_of, kept_notes
from rpd.melody.found import Found
from rpd.search.alignment import Limits, align
from rpd.search.paths import Paths, without_overlaps
from rpd.search.query import Query
from rpd.search.texture import Texture
from scoreio.arrays import Ints
from scoreio.score import Score

_LEAST_NOTES, _HEAD_NOTES, _MOST_NOTES = 4, 6, 96
_LATEST_ANSWER_BARS, _LEAST_ENTRIES = 12, 5

# Fewer notes than this turn up anywhere by chance, so more is asked of them.
_SHORT_NOTES = 7

# Mean numbers of pitch classes that sound together.
_ALONE, _IN_TWO_PARTS = 1.2, 2.1

# Shares of the piece: that the entries fill, and that may pass without one.
_LEAST_COVER, _LONGEST_ABSENCE = 0.2, 0.4

# A voice does not answer itself: a lone line that restates its opening within so many of the
# opening's lengths is a tune with a sequence.
_LEAST_WAIT = 2.5

_CONFIDENCE = 0.9


def find_subject(texture: Texture) -> Found | None:
    """The subject's entries in order of time, or None if the music has no subject."""
    score = texture.score
    if len(score) < 2 * _LEAST_ENTRIES * _LEAST_NOTES or _parts(score, 0, 6) > _IN_TWO_PARTS:
        return None
    if is_lone_line(score):
        return _lone_subject(texture)
    best, to_beat = None, _LEAST_COVER
    for line in _opening_lines(texture):
        if (answer := _answer(texture, line)) is None:
            continue
        subject = line[: _extent(texture, line, answer)]
        if _is_announced(score, subject, answer):
            entries = entries_of(texture, subject)
            if (cover := _cover(texture, subject, entries, is_lone=False)) > to_beat:
                prototype = next(at for at, rows in enumerate(entries) if rows[0] >= subject[0])
                # A line that sets out later must do clearly better.
                best, to_beat = Found(entries, prototype, _CONFIDENCE), 1.3 * cover
    return best


def is_lone_line(score: Score) -> bool:
    """Whether its notes hardly ever overlap."""
    ends = score.onset + 0.75 * score.duration
    return bool(np.mean(ends[:-1] > score.onset[1:]) < 0.05)


def _lone_subject(texture: Texture) -> Found | None:
    line = texture.skyline.row[: _MOST_NOTES // 2]
    subject = line[: _extent(texture, line, None)]
    if len(subject) < _SHORT_NOTES or len(set(texture.score.pitch[subject] % 12)) < 5:
        return None
    entries = entries_of(texture, subject, 0)
    if _cover(texture, subject, entries, is_lone=True) <= _LEAST_COVER / 2:
        return None
    length, wait = texture.score.onset[[subject[-1], entries[1][0]]] - texture.score.onset[0]
    return Found(entries, 0, _CONFIDENCE) if wait > _LEAST_WAIT * length else None


def _parts(score: Score, first: int, last: int) -> float:
    """The mean number of pitch classes that sound at the onsets from one row to another."""
    near = slice(max(first - 64, 0), last + 32)
    onset, times = score.onset[near], np.unique(score.onset[first : last + 1])[:, None]
    sounds = (onset <= times) & (times < onset + 0.75 * score.duration[near])
    return float((sounds @ (score.pitch[near, None] % 12 == np.arange(12))).sum(axis=1).mean())


def _opening_lines(texture: Texture) -> list[Ints]:
    """The rows of three voices that set out within a bar, the earliest and highest first."""
    voices, score = texture.voices, texture.score
    firsts = np.flatnonzero(np.roll(voices.is_last, 1))
    firsts = firsts[voices.onset[firsts] < score.onset[0] + voices.bar_length[firsts]]
    lines: dict[bytes, Ints] = {}
    for first in firsts[np.lexsort((-voices.pitch[firsts], voices.onset[firsts]))]:
        places = slice(first, first + _MOST_NOTES)
        rows = voices.row[places][voices.line[places] == voices.line[first]]
        if len(rows) > len(head := rows[:_HEAD_NOTES]):
            lines.setdefault((score.onset[head] * 12 + score.pitch[head] % 12).tobytes(), rows)
    return list(lines.values())[:3]


def _answer(texture: Texture, line: Ints) -> int | None:
    """The row on which another voice first takes the line up, if the texture is thin till then."""
    score, time = texture.score, texture.graph.time
    limits = Limits(1.4, 0, 0, _HEAD_NOTES, 0)
    paths = align(texture, Query(score, line[:_HEAD_NOTES]), limits, inverted=False)
    first, last = paths.row[paths.first], paths.row[paths.last]
    latest = time[line[0]] + _LATEST_ANSWER_BARS * texture.metre[1][0]
    near = np.flatnonzero((time[first] > time[line[2]]) & (time[first] <= latest))
    for path in near[np.lexsort((paths.cost[near], time[first[near]]))]:
        if (before := _parts(score, line[0], first[path] - 1)) > _IN_TWO_PARTS:
            break
        # Where voices are only estimated, an answer that enters on a rest continues the line.
        may_be_other = before < _ALONE and "staves" in score.estimated
        is_other = may_be_other or np.isin(paths.rows_of(path), line).mean() < 0.5
        if is_other and _parts(score, first[path], last[path]) > _ALONE:
            return int(first[path])
    return None


def _extent(texture: Texture, line: Ints, answer: int | None) -> int:
    """The subject's number of notes: it ends on a beat near the answer, where its entries part.

    An answer that is not heard is taken to come after two bars.
    """
    time = texture.graph.time[line] - texture.graph.time[line[0]]
    start = texture.graph.time[line[0]]
    delay = 2 * texture.metre[1][0] if answer is None else texture.graph.time[answer] - start
    line = line[: max(np.searchsorted(time, 1.6 * delay, "right"), 2 * _HEAD_NOTES)]
    query, notes = Query(texture.score, line), np.arange(1, len(line) + 1)
    least = max(int(np.searchsorted(time, delay)) // 2, _LEAST_NOTES + 1)
    limits = Limits(1.0, 0.1, 0, least, 0.3)
    paths = Paths.join([align(texture, query, limits, inverted=way) for way in (False, True)])
    paths = paths.take(np.flatnonzero(kept_notes(texture, query, paths)[:, 1:least].mean(1) >= 0.7))
    kept = kept_notes(texture, query, paths)[without_overlaps(texture, paths, paths.cost)]
    # An entry reaches a note if it keeps most of the way there, and the step to it or before it.
    follows = np.cumsum(~kept, axis=1) <= 0.85 + 0.15 * notes
    returns = (follows * (kept + 1.0 * np.roll(kept, 1, axis=1))).sum(axis=0) / 2 - 1
    # In a stretto exposition the subject runs on well past the answer's entry.
    excess = np.log((query.time + 1e-3) / delay)
    nearness = np.where(excess > 0, np.exp(-1.5 * excess).clip(0.6), np.exp(excess))
    length = texture.graph.length[line]
    closure = texture.accent[line] + np.log2(length / np.roll(length, 1)).clip(0, 2)
    fit = returns.clip(0) ** 0.7 * nearness * (1 + 0.12 * closure)
    fit *= np.sqrt(np.minimum(notes / _SHORT_NOTES, 1))
    return _LEAST_NOTES + int(fit[_LEAST_NOTES - 1 :].argmax())


def _is_announced(score: Score, subject: Ints, answer: int) -> bool:
    """Whether it has a shape, and leads to an answer at the octave, fourth or fifth."""
    is_short = len(subject) < _SHORT_NOTES
    length, delay = score.onset[[subject[-1], answer]] - score.onset[subject[0]]
    return bool(
        len(set(score.pitch[subject] % 12)) >= 4 - is_short
        and (score.pitch[answer] - score.pitch[subject[0]]) % 12 in (0, 5, 7)
        and delay <= 2.5 * length
        and not (is_short and _parts(score, subject[0], answer - 1) > _ALONE)
    )


def _cover(texture: Texture, subject: Ints, entries: list[Ints], *, is_lone: bool) -> float:
    """The share of the time that entries fill; 0 unless they pass through voices and keys."""
    graph, weight = texture.graph, 1.0

    def shape(rows: Ints) -> list[int]:
        return [*np.diff(texture.score.onset[rows[1:]]), *np.abs(np.diff(graph.step[rows]))]

    if len(subject) < _SHORT_NOTES:
        entries, weight = [rows for rows in entries if shape(rows) == shape(subject)], 0.67
    if len(entries) < _LEAST_ENTRIES:
        return 0
    start, stop = (graph.time[[rows[end] for rows in entries]] for end in (0, -1))
    piece = graph.time[-1]
    absences = (np.append(start, piece) - np.append(0, np.maximum.accumulate(stop))).clip(0) / piece
    on_top = np.mean([texture.is_top[rows].mean() > 0.5 for rows in entries])
    degrees = {graph.step[rows[len(rows) // 2]] % 7 for rows in entries}
    travels = len(degrees) > 2 if is_lone else len(degrees) > 1 and 0.15 < on_top < 0.85
    is_fugal = absences.max() <= _LONGEST_ABSENCE and travels
    return float(weight * (1 - absences.sum()) * is_fugal)
