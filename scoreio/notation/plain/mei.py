"""A Score's notes set as MEI: key, clefs, accidentals, beams and ties."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from scoreio.arrays import Ints
from scoreio.notation.engraver import EngravingError
from scoreio.notation.excerpts import empty_score
from scoreio.notation.plain.rhythm import CROTCHET, VALUES, Beats, Chord, Rhythm
from scoreio.notation.xml_file import XML_ID, Element, mei_text
from scoreio.score import Notation, Score
from scoreio.spelling import LETTERS, MIDDLE_C, estimate_morphetic, natural_pitch

MAX_STAFF_CROTCHETS = 400_000
_MOST_STAVES_SHOWN_SILENT = 4

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_ORDER_OF_SHARPS = [LETTERS.index(letter) for letter in "FCGDAEB"]
# Each clef's shape and line, and the mean pitches of a bar for which it is kept.
_TREBLE, _ALTO, _BASS = ("G", "2"), ("C", "3"), ("F", "4")
_COMPASS = {_TREBLE: (55, 128), _ALTO: (46, 75), _BASS: (0, 65)}


def note_ids(score: Score) -> NDArray[np.str_]:
    """For each written note. A unison on one staff has one notehead."""
    places = zip(score.written.row.tolist(), score.written.staff.tolist(), strict=True)
    return np.array([f"note-{row}-{staff}" for row, staff in places])


def plain_notation(score: Score, fifths: int | None = None) -> Notation:
    """``fifths`` is the key signature in sharps; by default, the `likeliest_key`."""
    staves = np.unique(score.written.staff).tolist()
    if len(staves) * int(score.bars.length.sum()) > MAX_STAFF_CROTCHETS * score.ticks_per_crotchet:
        raise EngravingError(f"its staves last over {MAX_STAFF_CROTCHETS:,} crotchets in all")
    mei = empty_score()
    definition, section = mei.find(".//scoreDef"), mei.find(".//section")
    bars, measures = score.bars, []
    metres = list(zip(bars.numerator.tolist(), bars.denominator.tolist(), strict=True))
    for bar, (count, unit) in enumerate(metres):
        if not bar or metres[bar - 1] != (count, unit):
            holder = etree.SubElement(section, "scoreDef") if bar else definition
            holder.attrib.update({"meter.count": str(count), "meter.unit": str(unit)})
        measures.append(etree.SubElement(section, "measure", n=str(bars.number[bar])))
    measures[-1].set("right", "end")

    names = [score.staff_names[staff] for staff in staves]
    is_one_player = len(set(names)) == 1 and len(staves) <= 2
    group = etree.SubElement(definition, "staffGrp", {"bar.thru": str(is_one_player).lower()})
    if len(staves) > 1:
        group.set("symbol", "brace" if is_one_player else "bracket")
    if len(staves) > _MOST_STAVES_SHOWN_SILENT:
        definition.set("optimize", "true")
    setter = _Setter(score, measures, likeliest_key(score) if fifths is None else fifths)
    for number, (staff, name) in enumerate(zip(staves, names, strict=True), 1):
        own = etree.SubElement(group, "staffDef", n=str(number), lines="5")
        if not is_one_player:
            text = "".join(filter(str.isprintable, name)) or str(staff + 1)
            etree.SubElement(own, "label").text = text[:24]
            etree.SubElement(own, "labelAbbr").text = re.sub(r"(\w{6})\w{2,}", r"\1.", text)[:14]
        setter.set_staff(staff, own)
    tied = setter.add_ties()
    return Notation("mei", mei_text(mei), tied=tied, is_plain=True)


def likeliest_key(score: Score) -> int:
    """The sharps in the signature that leaves fewest accidentals."""
    letter, _, sharps = _spelt(score)
    return max(sorted(range(-7, 8), key=abs), key=lambda k: (_signature(k)[letter] == sharps).sum())


def _spelt(score: Score) -> tuple[Ints, Ints, Ints]:
    """Each written note's letter, octave from middle C, and sharps."""
    morphetic, row = score.morphetic, score.written.row
    if (is_misspelt := np.abs(score.pitch - natural_pitch(morphetic)) > 2).any():
        morphetic = np.where(is_misspelt, estimate_morphetic(score.pitch), morphetic)
    octave, letter = np.divmod(morphetic[row] - MIDDLE_C, 7)
    return letter, octave, (score.pitch - natural_pitch(morphetic)).clip(-2, 2)[row]


def _signature(fifths: int) -> Ints:
    """What a key signature adds to each letter."""
    added = np.zeros(7, np.int64)
    added[_ORDER_OF_SHARPS[:fifths] if fifths >= 0 else _ORDER_OF_SHARPS[fifths:]] = np.sign(fifths)
    return added


class _Setter:
    """Fills measures with one staff after another."""

    def __init__(self, score: Score, measures: list[Element], fifths: int) -> None:
        self._score, self._measures, self._beats = score, measures, Beats(score)
        self._barlines = self._beats.barlines.tolist()
        self._ids = note_ids(score)
        letter, octave, sharps = _spelt(score)
        self._fifths = fifths
        self._key = _signature(self._fifths).tolist()
        self._spelling = np.column_stack((letter, (octave + 4).clip(0, 9), sharps)).tolist()
        self._pitch = score.pitch[score.written.row].tolist()
        self._heads: dict[int, list[tuple[str, Element]]] = defaultdict(list)

    def set_staff(self, staff: int, definition: Element) -> None:
        notes = np.flatnonzero(self._score.written.staff == staff)
        notes = notes[np.unique(self._ids[notes], return_index=True)[1]]
        rhythm = Rhythm(self._score, self._beats, notes)
        middle = np.median([self._pitch[note] for note in notes])
        home = _TREBLE if middle >= MIDDLE_C else _BASS
        if "viola" in self._score.staff_names[staff].casefold() and abs(middle - MIDDLE_C) <= 6:
            home = _ALTO
        key = f"{abs(self._fifths)}{'s' if self._fifths > 0 else 'f'}" if self._fifths else "0"
        definition.attrib.update({"clef.shape": home[0], "clef.line": home[1], "keysig": key})
        clef = home
        in_bars = zip(*(self._by_bar(voice) for voice in rhythm.voices), strict=True)
        for bar, both in enumerate(in_bars):
            element = etree.SubElement(self._measures[bar], "staff", n=definition.get("n"))
            voices = sorted(filter(None, both), key=self._mean_pitch, reverse=True)
            if not voices:
                etree.SubElement(etree.SubElement(element, "layer", n="1"), "mRest")
                continue
            placed: list[tuple[int, int, Element]] = []
            for number, chords in enumerate(voices, 1):
                layer = etree.SubElement(element, "layer", n=str(number))
                silence = "rest" if chords is max(voices, key=len) else "space"
                placed += self._set_voice(layer, bar, chords, rhythm, silence)
            self._add_accidentals(placed)
            mean = self._mean_pitch([chord for chords in voices for chord in chords])
            suited = (each for each in (clef, home, _TREBLE, _BASS) if _suits(each, mean))
            if (wanted := next(suited)) != clef:
                clef = wanted
                element[0].insert(0, etree.Element("clef", shape=clef[0], line=clef[1]))

    def add_ties(self) -> dict[str, tuple[str, ...]]:
        """Join each note's heads, and give the ids that prolong each."""
        tied = {}
        for first, *others in (heads for heads in self._heads.values() if len(heads) > 1):
            tied[first[0]] = tuple(name for name, _ in others)
            for (start, staff), (end, _) in pairwise((first, *others)):
                ends = {"startid": f"#{start}", "endid": f"#{end}"}
                etree.SubElement(staff.getparent(), "tie", ends, staff=staff.get("n"))
        return tied

    def _mean_pitch(self, chords: list[Chord]) -> float:
        return fmean([self._pitch[note] for chord in chords for note in chord.notes])

    def _by_bar(self, voice: list[Chord]) -> list[list[Chord]]:
        bars: list[list[Chord]] = [[] for _ in self._measures]
        for chord in voice:
            start, bar = chord.start, bisect_right(self._barlines, chord.start) - 1
            while start < chord.end:
                end = min(chord.end, self._barlines[bar + 1])
                bars[bar].append(Chord(start, end, chord.notes))
                start, bar = end, bar + 1
        return bars

    def _set_voice(
        self, layer: Element, bar: int, chords: list[Chord], rhythm: Rhythm, silence: str
    ) -> list[tuple[int, int, Element]]:
        """Returns the time, written note and element of each note that is struck."""
        time, filled = self._barlines[bar], []
        for chord in chords:
            filled += [Chord(time, chord.start, []), chord]
            time = chord.end
        filled.append(Chord(time, self._barlines[bar + 1], []))
        values = [(*value, c.notes) for c in filled for value in rhythm.values(c.start, c.end)]
        struck = []
        for beat, group in groupby(values, lambda value: value[1]):
            holder, in_beat = layer, list(group)
            _, count, usual = rhythm.grids[beat]
            if count > 1:
                holder = etree.SubElement(layer, "tuplet", num=str(count), numbase=str(usual))
                holder.set("bracket.visible", "false")
                if len(in_beat) == 1 or not any(notes for *_, notes in in_beat):
                    holder.set("num.visible", "false")
            for has_flags, run in groupby(in_beat, lambda v: bool(v[3]) and v[2] < CROTCHET):
                members = list(run)
                is_beamed = has_flags and len(members) > 1
                parent = etree.SubElement(holder, "beam") if is_beamed else holder
                for start, _, length, notes in members:
                    name, dots = VALUES[length]
                    tag = silence if not notes else "chord" if len(notes) > 1 else "note"
                    element = etree.SubElement(parent, tag, dur=name)
                    if dots:
                        element.set("dots", "1")
                    for note in notes:
                        head = etree.SubElement(element, "note") if tag == "chord" else element
                        if not self._heads[note]:
                            struck.append((start, note, head))
                        self._spell(head, note, layer.getparent())
        return struck

    def _spell(self, head: Element, note: int, staff: Element) -> None:
        heads, (letter, octave, _) = self._heads[note], self._spelling[note]
        name = f"{self._ids[note]}-{len(heads)}" if heads else str(self._ids[note])
        head.attrib.update({XML_ID: name, "pname": LETTERS[letter].lower(), "oct": str(octave)})
        heads.append((name, staff))

    def _add_accidentals(self, struck: list[tuple[int, int, Element]]) -> None:
        in_force: dict[tuple[int, int], int] = {}
        for _, note, head in sorted(struck, key=lambda each: each[:2]):
            letter, octave, sharps = self._spelling[note]
            if in_force.get((letter, octave), self._key[letter]) != sharps:
                in_force[letter, octave] = sharps
                head.set("accid", _ACCIDENTALS[sharps])


def _suits(clef: tuple[str, str], pitch: float) -> bool:
    return _COMPASS[clef][0] <= pitch <= _COMPASS[clef][1]
