"""MEI's tuplets other than a <tuplet> with a number: spans, and groups that state no ratio."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, chain

from lxml import etree

from scoreio.errors import InputError
from scoreio.notation.mei.layer import ONE, Event, length_of, ratio_of, usual_ratio
from scoreio.notation.mei.markup import STAMP_ROUNDING, stamp_of, target_of
from scoreio.notation.sheet import ZERO, Metre
from scoreio.notation.values import first_number, whole
from scoreio.notation.xml_file import XML_ID, Element

_GUESSED = "A tuplet with no number was given the one that its notes suggest"
_FITTED = "A tuplet with a number but no ratio was given the one that fills its bar"
_NO_END = "a <tupletSpan> does not end in its own layer, or leaves its bar with no number"
_is_in_next_bars = etree.XPath(
    "boolean(ancestor::measure/following::measure[position() < 3]//*[@xml:id = $id])"
)


class Tuplets:
    """Scales the events of each layer of a piece."""

    def __init__(self, music: Element) -> None:
        self._by_start: dict[str, list[Element]] = defaultdict(list)
        for span in music.iter("tupletSpan"):
            if start := target_of(span, "startid"):
                self._by_start[start].append(span)

    def apply(
        self,
        events: list[Event],
        loose: list[Element],
        running: dict[Element, int],
        metre: Metre | None,
        assumed: Counter[str],
    ) -> None:
        """``loose`` holds the spans that may belong to this layer, and name no first note.

        ``running`` keeps those that go on into its next bar, with the barlines that they cross.
        """
        events = [event for event in events if event.duration]
        unsized = _enclosed_groups(events)
        done: set[tuple[int, int]] = set()
        enclosed = [event.scale for event in events]
        index_of = {
            element.get(XML_ID): index
            for index, event in enumerate(events if self._by_start or loose else ())
            for element in (event.element, *event.notes)
        }
        continued = [(span, 0) for span in running]
        for span, first in chain(continued, self._starts(events, index_of, loose, metre)):
            crossed = running.pop(span, 0)
            last = _last(span, first, events, index_of, metre, crossed)
            if last is None or (first, last) in done:
                continue
            done.add((first, last))
            if last == len(events):
                running[span] = crossed + 1
            if not span.get("num"):
                unsized.append(events[first : last + 1])
            elif (ratio := ratio_of(span)) not in enclosed[
                first : first + 1
            ]:  # or it is stated in both ways
                _scale(events[first : last + 1], ratio)
        unsized = [group for group in unsized if any(event.scale is ONE for event in group)]
        known = {id(event) for group in unsized for event in group}
        marked = _marked_groups([e for e in events if e.scale is ONE and id(e) not in known])
        if marked and not (metre and length_of(events) == metre.crotchets):
            unsized += [group for group in marked if len(group) > 1]
        if unsized:
            assumed[_GUESSED] += _guess(unsized, events, metre)
        if metre and not metre.numerator % 3:
            assumed[_FITTED] += _fit_to_triple_time(events, metre)
        is_unplaced = any(not span.get("tstamp") for span in loose) and not (done or unsized)
        is_lost = is_unplaced or any(len(group) == 1 for group in marked)
        if is_lost and metre and length_of(events) > metre.crotchets:
            raise InputError("a tuplet's notes cannot be told; enclose them in <tuplet>")

    def _starts(
        self,
        events: list[Event],
        index_of: dict[str, int],
        loose: list[Element],
        metre: Metre | None,
    ) -> Iterator[tuple[Element, int]]:
        """Each span with its first event. A beat is found once the earlier spans are applied."""
        for name, index in index_of.items():
            yield from ((span, index) for span in self._by_start.get(name, ()))
        stamped = [(stamp_of(s, "tstamp", metre)[1], s) for s in loose if s.get("tstamp")]
        for start, span in sorted(stamped, key=lambda pair: pair[0]):
            onsets = accumulate((event.duration for event in events[:-1]), initial=ZERO)
            near = (at for at, onset in enumerate(onsets) if abs(onset - start) <= STAMP_ROUNDING)
            if events and (first := next(near, None)) is not None:
                yield span, first


def _last(
    span: Element,
    first: int,
    events: list[Event],
    index_of: dict[str, int],
    metre: Metre | None,
    crossed: int,
) -> int | None:
    """Past the last event if the span goes on. None if its beats do not fit this layer."""
    if end := target_of(span, "endid"):
        if end in index_of or not target_of(span, "startid"):
            return index_of.get(end)
        if not (events and span.get("num") and _is_in_next_bars(events[0].element, id=end)):
            raise InputError(_NO_END)
        return len(events)
    count = whole(span.get("num") or "3", "a tuplet's number")
    ratio = ratio_of(span) if span.get("num") else usual_ratio(count)
    ends = list(accumulate(event.duration for event in events[first:]))
    if not span.get("tstamp2"):
        full = (at for at, end in enumerate(ends) if at and _count(end) == _count(ONE * count))
        return next((first + at for at in full), None)
    later, stop = stamp_of(span, "tstamp2", metre)
    if later and not span.get("num"):
        raise InputError(_NO_END)
    if later > crossed:
        return len(events)
    # The stamp is that of the last note, but some files give the moment at which it ends.
    stop -= length_of(events[:first])
    last = sum(end * ratio <= stop + STAMP_ROUNDING for end in ends)
    if crossed:
        return min(last, len(ends) - 1)
    if last and _count(ends[last - 1]) == _count(ONE * count) and last >= count:
        is_complete = last < len(ends) and _count(ends[last]) == _count(ONE * count)
        last -= not is_complete
    return first + min(last, len(ends) - 1) if last else None


def _enclosed_groups(events: list[Event]) -> list[list[Event]]:
    groups: dict[Element, list[Event]] = defaultdict(list)
    for event in events:
        for tuplet in event.element.iterancestors("tuplet"):
            if not tuplet.get("num"):
                groups[tuplet].append(event)
    return list(groups.values())


def _marked_groups(events: list[Event]) -> list[list[Event]]:
    """The runs from tuplet="i1" to tuplet="t1", of which files leave out the middles or an end."""
    groups: list[list[Event]] = []
    starts: dict[str, int] = {}
    for index, event in enumerate(events):
        marks = event.element.get("tuplet") or (event.notes and event.notes[0].get("tuplet"))
        for mark in (marks or "").split():
            if mark[0] == "i" or mark[1:] not in starts:
                starts[mark[1:]] = len(groups)
                groups.append([event])
            else:
                group = groups[starts[mark[1:]]]
                previous = next(at for at in range(index, -1, -1) if events[at] is group[-1])
                group += events[previous + 1 : index + 1]
            if mark[0] == "t":
                del starts[mark[1:]]
    return groups


def _guess(groups: list[list[Event]], events: list[Event], metre: Metre | None) -> int:
    """Three notes take the time of two. Other numbers take what fills the bar, if that is near."""
    uneven: list[Event] = []
    for group in sorted(groups, key=len):
        count = _count(length_of(group))
        if count % 3:
            uneven += group
        if count > 1:
            _scale(group, usual_ratio(3 if count == 9 and len(group) < 9 else count))
    if uneven and metre:
        ratio = 1 + (metre.crotchets - length_of(events)) / length_of(uneven)
        if Fraction(2, 3) <= ratio <= (1 if metre.numerator % 3 else Fraction(3, 2)):
            _scale(uneven, ratio)
    return len(groups)


def _fit_to_triple_time(events: list[Event], metre: Metre) -> bool:
    """There a bare 5 may mean five in the time of six or of three, and not of four."""
    tuplets = ((e, e.element.iterancestors("tuplet")) for e in events if e.scale is not ONE)
    bare = [
        e
        for e, around in tuplets
        if any(not each.get("numbase") and first_number(each.get("num"), 3) % 3 for each in around)
    ]
    ratio = 1 + (metre.crotchets - length_of(events)) / length_of(bare) if bare else ONE
    if fits := ratio in (Fraction(3, 2), Fraction(3, 4)):
        _scale(bare, ratio)
    return fits


def _count(crotchets: Fraction) -> int:
    """The fewest plain notes of one value that last this long: 3 for a dotted crotchet."""
    return crotchets.numerator // (crotchets.numerator & -crotchets.numerator)


def _scale(events: list[Event], ratio: Fraction) -> None:
    for event in events:
        event.scale *= ratio
