"""MEI to a Sheet."""

from collections import defaultdict

from scoreio.errors import InputError, check_limit, located
from scoreio.notation.hidden_notes import without_ornaments
from scoreio.notation.mei.bar import Bar, BarReader
from scoreio.notation.mei.layer import is_invisible
from scoreio.notation.mei.lines import Spans
from scoreio.notation.mei.markup import simplify
from scoreio.notation.mei.pitch import Pitches
from scoreio.notation.mei.staves import Staves
from scoreio.notation.repeats import NAMED_MARKS, marks_in
from scoreio.notation.sheet import MAX_MEASURES, MAX_NOTES, LocalMetre, Measure, Sheet, SheetNote
from scoreio.notation.tempo import mei_tempo
from scoreio.notation.values import bar_number, numbers_in, one_line, whole
from scoreio.notation.xml_file import XML_ID, Element, mei_text, text_of
from scoreio.score import Notation


def read_mei(root: Element) -> Sheet:
    """Every movement in the file, one after the other."""
    music = root if root.tag == "music" else root.find("music")
    if music is None:
        raise InputError("it has a header but no <music>")
    simplify(music)
    scores = list(music.iter("score"))
    if not any(score.find(".//measure") is not None for score in scores):
        has_parts = music.find(".//parts") is not None
        raise InputError(
            "it holds separate parts; a full <score> is needed"
            if has_parts
            else "it has no measures; mensural and neume notation are not read"
        )
    reader = _MeiReader(music)
    order = [index for score in scores for index in reader.read(score)]
    _give_notes(music, reader.bars, Spans(reader.bars, reader.staves))
    header = "meiHead/fileDesc/titleStmt/"
    composers = root.xpath(f"{header}composer | {header}/*[@role='composer' or @role='creator']")
    titles = root.xpath(f"{header}title/text()")
    return Sheet(
        reader.measures,
        [staff.name for staff in reader.staves.by_number.values()],
        one_line(titles[0]) if titles else "",
        Notation("mei", mei_text(root), text_of(composers[0]) if composers else ""),
        order if music.find(".//expansion") is not None else None,
        mei_tempo(music),
    )


class _MeiReader:
    def __init__(self, music: Element) -> None:
        self.staves = Staves()
        self.measures: list[Measure] = []
        self.bars: list[Bar] = []
        self._bar_reader = BarReader(music, self.staves)
        self._note_count = 0
        self._opens_next = False
        self._played: dict[str, list[int]] = {}

    def read(self, parent: Element, endings: frozenset[int] = frozenset()) -> list[int]:
        """Read a score or section. Returns its measures in the order of its <expansion>, if any."""
        order: list[int] = []
        if parent.tag == "score" and parent.find("scoreDef//staffDef") is not None:
            self.staves.start_movement()
        for child in parent:
            if child.tag == "measure":
                first = len(self.measures)
                with located(f"bar {child.get('n', first + 1)}"):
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
        check_limit(sum(len(self._played.get(name, ())) for name in names), MAX_MEASURES, "bars")
        return [index for name in names for index in self._played.get(name, ())] or order

    def _read_measure(self, element: Element, endings: frozenset[int]) -> None:
        measure = Measure(bar_number(element.get("n")), endings=endings)
        for definition in element.iter("scoreDef", "staffDef"):
            self.staves.define(definition)
        self.bars.append(self._bar_reader.read(element, measure))
        self._read_signs(element, measure)
        self.measures.append(measure)

        rests = [whole(rest.get("num"), "a rest's length") for rest in element.iter("multiRest")]
        for later in range(1, max(rests, default=1)):
            number = None if measure.number is None else measure.number + later
            self.measures.append(Measure(number, measure.metre, endings=endings))
        if self.measures[-1] is not measure:
            self.measures[-1].plays, measure.plays = measure.plays, 0
        self._note_count += len(self.bars[-1].notes)
        check_limit(self._note_count, MAX_NOTES, "notes")
        check_limit(len(self.measures), MAX_MEASURES, "bars")

    def _read_signs(self, element: Element, measure: Measure) -> None:
        left, right = element.get("left"), element.get("right")
        measure.opens_repeat = self._opens_next or left in ("rptstart", "rptboth")
        self._opens_next = right in ("rptstart", "rptboth")
        measure.plays = 2 if right in ("rptend", "rptboth") else 0
        if left in ("rptend", "rptboth") and self.measures:
            self.measures[-1].plays = 2
        for sign in element.iterchildren("repeatMark", "dir"):
            mark = NAMED_MARKS.get(sign.get("func", "").lower())
            measure.marks |= marks_in(text_of(sign)) or ({mark} if mark else set())


def _give_notes(music: Element, bars: list[Bar], lines: Spans) -> None:
    lines.mark()
    pitches = Pitches()
    metres: dict[int, LocalMetre] = defaultdict(LocalMetre)
    hides = any(each.get("visible") == "false" for each in music.iter("note", "chord", "layer"))
    for index, bar in enumerate(bars):
        with located(f"bar {bar.element.get('n', index + 1)}"):
            _sound(bar, pitches, metres)
            notes = (note.element for note in bar.notes if hides)
            if hidden := {note.get(XML_ID) for note in notes if is_invisible(note)}:
                measure, ornamented = bar.measure, lines.ornamented(index)
                measure.notes = without_ornaments(
                    measure.notes, hidden, ornamented, measure.assumed
                )


def _sound(bar: Bar, pitches: Pitches, metres: dict[int, LocalMetre]) -> None:
    """Give a bar's measure its notes and its length."""
    sounding = {note: pitch for note, *pitch in pitches.of(bar)}
    notes: dict[int, list[SheetNote]] = defaultdict(list)
    for note in bar.notes:
        if note.duration and note in sounding:
            pitch, morphetic = sounding[note]
            place = note.staff, note.voice, note.element.get(XML_ID)
            ties = note.starts_tie, note.ends_tie
            notes[note.home.staff.index].append(
                SheetNote(note.offset, note.duration, pitch, morphetic, *place, *ties)
            )
    for index, part in bar.staves.items():
        metres[index].add(bar.measure, notes[index], part.length, part.staff.metre)
