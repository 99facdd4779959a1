"""MEI to a Sheet."""

from collections import defaultdict

from scoreio.notation.mei_layer import Layer, Placed
from scoreio.notation.mei_markup import simplify
from scoreio.notation.mei_staves import Staff, Staves
from scoreio.notation.mei_ties import Tie, mark_ties
from scoreio.notation.repeats import marks_in
from scoreio.notation.sheet import (
    MAX_MEASURES,
    MAX_NOTES,
    ZERO,
    Mark,
    Measure,
    Notation,
    Note,
    Sheet,
    UnreadableError,
    bar_number,
    check_size,
    in_bar,
    numbers_in,
    one_line,
    spelled,
    whole,
)
from scoreio.notation.xml_file import XML_ID, Element, mei_text, text_of

_SHARPS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1}
_SHARPS |= {"xs": 3, "sx": 3, "ts": 3, "tf": -3}
_REPEAT_MARKS: dict[str, Mark] = {
    "segno": "segno",
    "coda": "coda",
    "fine": "fine",
    "daCapo": "da capo",
    "dalSegno": "dal segno",
}


def read_mei(root: Element) -> Sheet:
    """Every movement in the file, one after the other."""
    music = root if root.tag == "music" else root.find("music")
    if music is None:
        raise UnreadableError("it has a header but no <music>")
    simplify(music)
    scores = list(music.iter("score"))
    if not any(score.find(".//measure") is not None for score in scores):
        has_parts = music.find(".//parts") is not None
        raise UnreadableError(
            "it holds separate parts; a full <score> is needed"
            if has_parts
            else "it has no measures; mensural and neume notation are not read"
        )
    reader = _Reader(music)
    order = [index for score in scores for index in reader.read(score)]
    mark_ties(music, reader.measures, reader.ties)
    header = "meiHead/fileDesc/titleStmt/"
    composers = root.xpath(f"{header}composer | {header}/*[@role='composer' or @role='creator']")
    titles = root.xpath(f"{header}title/text()")
    return Sheet(
        reader.measures,
        [staff.name for staff in reader.staves.by_number.values()],
        one_line(titles[0]) if titles else "",
        Notation("mei", mei_text(root), text_of(composers[0]) if composers else ""),
        order if music.find(".//expansion") is not None else None,
        _doubts(music, reader.staves),
    )


class _Reader:
    def __init__(self, music: Element) -> None:
        self.staves = Staves()
        self.measures: list[Measure] = []
        self.ties: list[Tie] = []
        self._layers: dict[tuple[int, int], Layer] = {}
        self._note_count = 0
        self._opens_next = False
        self._played: dict[str, list[int]] = {}
        self._spans: dict[str, list[Element]] = defaultdict(list)
        for span in music.iter("tupletSpan"):
            members = span.get("plist", "").split() or [None]
            if not (start := span.get("startid", members[0])) or not span.get("endid", members[-1]):
                raise UnreadableError(f"line {span.sourceline}: a <tupletSpan> names no notes")
            span.set("endid", span.get("endid", members[-1]))
            self._spans[start.removeprefix("#")].append(span)

    def read(self, parent: Element, endings: frozenset[int] = frozenset()) -> list[int]:
        """Read a score or section. Returns its measures in the order of its <expansion>, if any."""
        order: list[int] = []
        for child in parent:
            if child.tag == "measure":
                first = len(self.measures)
                with in_bar(child.get("n", first + 1)):
                    self._read_measure(child, endings)
                order += range(first, len(self.measures))
            elif child.tag in ("scoreDef", "staffDef"):
                self.staves.define(child)
            elif child.tag in ("section", "ending"):
                passes = numbers_in(child.get("n") or child.get("label"))
                inner = self.read(child, frozenset(passes) if child.tag == "ending" else endings)
                self._played[child.get(XML_ID, "")] = inner
                order += inner
        if (expansion := parent.find("expansion")) is None:
            return order
        names = [name.removeprefix("#") for name in expansion.get("plist", "").split()]
        check_size(sum(len(self._played.get(name, ())) for name in names), MAX_MEASURES, "bars")
        return [index for name in names for index in self._played.get(name, ())] or order

    def _read_measure(self, element: Element, endings: frozenset[int]) -> None:
        measure = Measure(bar_number(element.get("n")), endings=endings)
        for definition in element.iter("staffDef"):
            self.staves.define(definition)
        for place, staff in enumerate(element.iterfind("staff"), 1):
            self._read_staff(staff, self.staves[staff.get("n", str(place))], measure)
        self._read_signs(element, measure)
        for tie in element.iterchildren("tie"):
            staves = {self.staves[number].index for number in tie.get("staff", "").split()}
            self.ties.append(Tie(tie, len(self.measures), staves))
        self.measures.append(measure)

        rests = [whole(rest.get("num"), "a rest's length") for rest in element.iter("multiRest")]
        for later in range(1, max(rests, default=1)):
            number = None if measure.number is None else measure.number + later
            self.measures.append(Measure(number, measure.metre, endings=endings))
        if self.measures[-1] is not measure:
            self.measures[-1].plays, measure.plays = measure.plays, 0
        self._note_count += len(measure.notes)
        check_size(self._note_count, MAX_NOTES, "notes")
        check_size(len(self.measures), MAX_MEASURES, "bars")

    def _read_signs(self, element: Element, measure: Measure) -> None:
        left, right = element.get("left"), element.get("right")
        measure.opens_repeat = self._opens_next or left in ("rptstart", "rptboth")
        self._opens_next = right in ("rptstart", "rptboth")
        measure.plays = 2 if right in ("rptend", "rptboth") else 0
        if left in ("rptend", "rptboth") and self.measures:
            self.measures[-1].plays = 2
        for sign in element.iterchildren("repeatMark", "dir"):
            mark = _REPEAT_MARKS.get(sign.get("func"))
            measure.marks |= marks_in(text_of(sign)) or ({mark} if mark else set())

    def _read_staff(self, element: Element, staff: Staff, measure: Measure) -> None:
        for place, music in enumerate(element.iterfind("layer"), 1):
            voice = [*numbers_in(music.get("n")), place][0]
            layer = self._layers.setdefault((staff.index, voice), Layer(staff, self._spans))
            layer.read(music)
            if staff.get("clef.shape") != "perc":
                measure.notes += [
                    self._note(placed, pitch, staff, voice)
                    for placed in layer.placed
                    if placed.duration and (pitch := _pitch(placed.note, staff))
                ]
            is_semibreve_rest = not layer.placed and layer.now == 4
            is_bar_rest = is_semibreve_rest and staff.metre and len(music.xpath("rest|space")) == 1
            measure.length = max(measure.length, ZERO if is_bar_rest else layer.now)
        measure.metre = measure.metre or staff.metre

    def _note(self, placed: Placed, pitch: tuple[int, int], staff: Staff, voice: int) -> Note:
        note, holder = placed.note, placed.note.getparent()
        ties = note.get("tie", holder.get("tie", ""))
        crossed = self.staves.by_number.get(note.get("staff", holder.get("staff")), staff)
        return Note(
            placed.offset,
            placed.duration,
            *pitch,
            crossed.index,
            voice,
            note.get(XML_ID),
            starts_tie="i" in ties or "m" in ties,
            ends_tie="t" in ties or "m" in ties,
        )


def _pitch(note: Element, staff: Staff) -> tuple[int, int] | None:
    """MEI states what sounds on each note itself, not by key signatures or octave lines."""
    letter = note.get("pname.ges") or note.get("pname")
    if letter is None:
        if "tab.fret" in note.attrib:
            raise UnreadableError("tablature without pitches is not read")
        return None
    holders = (note, *note.iterchildren("accid"))
    signs = (holder.get(name) for name in ("accid.ges", "accid") for holder in holders)
    if (sharps := _SHARPS.get(next(filter(None, signs), "n"))) is None:
        raise UnreadableError("a note is microtonal, and only semitones can be analysed")
    octave = note.get("oct.ges") or note.get("oct") or staff.get("oct.default") or None
    pitch, morphetic = spelled(letter, whole(octave, "a note's octave", 0, 9), sharps)
    semitones, steps = staff.transposition
    return pitch + semitones, morphetic + steps


def _doubts(music: Element, staves: Staves) -> list[str]:
    """Signs that a player would follow, but that the file applies to none of its notes."""
    doubts = []
    has_key = any(staff.get("keysig").endswith(("s", "f")) for staff in staves.by_number.values())
    if has_key and not music.xpath("boolean(.//@accid.ges)"):
        doubts.append("no note has accid.ges, so the pitches lack the key signature's accidentals")
    if music.find(".//octave") is not None and not music.xpath("boolean(.//@oct.ges)"):
        doubts.append("no note has oct.ges, so notes under octave lines are at written pitch")
    return doubts
