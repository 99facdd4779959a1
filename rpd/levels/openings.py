"""Where a theme might begin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpd.levels.repeats import Repeat
from rpd.levels.sections import Section
from rpd.search.texture import Texture
from scoreio.arrays import Ints
from scoreio.lines import Lines, classes_of

MOST_OPENINGS = 40

_LONGEST_NOTES, _LONGEST_BARS, _LONGEST_REST_BARS = 64, 10, 1
_HEAD_INTERVALS = 5

_START_OF_PIECE, _START_OF_SECTION = 2.0, 1.4
_NOT_ON_TOP = 0.4
_WRITTEN_OUT, _IN_A_REPEAT = 0.1, 0.6


class Opening(NamedTuple):
    """The ``places`` of a line from a possible first note on, and how clearly it is a beginning."""

    lines: Lines
    places: Ints
    strength: float

    @property
    def rows(self) -> Ints:
        return self.lines.row[self.places]

    @property
    def starts_piece(self) -> bool:
        return self.strength == _START_OF_PIECE


def freshness(texture: Texture, repeats: Sequence[Repeat]) -> np.ndarray:
    """For each row, how much a statement there counts: little where a passage is played again."""
    fresh = np.ones(len(texture.score))
    for repeat in repeats:
        if repeat.likeness > 0.85:
            ticks = repeat.start + repeat.lag, repeat.stop + repeat.lag
            again = fresh[slice(*np.searchsorted(texture.score.onset, ticks))]
            np.minimum(again, _WRITTEN_OUT if repeat.is_written_out else _IN_A_REPEAT, out=again)
    return fresh


def find_openings(
    texture: Texture, sections: Sequence[Section], fresh: np.ndarray
) -> list[Opening]:
    """The likeliest beginnings: after a break, on top, and of a figure that returns."""
    section_starts = np.concatenate([[], *(section.starts for section in sections)])
    ranked = []
    for lines in (texture.staff_tops, texture.voices):
        here = np.arange(len(lines))
        head = lines.keys("figure", here, here + _HEAD_INTERVALS)
        gesture = classes_of(lines.keys("gesture", here + 1, here + _HEAD_INTERVALS))
        returns = np.bincount(gesture, fresh[lines.row])[gesture]
        strength = _strength(lines, section_starts)
        on_top = np.bincount(classes_of(head), texture.is_top[lines.row])[classes_of(head)] > 0
        variety = _variety(lines)
        promise = strength * np.log1p(returns.clip(max=6)) * np.where(on_top, 1, _NOT_ON_TOP)
        promise *= variety * (fresh[lines.row] > _WRITTEN_OUT)
        best = np.argsort(-promise, kind="stable")[: 10 * MOST_OPENINGS]
        ranked += [(promise[at], head[at], lines, at, strength[at]) for at in best if promise[at]]
    ranked.sort(key=lambda entry: -entry[0])

    openings: dict[bytes, Opening] = {}
    heads: dict[int, int] = {}
    for _, head, lines, place, strength in ranked:
        places = _line_from(lines, place)
        key = lines.row[places[:12]].tobytes()
        # A second start with the same head may go on differently, or be more cleanly separated.
        if len(places) > 3 and key not in openings and heads.get(head, 0) < 2:
            openings[key] = Opening(lines, places, float(strength))
            heads[head] = heads.get(head, 0) + 1
        if len(openings) == MOST_OPENINGS:
            break
    return list(openings.values())


def _strength(lines: Lines, section_starts: np.ndarray) -> np.ndarray:
    """1 after a clear rest, less after a long note, more where the piece or a section starts."""
    is_first = np.roll(lines.is_last, 1)
    gap, rest = np.roll(lines.gap, 1), np.roll(lines.gap - lines.duration, 1)
    pace = np.minimum(lines.gap, np.roll(lines.gap, 2))
    after_long_note = 0.2 + 0.2 * np.log2(gap / pace).clip(0, 2)
    after_rest = (rest > 0) * (0.5 + 2 * rest / lines.bar_length).clip(max=1)
    strength = np.where(is_first, 1, np.maximum(after_long_note, after_rest))
    is_entry = is_first & (lines.onset < lines.score.onset[0] + 2 * lines.bar_length)
    is_entry |= np.arange(len(lines)) == 0
    at_section = np.isin(lines.onset, section_starts)
    return np.where(is_entry, _START_OF_PIECE, np.where(at_section, _START_OF_SECTION, strength))


def _variety(lines: Lines) -> np.ndarray:
    """The share of the next eight notes that do not merely go back to one of the two before."""
    is_new = (lines.pitch != np.roll(lines.pitch, 2)) | (lines.gap != np.roll(lines.gap, 2))
    return np.mean([np.roll(is_new, -ahead) for ahead in range(2, 10)], axis=0)


def _line_from(lines: Lines, first: int) -> Ints:
    places = np.arange(first, min(first + _LONGEST_NOTES, len(lines)))
    bar = lines.bar_length[first]
    rest = lines.gap[places] - lines.duration[places]
    stops = lines.is_last[places] | (rest > _LONGEST_REST_BARS * bar)
    stops |= lines.onset[places] - lines.onset[first] > _LONGEST_BARS * bar
    return places[: np.argmax(stops) + 1] if stops.any() else places
