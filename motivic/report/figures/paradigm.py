"""Occurrences as the staves of one MEI system, in which corresponding notes share a column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
from lxml import etree

from motivic.motifs import Occurrence
from scoreio.arrays import Ints
from scoreio.bars import Bars
from scoreio.notation.excerpts import empty_score
from scoreio.notation.mei.staves import Staff
from scoreio.notation.plain.mei import note_ids, plain_notation
from scoreio.notation.xml_file import XML_ID, Element, parse_xml, remove
from scoreio.score import Score, WrittenNotes
from scoreio.spelling import LETTERS, MIDDLE_C, NATURAL_SEMITONES

MOST_ONSETS = 32  # of the prototype
MOST_COLUMNS = 56

# The number of one of the prototype's onsets, and a count of places after it (or before).
Column = tuple[int, int]

_ACCIDENTALS = {-2: "ff", -1: "f", 1: "s", 2: "x"}
_WIDEST_CHORD = 16  # semitones; lower notes belong on another staff


@dataclass
class Line:
    """One occurrence on one staff.

    ``heads`` has the id of each notehead with its note's index in the occurrence, and ``struck``
    those that are not tied to an earlier one. ``columns`` places each note, chord and rest.
    """

    definition: Element
    layer: Element
    ties: list[Element]
    heads: dict[str, int]
    struck: dict[str, int]
    columns: dict[Element, Column]


@dataclass(frozen=True)
class Paradigm:
    mei: Element
    lines: list[Line]
    is_cut: bool


def paradigm(occurrences: Sequence[Occurrence], keys: Sequence[int], name: str) -> Paradigm:
    """Staff R has the id ``name``-R, and its notes and ties have ids that start with that."""
    lines = [
        _line(occurrence, key, f"{name}-{at}")
        for at, (occurrence, key) in enumerate(zip(occurrences, keys, strict=True))
    ]
    columns = sorted({column for line in lines for column in line.columns.values()})
    kept = [column for column in columns if column[0] < MOST_ONSETS][:MOST_COLUMNS]
    places = {column: place for place, column in enumerate(kept)}
    mei = empty_score()
    group = etree.SubElement(mei.find(".//scoreDef"), "staffGrp")
    measure = etree.SubElement(mei.find(".//section"), "measure", metcon="false", right="invis")
    for at, line in enumerate(lines):
        _align(line, places)
        line.definition.set("n", str(at + 1))
        group.append(line.definition)
        etree.SubElement(measure, "staff", {XML_ID: f"{name}-{at}"}, n=str(at + 1)).append(
            line.layer
        )
    measure.extend(tie for line in lines for tie in line.ties)
    return Paradigm(mei, lines, len(kept) < len(columns))


def concert_key(definition: Element) -> int:
    """The sharps in the key of a <staffDef>, as it sounds."""
    staff = Staff(0, settings=dict(definition.attrib))
    semitones, steps = staff.transposition
    fifths = staff.fifths + 7 * semitones - 12 * steps
    return fifths if abs(fifths) <= 7 else (fifths + 6) % 12 - 6


def _alone(occurrence: Occurrence) -> tuple[Score, Ints]:
    """Its opening as a piece for one voice, and the index in the occurrence of each row."""
    score, rows = occurrence.score, occurrence.rows
    onsets, chord = np.unique(score.onset[rows], return_inverse=True)
    tops = rows[np.searchsorted(chord, np.arange(len(onsets)), side="right") - 1]
    ends = onsets + score.duration[tops]
    ends[:-1] = np.minimum(ends[:-1], onsets[1:])
    is_near = score.pitch[tops][chord] - score.pitch[rows] <= _WIDEST_CHORD
    kept = np.flatnonzero(is_near & (chord <= MOST_COLUMNS))
    rows, chord = rows[kept], chord[kept]
    first, last = score.bars.index_at([onsets[0], ends[chord[-1]] - 1])
    bars = Bars(**{name: column[first : last + 1] for name, column in vars(score.bars).items()})
    zeros = np.zeros(len(rows), np.int64)
    written = WrittenNotes(
        np.arange(len(rows)), (ends - onsets)[chord], zeros, zeros, score.note_id[rows]
    )
    columns = {name: getattr(score, name)[rows] for name in ("onset", "pitch", "morphetic")}
    return replace(score, **columns, written=written, bars=bars, staff_names=("",)), kept


def _line(occurrence: Occurrence, key: int, name: str) -> Line:
    """Its plain notation, with the bars run together in one layer."""
    alone, indices = _alone(occurrence)
    notation = plain_notation(alone)
    mei = parse_xml(notation.text.encode())
    etree.strip_elements(mei, "clef")
    layer = etree.Element("layer", n="1")
    for own in mei.iterfind(".//layer[@n='1']"):
        layer.extend([*own, etree.Element("barLine")])
    for rest in layer.iter("mRest"):
        rest.tag = "rest"
        rest.set("dur", "1")
    outside = "(.//rest | .//barLine)[not(preceding::note) or not(following::note)]"
    for sign in layer.xpath(outside):
        remove(sign)

    notes = {note.get(XML_ID): note for note in layer.iter("note")}
    heads: dict[str, int] = {}
    struck, ties = {}, []
    for first, index in zip(note_ids(alone).tolist(), indices.tolist(), strict=True):
        chain = [notes[old] for old in (first, *notation.tied.get(first, ())) if old in notes]
        for at, note in enumerate(chain):
            own = f"{name}-{len(heads)}"
            if at:
                ends = {"startid": f"#{chain[at - 1].get(XML_ID)}", "endid": f"#{own}"}
                ties.append(etree.Element("tie", {XML_ID: f"{own}-tie"} | ends))
            else:
                struck[own] = index
            heads[own] = index
            note.set(XML_ID, own)
    pitches = {own: int(occurrence.score.pitch[occurrence.rows[at]]) for own, at in struck.items()}
    signs = layer.xpath(".//*[@dur]")
    played = [
        sorted(struck[own] for note in sign.iter("note") if (own := note.get(XML_ID)) in struck)
        for sign in signs
    ]
    columns = dict(zip(signs, _columns(played, occurrence), strict=True))
    shape, line = (
        ("G", "2") if alone.pitch.min() + alone.pitch.max() >= 2 * MIDDLE_C else ("F", "4")
    )
    mei.find(".//staffDef").attrib.update({"clef.shape": shape, "clef.line": line})
    _put_in_key(mei.find(".//staffDef"), layer, key, pitches)
    return Line(mei.find(".//staffDef"), layer, ties, heads, struck, columns)


def _put_in_key(definition: Element, layer: Element, key: int, pitches: dict[str, int]) -> None:
    """The piece's key signature, in place of the one that these few notes suggest."""
    definition.set("keysig", f"{abs(key)}{'s' if key > 0 else 'f'}" if key else "0")
    in_key = Staff(0, settings=dict(definition.attrib)).key
    altered: dict[int, int] = {}
    for sign in layer.iter("note", "barLine"):
        sign.attrib.pop("accid", None)
        if sign.tag == "barLine":
            altered = {}
        elif (pitch := pitches.get(sign.get(XML_ID))) is not None:
            letter = sign.get("pname")
            natural = NATURAL_SEMITONES[LETTERS.index(letter.upper())]
            sharps = (pitch - natural + 6) % 12 - 6
            if sharps != altered.get(pitch - sharps, in_key[letter]):
                altered[pitch - sharps] = sharps
                sign.set("accid", _ACCIDENTALS.get(sharps, "n"))


def _columns(signs: list[list[int]], occurrence: Occurrence) -> list[Column]:
    """Given the notes that each sign strikes, put it under the partner of the highest.

    Notes without partners take the columns that are left free, or else new ones.
    """
    pairs = occurrence.alignment
    onsets = {onset: at for at, onset in enumerate(sorted({old.onset for old, _ in pairs if old}))}
    partners = [onsets[old.onset] if old else -1 for old, new in pairs if new]
    anchors = [(-1, -1)]  # the index of a sign, and of its partner's onset
    for at, notes in enumerate(signs):
        if later := [partners[note] for note in notes if partners[note] > anchors[-1][1]]:
            anchors.append((at, later[-1]))
    columns: list[Column] = []
    for (first, before), (last, after) in pairwise([*anchors, (len(signs), len(onsets))]):
        between, free = signs[first + 1 : last], list(range(before + 1, after))
        # An opening leads up to the first partner, so it is laid out backwards from there.
        step = -1 if first < 0 and len(anchors) > 1 else 1
        free, placed = free[::step], [(before if step > 0 else after, 0)]
        for notes in between[::step]:
            onset, offset = placed[-1]
            placed.append((free.pop(0), 0) if notes and free else (onset, offset + step))
        columns += placed[first < 0 :][::step]
    return columns


def _align(line: Line, places: dict[Column, int]) -> None:
    """Verovio aligns by time, so hidden tuplets make each sign last a crotchet for each column."""
    for sign in [sign for sign, column in line.columns.items() if column not in places]:
        del line.columns[sign]
        remove(sign)
    for loose in line.layer.xpath("(barLine | .//beam | tuplet)[not(.//note | following::note)]"):
        remove(loose)
    present = set(line.layer.xpath(".//@xml:id"))
    line.heads = {name: index for name, index in line.heads.items() if name in present}
    line.ties = [tie for tie in line.ties if tie.get("endid")[1:] in present]
    for tuplet in line.layer.iter("tuplet"):  # only its number is wanted
        tuplet.attrib.update({"numbase": tuplet.get("num"), "num.format": "count"})
    starts = [places[column] for column in line.columns.values()] + [len(places)]
    spans = dict(zip(line.columns, np.diff(starts).tolist(), strict=True))
    if starts[0]:
        line.layer.insert(0, etree.Element("space", dur="4"))
        spans[line.layer[0]] = starts[0]
    for sign, span in spans.items():
        value = Fraction(8) if sign.get("dur") == "breve" else Fraction(4, int(sign.get("dur")))
        ratio = value * (2 - Fraction(1, 2 ** int(sign.get("dots", 0)))) / span
        hidden = {"num.visible": "false", "bracket.visible": "false"}
        tuplet = etree.Element(
            "tuplet", hidden, num=str(ratio.numerator), numbase=str(ratio.denominator)
        )
        sign.addprevious(tuplet)
        tuplet.append(sign)
