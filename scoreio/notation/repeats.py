"""The order in which measures are played."""

import re
from itertools import groupby

from scoreio.errors import InputError, check_limit
from scoreio.notation.sheet import MAX_MEASURES, Mark, Measure, Sheet

# As MusicXML names them, and MEI but for its capitals.
NAMED_MARKS: dict[str, Mark] = {
    "segno": "segno",
    "coda": "coda",
    "tocoda": "to coda",
    "fine": "fine",
    "dacapo": "da capo",
    "dalsegno": "dal segno",
}
_WORDS: dict[Mark, str] = {
    "da capo": r"\bda capo\b|\bd\. ?c\b",
    "dal segno": r"\bdal segno\b|\bd\. ?s\b",
    "to coda": r"^(to|al|alla) coda\b",
    "fine": r"^\(?fine\W*$",
    "coda": r"^coda\W*$",
}


def marks_in(words: str) -> set[Mark]:
    """The jump that a written direction asks for, if any."""
    return {mark for mark, pattern in _WORDS.items() if re.search(pattern, words.lower())}


def playing_order(sheet: Sheet) -> list[int]:
    """Indices of measures, with repeats and jumps taken. After a jump, repeats are not."""
    if sheet.order is not None:
        return sheet.order
    measures = sheet.measures
    last_pass = _last_passes(measures)
    order: list[int] = []
    jumps_taken: set[int] = set()
    index = start = 0
    turn, has_jumped = 1, False
    while index < len(measures):
        measure = measures[index]
        follows_endings = index > 0 and measures[index - 1].endings and not measure.endings
        if index > start and (measure.opens_repeat or follows_endings):
            start, turn = index, 1
        if last_pass[index] and (last_pass[index] if has_jumped else turn) not in measure.endings:
            index += 1
            continue
        order.append(index)
        check_limit(len(order), MAX_MEASURES, "bars once its repeats are played")

        if has_jumped and "fine" in measure.marks:
            index = start = max(jumps_taken) + 1  # another movement may follow
            turn, has_jumped = 1, False
        elif has_jumped and (coda := _coda_from(measures, index)) is not None:
            index = start = coda
            turn, has_jumped = 1, False
        elif measure.plays and not has_jumped and turn < (last_pass[index] or measure.plays):
            index, turn = start, turn + 1
        elif measure.marks & {"da capo", "dal segno"} and index not in jumps_taken:
            jumps_taken.add(index)
            index = start = _jump_target(measures, index)
            has_jumped = True
        else:
            if index in jumps_taken or (measure.plays and not measure.endings):
                start, turn = index + 1, 1
            has_jumped = has_jumped and index not in jumps_taken
            index += 1
    if skipped := set(range(len(measures))) - set(order):
        raise _unplayable(measures[min(skipped)], "the repeat signs never lead to it")
    return order


def _last_passes(measures: list[Measure]) -> list[int]:
    """For each measure in a run of brackets that has a first-time bar, its last pass; else 0."""
    passes: list[int] = []
    for _, run in groupby(measures, key=lambda measure: bool(measure.endings)):
        endings = [measure.endings for measure in run]
        marked = frozenset().union(*endings)
        passes += [max(*marked, 2) if 1 in marked else 0] * len(endings)
    return passes


def _coda_from(measures: list[Measure], index: int) -> int | None:
    """Where the coda starts, if this measure leads to it. The same sign may mark both places."""
    if not measures[index].marks & {"to coda", "coda"}:
        return None
    later = range(index + 1, len(measures))
    return next((coda for coda in later if "coda" in measures[coda].marks), None)


def _jump_target(measures: list[Measure], index: int) -> int:
    if "dal segno" not in measures[index].marks:
        return 0
    for segno in range(index - 1, -1, -1):
        if "segno" in measures[segno].marks:
            return segno
    raise _unplayable(measures[index], "'dal segno' has no sign to go back to")


def _unplayable(measure: Measure, cause: str) -> InputError:
    return InputError(f"bar {measure.number}: {cause}; read the repeats as written")
