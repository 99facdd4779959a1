"""What notation programs leave unsaid or hide, and the like cases that must be left alone."""

import re
import zipfile
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from scoreio.errors import InputError
from scoreio.load import load_score
from scoreio.selection import select
from scoreio.tables.note_table import score_from_table
from tests.scoreio.notation.scores import attributes, backup, musicxml, note, read, told

START, STOP = '<tie type="start"/>', '<tie type="stop"/>'
SECOND, LOWER = "<voice>2</voice>", "<voice>5</voice><staff>2</staff>"
TRILL = "<notations><ornaments><trill-mark/></ornaments></notations>"
REPEAT = '<barline><repeat direction="backward"/></barline>'
TWO_FOUR, SIX_EIGHT = attributes(2, "2/4"), attributes(2, "6/8")
OCTAVE_DOWN = "<transpose><chromatic>0</chromatic><octave-change>-1</octave-change></transpose>"
TAB = attributes(extra=f"<clef><sign>TAB</sign></clef>{OCTAVE_DOWN}")
OPEN_A = "<notations><technical><string>5</string><fret>0</fret></technical></notations>"


def hidden(names, duration, extra=SECOND):
    notes = "".join(note(name, duration, extra) for name in names.split())
    return notes.replace("<note>", '<note print-object="no">')


def style(sign, staff=""):
    return f"<attributes><measure-style {staff}>{sign}</measure-style></attributes>"


def repeats(bars, staff=""):
    return style(f'<measure-repeat type="start">{bars}</measure-repeat>', staff)


def altered(name, alter):
    return note(name, 1).replace("</step>", f"</step><alter>{alter}</alter>")


NO_MORE_REPEATS = style('<measure-repeat type="stop"/>')
THREE_BARS_REST = style("<multiple-rest>3</multiple-rest>") + note("r", 4)

# Each case has its parts, its notes, and a pattern for the one assumption that it needs, if any.
CASES = {
    "a chain of ties with no stops": (
        [[attributes() + note("C4", 4, START), note("C4", 2, START) + note("C4", 1) * 2]],
        "C4@0+7 C4@7+1",
        "tie with no end.*2 times, first in bar 1",
    ),
    "a tie with no stop stays in its voice": (
        [[note("C4", 1, START) + note("C4", 2) + backup(2) + note("C4", 1, SECOND)]],
        "C4@0+3 C4@1+1",
        "tie with no end",
    ),
    "a tie into a rest or another pitch is let ring": (
        [[note("C4", 1, START) + note("r", 1) + note("C4", 1, START) + note("C#4", 1)]],
        "C4@0+1 C4@2+1 C#4@3+1",
        "",
    ),
    "a tie does not reach another part": (
        [[note("C4", 1, START) + note("r", 1)], [note("r", 1) + note("C4", 1)]],
        "C4@0+1 C4@1+1",
        "",
    ),
    "a tie at a repeat sign leads back": (
        [[attributes() + note("C4", 4, START) + REPEAT, note("C4", 4)]],
        "C4@0+4 C4@4+4",
        "",
    ),
    "a trill in hidden notes": (
        [[attributes(2) + note("C5", 4, TRILL) + backup(4) + hidden("D5 C5 B4 C5", 1)]],
        "C5@0+2",
        "ornament.*4 times",
    ),
    "a hidden mordent with no sign": (
        [[attributes(8) + note("C5", 8) + backup(8) + hidden("C5 B4", 1) + hidden("C5", 6)]],
        "C5@0+1",
        "ornament.*3 times",
    ),
    "a hidden tremolo with no sign": (
        [[attributes() + note("C5", 4) + backup(4) + hidden("C5 C5 C5 C5", 1)]],
        "C5@0+4",
        "ornament.*4 times",
    ),
    "a hidden note that alone carries the melody": (
        [[attributes() + note("C5", 2, TRILL) + hidden("D5 E5", 1, "")]],
        "C5@0+2 D5@2+1 E5@3+1",
        "",
    ),
    "a hidden line far from a trill": (
        [[attributes() + note("C5", 2, TRILL) + backup(2) + hidden("E4 F4", 1)]],
        "E4@0+1 C5@0+2 F4@1+1",
        "",
    ),
    "a hidden line near a plain note": (
        [[attributes() + note("C5", 3) + backup(3) + hidden("D5 E5 D5", 1)]],
        "C5@0+3 D5@0+1 E5@1+1 D5@2+1",
        "",
    ),
    "a hidden note prolongs a tie": (
        [[attributes() + note("C5", 2, START) + hidden("C5", 2, STOP)]],
        "C5@0+4",
        "",
    ),
    "a hidden rest past the barline": (
        [[TWO_FOUR + note("C4", 4) + hidden("r", 1, ""), note("D4", 4)]],
        "C4@0+2 D4@2+2",
        "hidden rest.*once, in bar 1",
    ),
    "a hidden rest fills a bar or delays a note": (
        [
            [
                TWO_FOUR + note("C4", 2) + hidden("r", 2, ""),
                hidden("r", 2, "") + note("D4", 4),
                note("E4", 4),
            ]
        ],
        "C4@0+1 D4@3+2 E4@5+2",
        "",
    ),
    "2/4 under 6/8, with a pickup": (
        [[SIX_EIGHT + note("G4", 3), note("C5", 6)], [TWO_FOUR + note("G3", 2), note("C3", 2) * 2]],
        "G3@-3/2+3/2 G4@-3/2+3/2 C3@0+3/2 C5@0+3 C3@3/2+3/2",
        "2/4.*6/8.*2 times",
    ),
    "6/8 under a bar's rest in 2/4": (
        [[TWO_FOUR + note("r", 4), note("C5", 4)], [SIX_EIGHT + note("C3", 3) * 2, note("r", 6)]],
        "C3@0+1 C3@1+1 C5@2+2",
        "6/8.*2/4.*once",
    ),
    "a staff with a metre of its own": (
        [
            [
                attributes(
                    2, "2/4", '<time number="2"><beats>6</beats><beat-type>8</beat-type></time>'
                )
                + note("C5", 4)
                + backup(4)
                + note("C3", 3, LOWER) * 2,
                note("D5", 4),
            ]
        ],
        "C3@0+1 C5@0+2 C3@1+1 D5@2+2",
        "6/8.*2/4",
    ),
    "another signature over durations that already fit": (
        [[TWO_FOUR + note("C5", 4)], [SIX_EIGHT + note("C3", 2) * 2]],
        "C3@0+1 C5@0+2 C3@1+1",
        "",
    ),
    "two bars repeat until the stop": (
        [
            [
                attributes() + note("C4", 4),
                note("D4", 4),
                repeats(2),
                "",
                "",
                NO_MORE_REPEATS,
                note("E4", 4),
            ]
        ],
        "C4@0+4 D4@4+4 C4@8+4 D4@12+4 C4@16+4 E4@24+4",
        "repeats.*3 times, first in bar 3",
    ),
    "one staff repeats while the other rests": (
        [
            [
                attributes() + note("C5", 4) + backup(4) + note("C3", 4, LOWER),
                repeats(1, 'number="2"'),
            ]
        ],
        "C3@0+4 C5@0+4 C3@4+4",
        "repeats",
    ),
    "notes under a repeat sign are not doubled": (
        [[attributes() + note("C4", 4), repeats(1) + note("D4", 4), note("r", 4), note("E4", 4)]],
        "C4@0+4 D4@4+4 E4@12+4",
        "",
    ),
    "three bars' rest in one measure": (
        [[attributes() + note("C4", 4), THREE_BARS_REST, note("D4", 4)]],
        "C4@0+4 D4@16+4",
        "several bars.*once, in bar 2",
    ),
    "three bars' rest in three measures": (
        [[attributes() + note("C4", 4), THREE_BARS_REST, note("r", 4), "", note("D4", 4)]],
        "C4@0+4 D4@16+4",
        "",
    ),
    "a stale sign for three bars' rest while another part plays": (
        [[attributes() + THREE_BARS_REST, note("D4", 4)], [attributes() + note("C3", 4), ""]],
        "C3@0+4 D4@4+4",
        "",
    ),
    "tablature at sounding pitch": ([[TAB + note("A2", 4, OPEN_A)]], "A2@0+4", ""),
    "tablature at written pitch": ([[TAB + note("A3", 4, OPEN_A)]], "A2@0+4", ""),
    "microtones": (
        [[altered("C4", "0.5") + altered("E4", "-1.5") + altered("F4", "0.67")]],
        "C4@0+1 Eb4@1+1 F#4@2+1",
        "microtone.*3 times",
    ),
    "a time signature of 0/0": (
        [[attributes(time="0/0") + note("C4", 3), note("D4", 3)]],
        "C4@0+3 D4@3+3",
        "time signature",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_notes_and_assumptions(tmp_path, case):
    parts, notes, words = CASES[case]
    score = read(tmp_path, musicxml(*parts))
    assert told(score) == notes
    assert len(score.assumed) == bool(words)
    assert re.search(words, "".join(score.assumed))


def test_a_part_may_skip_the_bars_of_its_long_rest(tmp_path):
    resting = [attributes() + THREE_BARS_REST, note("D5", 4)]
    text = musicxml(resting, [attributes() + note("C3", 4), "", "", note("D3", 4)])
    score = read(tmp_path, text.replace('number="2"', 'number="4"', 1))
    assert (told(score), score.bars.number.tolist()) == ("C3@0+4 D3@12+4 D5@12+4", [1, 2, 3, 4])


def test_varied_tuplets_are_rounded_as_in_a_table(tmp_path):
    counts = [7, 11, 13, 17, 19, 23, *[4] * 10]
    bars = [attributes(count, "1/4") + note("C4", 1) * count for count in counts]
    lengths = [Fraction(1, count) for count in counts for _ in range(count)]
    onsets = np.array([0, *accumulate(lengths)][:-1], float)
    score = read(tmp_path, musicxml(bars))
    table = score_from_table({"onset": onsets, "pitch": [60] * len(onsets)})
    assert score.ticks_per_crotchet == table.ticks_per_crotchet == 4 * 23 * 19 * 17 * 13
    assert score.onset.tolist() == table.onset.tolist()
    np.testing.assert_allclose(score.onset / score.ticks_per_crotchet, onsets, atol=6e-6)
    assert score.duration[:-1].tolist() == np.diff(score.onset).tolist()
    assert "rounded" in score.assumed[0]
    assert "rounded" in table.assumed[0]


def test_assumptions_outlast_a_selection(tmp_path):
    score = read(tmp_path, musicxml([altered("C4", "0.5"), note("D4", 1)]))
    expected = ("A microtone was read as the nearest semitone (once, in bar 1).",)
    assert select(score, bars="2").assumed == expected


def test_an_archive_with_one_score_needs_no_sound_container(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.mxl", "w") as archive:
        archive.writestr("META-INF/container.xml", "<container>")
        archive.writestr("a.xml", musicxml([note("C4", 1)]))
    assert told(load_score(tmp_path / "a.mxl")) == "C4@0+1"


@pytest.mark.parametrize(("label", "actual"), [("UTF-16", "utf-8"), ("UTF-8", "latin-1")])
def test_a_false_encoding_is_named(tmp_path, label, actual):
    text = f'<?xml version="1.0" encoding="{label}"?>' + musicxml([note("C4", 1)], names=["Flûte"])
    (tmp_path / "a.xml").write_text(text, actual)
    with pytest.raises(InputError, match="not in the encoding"):
        load_score(tmp_path / "a.xml")


@pytest.mark.parametrize(
    ("name", "way"), [("a.MSCZ", "MuseScore and export"), ("a.abc", "abc2xml")]
)
def test_other_programs_files_are_told_how_to_export(tmp_path, name, way):
    with pytest.raises(InputError, match=way):
        load_score(tmp_path / name)
