"""How an occurrence stands to its prototype, in a musician's words."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import add, ne, sub
from typing import NamedTuple, TypeVar

import numpy as np

from scoreio.patterns import Details, Level
from scoreio.score import Score
from scoreio.spelling import interval_name

Value = TypeVar("Value")

# A varied occurrence is also called transposed or inverted if this share of its notes is.
_MOST = 0.65
_SHORTEST_ANSWER = 5


class _Notes(NamedTuple):
    """Plain lists, which are faster than arrays at the size of a motif."""

    time: list[int]
    pitch: list[int]
    step: list[int]

    def at(self, places: list[int]) -> "_Notes":
        return _Notes(*([column[place] for place in places] for column in self))


def details_of(
    score: Score, level: Level, occurrences: Sequence[np.ndarray], prototype: int, confidence: float
) -> Details:
    """A discovered pattern's details, with each occurrence's `relation` to the prototype."""
    relations = tuple(relation(score, occurrences[prototype], rows) for rows in occurrences)
    return Details(level, round(confidence, 3), prototype, relations)


def relation(score: Score, prototype_rows: np.ndarray, occurrence_rows: np.ndarray) -> str:
    """Such as "exact", "inverted" or "augmented, transposed up a perfect 5th". Rows are rising."""
    return relation_between(score, prototype_rows, score, occurrence_rows)


def relation_between(
    source: Score,
    prototype_rows: np.ndarray,
    score: Score,
    occurrence_rows: np.ndarray,
    *,
    timed: bool = True,
) -> str:
    """`relation` for a prototype in another score, ``source``; if not ``timed``, of pitch alone."""
    model = _notes(source, prototype_rows, score.ticks_per_crotchet)
    copy = _notes(score, occurrence_rows, source.ticks_per_crotchet)
    if len(model.time) != len(copy.time):
        if not timed:
            return "varied"
        return _joined("varied", _mostly(*_at_common_onsets(model, copy)))
    speed = _speed(model.time, copy.time) if timed else ""
    strict = _strictly(model, copy)
    if strict is None and model.pitch == copy.pitch[::-1]:
        return "retrograde"
    if speed is None:
        if strict is None:
            return _joined("varied", _mostly(model, copy))
        return _joined("varied rhythm", strict)
    if strict is None:
        return _joined(speed, "varied", _mostly(model, copy))
    return _joined(speed, strict) or "exact"


def _notes(score: Score, rows: np.ndarray, time_factor: int) -> _Notes:
    onsets = score.onset[rows].tolist()
    times = [(onset - onsets[0]) * time_factor for onset in onsets]
    return _Notes(times, score.pitch[rows].tolist(), score.morphetic[rows].tolist())


def _joined(*words: str) -> str:
    return ", ".join(filter(None, words))


def _speed(model: list[int], copy: list[int]) -> str | None:
    """Empty for the same rhythm; None unless one rhythm is the other at another speed."""
    if model == copy:
        return ""
    if not (model[-1] and copy[-1]):
        return None
    if any(old * copy[-1] != new * model[-1] for old, new in zip(model, copy, strict=True)):
        return None
    return "augmented" if copy[-1] > model[-1] else "diminished"


def _strictly(model: _Notes, copy: _Notes) -> str | None:
    """The change of pitch that explains every note: empty for no change, None if there is none."""
    semitones = list(map(sub, copy.pitch, model.pitch))
    steps = list(map(sub, copy.step, model.step))
    if len(set(semitones)) == 1:
        return _transposed(semitones[0], _commonest(steps)[0])
    if len(set(steps)) == 1:
        return (
            f"transposed diatonically {_by_steps(steps[0])}" if steps[0] else "altered accidentals"
        )
    if _is_tonal_answer(semitones, steps):
        return f"tonal answer {_by_steps(_commonest(steps)[0])}"
    if len(set(copy.time)) < len(copy.time):  # a mirror turns each chord over
        copy = copy.at(sorted(range(len(steps)), key=lambda k: (copy.time[k], -copy.pitch[k])))
    axes = set(map(add, copy.pitch, model.pitch)), set(map(add, copy.step, model.step))
    return "inverted" if min(map(len, axes)) == 1 else None


def _is_tonal_answer(semitones: list[int], steps: list[int]) -> bool:
    """Whether part is moved by a 5th and the rest by a 4th, so that tonic and dominant swap."""
    return (
        len(steps) >= _SHORTEST_ANSWER
        and len(set(steps[:-2])) == 2
        and min(steps) % 7 == 3
        and max(steps) - min(steps) == 1
        and sum(shift % 12 in (5, 7) for shift in semitones) >= _MOST * len(steps)
        and sum(map(ne, steps, steps[1:])) <= max(2, len(steps) // 4)
    )


def _mostly(model: _Notes, copy: _Notes) -> str:
    """The change of pitch that explains most notes, if there is one."""
    enough = max(_MOST * len(model.time), 3)
    steps = list(map(sub, copy.step, model.step))
    semitones = list(map(sub, copy.pitch, model.pitch))
    step, in_step = _commonest(steps)
    (shift, spelt), in_key = _commonest(list(zip(semitones, steps, strict=True)))
    if in_key >= enough and in_key >= 0.9 * in_step:
        return _transposed(shift, spelt)
    if in_step >= enough:
        return f"transposed diatonically {_by_steps(step)}" if step else ""
    mirrored = _commonest(list(map(add, copy.step, model.step)))[1]
    return "inverted" if mirrored >= max(enough, 4) else ""


def _at_common_onsets(model: _Notes, copy: _Notes) -> tuple[_Notes, _Notes]:
    """The top notes that fall together when the two start, or else end, at the same time."""
    tops = [{time: place for place, time in enumerate(notes.time)} for notes in (model, copy)]
    pairings = (
        [(place, tops[1][time + lag]) for time, place in tops[0].items() if time + lag in tops[1]]
        for lag in (0, copy.time[-1] - model.time[-1])
    )

    def agreement(pairs: list[tuple[int, int]]) -> int:
        shifts = [copy.step[new] - model.step[old] for old, new in pairs]
        return sum(this == following for this, following in pairwise(shifts))

    olds, news = zip(*max(pairings, key=agreement), strict=True)
    return model.at(list(olds)), copy.at(list(news))


def _commonest(values: list[Value]) -> tuple[Value, int]:
    if values.count(values[0]) == len(values):
        return values[0], len(values)
    return Counter(values).most_common(1)[0]


def _transposed(semitones: int, steps: int) -> str:
    if not semitones:
        return ""
    return f"transposed {_directed(semitones, interval_name(semitones, steps))}"


def _by_steps(steps: int) -> str:
    """Such as "up a 3rd", with no quality."""
    octaves, step = divmod(abs(steps), 7)
    name = interval_name(12 * octaves + 2 * step - (step > 2), abs(steps))
    return _directed(steps, name.split()[-1] if step else name)


def _directed(sign: int, interval: str) -> str:
    article = "an" if interval.startswith(("a", "o", "8", "11", "18")) else "a"
    return f"{'up' if sign > 0 else 'down'} {article} {interval}"
