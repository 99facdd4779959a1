"""Queries as users type them: note names, an outline, or a passage of the score."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

import numpy as np

from rpd.search.outline import Outline
from rpd.search.passage import Passage, Place
from rpd.search.query import Query
from scoreio.build import make_score
from scoreio.errors import ParameterError
from scoreio.estimators.metre import bars_from_signatures
from scoreio.spelling import LETTERS, MIDDLE_C, natural_pitch

MAX_NOTES = 2_000

_LONGEST_CROTCHETS, _FINEST_DIVISION = 1_000, 10**6
_ACCIDENTALS = {"#": 1, "♯": 1, "x": 2, "b": -1, "♭": -1, "n": 0, "♮": 0}

_NUMBER = r"(?:[0-9]{1,9}/[0-9]{1,9}|[0-9]{1,9}(?:\.[0-9]{0,17})?|\.[0-9]{1,17})"
_NOTE = re.compile(r"([A-Ga-g])(|[#♯]{1,2}|[b♭]{1,2}|[xn♮])(-1|[0-9])?")
_PLACE = re.compile(rf"\s*(?P<bar>[0-9]{{1,15}})(?::(?P<beat>{_NUMBER}))?(?![\w.:/])\s*")
_START = re.compile(r"\s*(?:(?:bars?|measures?|mm?\.?|bb?\.)\s*)?(?=[0-9])", re.IGNORECASE)
# A dash before a letter parts two notes, as in G-G-G-Eb.
_WORD = re.compile(r"(?:(?![-\u2013][A-Za-z])[^\s,])+")
_TO = re.compile(r"[-\u2013]|to\s", re.IGNORECASE)
_MORE_BARS = re.compile(r"[-\u2013,;]\s*[0-9]")
_WHO = re.compile(
    r"(?:in )?(?P<part>.*?) ?(?:\bvoice (?P<voice>[0-9]{1,3}))? ?(?P<chords>\bchords)?",
    re.IGNORECASE,
)

_NOTES_EXAMPLE = 'write notes like "G4 G4 G4 Eb4", or with crotchets like "G4:1/2 G4 G4 Eb4:2"'
_PASSAGE_EXAMPLE = 'write a passage like "5:1-6:3", "5:1-6:3 Viola" or "5-6 Piano voice 2"'
_OUTLINE_EXAMPLES = {
    "rhythm": 'write a rhythm in crotchets, like "rhythm: 1/2 1/2 1/2 2"',
    "intervals": 'write intervals like "intervals: 1 1 -3", for two unisons and a falling 3rd',
    "semitones": 'write semitones like "semitones: 0 0 -4"',
    "contour": 'write a contour like "contour: R R D", for up (U), down (D) and repeated (R)',
}
_OUTLINE = re.compile(rf"\s*({'|'.join(_OUTLINE_EXAMPLES)})\b\s*:?", re.IGNORECASE)
_DIRECTIONS = {"u": 1, "d": -1, "r": 0}
_QUOTED_CHARACTERS = 30


def parse_query(text: str) -> Query | Passage | Outline:
    """An outline if the text starts with its aspect, a passage if with a bar, and else notes."""
    if aspect := _OUTLINE.match(text):
        name = aspect[1].lower()
        return _outline(_Source(text, _OUTLINE_EXAMPLES[name]), name, aspect.end())
    start = _START.match(text)
    if start:
        return _passage(_Source(text, _PASSAGE_EXAMPLE), start.end())
    return _notes(_Source(text, _NOTES_EXAMPLE))


@dataclass(frozen=True)
class _Source:
    text: str
    example: str

    def refuse(self, at: int, cause: str) -> NoReturn:
        before, after = self.text[:at][-_QUOTED_CHARACTERS:], self.text[at:][:_QUOTED_CHARACTERS]
        marked = f"{'...' * (len(before) < at)}{before}>>>{after}"
        marked += "..." * (at + len(after) < len(self.text))
        raise ParameterError(f"query {marked!r}: {cause} at character {at + 1}; {self.example}")

    def number(self, at: int, digits: str, what: str) -> Fraction:
        """Above 0. A rounded decimal such as 0.33 becomes the fraction that it stands for."""
        if not re.fullmatch(_NUMBER, digits) or re.search(r"/0+$", digits) or not Fraction(digits):
            self.refuse(at, f"expected {what}")
        value = Fraction(digits)
        simple = value.limit_denominator(24)
        is_rounded = "." in digits and simple and abs(simple - value) < Fraction(1, 250)
        return simple if is_rounded else value


def _outline(source: _Source, aspect: str, at: int) -> Outline:
    values: list[float] = []
    for word in re.compile(r"[^\s,*]" + "+" * (aspect != "contour")).finditer(source.text, at):
        text = word[0].lower().replace("\u2212", "-")
        if len(values) == MAX_NOTES:
            source.refuse(word.start(), f"there are over {MAX_NOTES:,} notes")
        elif aspect == "rhythm":
            values.append(float(source.number(word.start(), text, "a duration")))
        elif aspect == "contour" and text in _DIRECTIONS:
            values.append(_DIRECTIONS[text])
        elif aspect == "semitones" and re.fullmatch(r"[+-]?[0-9]{1,2}", text):
            values.append(int(text))
        elif aspect == "intervals" and re.fullmatch(r"[+-]?[1-9][0-9]?", text):
            values.append(int(text) - int(np.sign(int(text))))
        else:
            source.refuse(
                word.start(), f"expected {'U, D or R' if aspect == 'contour' else aspect}"
            )
    if len(values) < 1 + (aspect == "rhythm"):
        source.refuse(len(source.text), "expected two or more notes")
    return Outline(aspect, tuple(values))


def _passage(source: _Source, at: int) -> Passage:
    first, at = _place(source, at)
    last = Place(first.bar, None)
    if to := _TO.match(source.text, at):
        last, at = _place(source, to.end())
        if (last.bar, last.beat or math.inf) < (first.bar, first.beat or 1):
            source.refuse(to.end(), "the passage ends before it starts")
    if more := _MORE_BARS.match(source.text, at):
        source.refuse(more.start(), "a passage is one stretch of bars")
    at += source.text.startswith(",", at)
    who = _WHO.fullmatch(" ".join(source.text[at:].split()))
    assert who
    if who["voice"] and not int(who["voice"]):
        source.refuse(at, "voices count from 1")
    voice = int(who["voice"]) if who["voice"] else None
    return Passage(first, last, who["part"], voice, bool(who["chords"]))


def _place(source: _Source, at: int) -> tuple[Place, int]:
    if not (place := _PLACE.match(source.text, at)):
        source.refuse(at, "expected a bar, or bar:beat")
    beat = source.number(place.start("beat"), place["beat"], "a beat") if place["beat"] else None
    if beat is not None and beat < 1:
        source.refuse(place.start("beat"), "beats count from 1")
    return Place(int(place["bar"]), beat), place.end()


def _notes(source: _Source) -> Query:
    notes: list[tuple[Fraction, Fraction, int, int]] = []
    time, length, division, step = Fraction(0), Fraction(1), 1, MIDDLE_C + 3
    for word in _WORD.finditer(source.text):
        names, colon, digits = word[0].partition(":")
        if colon:
            length = source.number(word.end() - len(digits), digits, "a duration")
            division = math.lcm(division, length.denominator)
            if length > _LONGEST_CROTCHETS or division > _FINEST_DIVISION:
                source.refuse(word.end() - len(digits), "the duration is too long or too fine")
        at = word.start()
        for name in [] if names.lower() == "r" else names.split("+"):
            pitch, step = _pitch(source, at, name, step)
            notes.append((time, length, pitch, step))
            if len(notes) > MAX_NOTES:
                source.refuse(at, f"there are over {MAX_NOTES:,} notes")
            at += len(name) + 1
        time += length
    if len({(onset, pitch) for onset, _, pitch, _ in notes}) < 2:
        source.refuse(len(source.text), "expected two or more notes")
    rows = [
        (int(onset * division), int(length * division), *rest) for onset, length, *rest in notes
    ]
    onsets, durations, pitches, steps = np.array(rows).T
    bars = bars_from_signatures([(0, 4, 4)], onsets, durations, division)
    score = make_score(onsets, durations, pitches, division, morphetic=steps, staff=0, bars=bars)
    return Query.whole(score, timed=":" in source.text)


def _pitch(source: _Source, at: int, name: str, last_step: int) -> tuple[int, int]:
    """MIDI and morphetic pitch. Without an octave, a note is the nearest to the one before."""
    if not (note := _NOTE.fullmatch(name)):
        source.refuse(at, "expected a note")
    letter, accidentals, octave = note.groups()
    step = MIDDLE_C + LETTERS.index(letter.upper())
    step = step + 7 * (int(octave) - 4) if octave else last_step + (step - last_step + 3) % 7 - 3
    pitch = int(natural_pitch(np.array(step))) + sum(_ACCIDENTALS[each] for each in accidentals)
    if not 0 <= pitch <= 127:
        source.refuse(at, "the note is outside C-1 to G9")
    return pitch, step
