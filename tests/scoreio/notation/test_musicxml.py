import pytest

from scoreio.errors import InputError, LimitError
from tests.scoreio.notation.scores import attributes, backup, musicxml, note, read, told

START, STOP = '<tie type="start"/>', '<tie type="stop"/>'
CONTINUE = '<notations><tied type="continue"/></notations>'
CHORD, GRACE = "<chord/>", "<grace/>"
LOWER = "<voice>5</voice><staff>2</staff>"
TRIPLET = (
    "<type>eighth</type><time-modification><actual-notes>3</actual-notes>"
    "<normal-notes>2</normal-notes></time-modification>"
)
TWO_STAVES = "<staves>2</staves>"


def transpose(semitones, steps, octaves=0):
    return (
        f"<transpose><diatonic>{steps}</diatonic><chromatic>{semitones}</chromatic>"
        f"<octave-change>{octaves}</octave-change></transpose>"
    )


CASES = {
    "the note after grace notes keeps its onset": (
        [attributes() + note("C4", 2) + note("E4", None, before=GRACE) + note("D4", 2)],
        "C4@0+2 D4@2+2",
    ),
    "a tie from a grace note leaves the main note": (
        [attributes() + note("D4", None, START, GRACE) + note("D4", 4, STOP)],
        "D4@0+4",
    ),
    "tied notes are one attack, within a chord too": (
        [
            attributes() + note("C4", 4, START) + note("E4", 4, before=CHORD),
            note("C4", 2, STOP + START) + note("E4", 2, before=CHORD) + note("C4", 2, STOP),
        ],
        "C4@0+8 E4@0+4 E4@4+2",
    ),
    "a tie may be said to continue": (
        [attributes() + note("C4", 2, START) + note("C4", 1, CONTINUE) + note("C4", 1, STOP)],
        "C4@0+4",
    ),
    "a tie carries its accidental over the barline": (
        [attributes() + note("F#4", 4, START), note("F4", 4, STOP)],
        "F#4@0+8",
    ),
    "a broken chord is tied across a gap": (
        [attributes() + note("C4", 1, START) + note("E4", 1) + note("C4", 2, STOP)],
        "C4@0+4 E4@1+1",
    ),
    "an accidental reaches no other staff or octave": (
        [
            attributes(extra=TWO_STAVES)
            + note("F#4", 2, "<accidental>sharp</accidental>")
            + note("F5", 2)
            + backup(4)
            + note("r", 2, LOWER)
            + note("F4", 2, LOWER)
        ],
        "F#4@0+2 F4@2+2 F5@2+2",
    ),
    "staves may have different keys": (
        [
            attributes(
                extra='<key number="1"><fifths>1</fifths></key>'
                f'<key number="2"><fifths>-1</fifths></key>{TWO_STAVES}'
            )
            + note("F#4", 4)
            + backup(4)
            + note("F3", 2, LOWER)
            + note("Bb3", 2, LOWER)
        ],
        "F3@0+2 F#4@0+4 Bb3@2+2",
    ),
    "a pickup is negative": ([attributes() + note("G3", 1), note("C4", 4)], "G3@-1+1 C4@0+4"),
    "rounded triplets are exact, also after a backup into them": (
        [
            attributes(256, "1/4")
            + "".join(note(n, d, TRIPLET) for n, d in (("C4", 85), ("D4", 85), ("E4", 86)))
            + backup(171)
            + note("G3", 85, TRIPLET),
            note("F4", 256),
        ],
        "C4@0+1/3 G3@1/3+1/3 D4@1/3+1/3 E4@2/3+1/3 F4@1+1",
    ),
    "a semibreve rest fills a bar of 6/8": (
        [attributes(2, "6/8") + note("r", 8, "<type>whole</type>"), note("C4", 6)],
        "C4@3+3",
    ),
    "a voice after a bar's rest starts at the barline, backup or not": (
        [
            attributes() + note("r", 4, "<voice>1</voice>") + note("C4", 4, "<voice>2</voice>"),
            note("D4", 4),
        ],
        "C4@0+4 D4@4+4",
    ),
    "an empty measure lasts a bar": (
        [attributes() + note("C4", 4), "", note("D4", 4)],
        "C4@0+4 D4@8+4",
    ),
    "transposition may change": (
        [
            attributes(extra=transpose(-2, -1)) + note("C5", 4),
            f"<attributes>{transpose(-3, -2, -1)}</attributes>" + note("C5", 4),
        ],
        "Bb4@0+4 A3@4+4",
    ),
    "missing divisions are taken from the first note": (
        [note("C4", 10080, "<type>quarter</type>") + note("D4", 20160, "<type>half</type>")],
        "C4@0+1 D4@1+2",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_notes(tmp_path, case):
    measures, expected = CASES[case]
    assert told(read(tmp_path, musicxml(measures))) == expected


def test_parts_stay_together_after_an_overfull_bar(tmp_path):
    upper = [attributes() + note("C5", 5), note("D5", 4)]
    lower = [attributes() + note("C3", 4), note("D3", 4)]
    assert told(read(tmp_path, musicxml(upper, lower))) == "C3@0+4 C5@0+5 D3@5+4 D5@5+4"


def test_names_staves_voices_and_ids_are_kept(tmp_path):
    viola = [attributes() + note("C4", 4).replace("<note>", '<note id="mine">')]
    piano = [
        attributes(extra=TWO_STAVES)
        + backup(4).join(
            note(name, 4, extra)
            for name, extra in (
                ("E5", "<voice>1</voice>"),
                ("C4", "<voice>2</voice>"),
                ("C2", LOWER),
            )
        )
    ]
    title = "<work><work-title>Duo</work-title></work><movement-title>Largo</movement-title>"
    score = read(tmp_path, musicxml(viola, piano, names=["Viola", "Piano"], header=title, first=17))
    assert score.staff_names == ("Viola", "Piano", "Piano")
    assert score.written.staff.tolist() == [2, 0, 1, 1]
    assert score.written.voice.tolist() == [0, 0, 1, 0]
    assert (score.note_id[1], score.title, score.bars.number.tolist()) == (
        "mine",
        "Duo: Largo",
        [17],
    )
    assert not score.estimated


def test_a_title_is_not_said_twice(tmp_path):
    header = '<work><work-title>"Air"</work-title></work><movement-title>Air in G</movement-title>'
    assert read(tmp_path, musicxml([note("C4", 1)], header=header)).title == "Air in G"


def test_a_bar_split_by_a_repeat_sign_is_one_bar(tmp_path):
    measures = [attributes() + note("G3", 1), note("C4", 3), note("G4", 1), note("C5", 4)]
    bars = read(tmp_path, musicxml(measures, first=0)).bars
    assert (bars.start.tolist(), bars.number.tolist()) == ([-4, 0, 4], [0, 1, 3])


def test_timewise_equals_partwise(tmp_path):
    bars = [attributes() + note("C4", 4), note("D4", 4)]
    timewise = "".join(f'<measure number="1"><part id="P">{bar}</part></measure>' for bar in bars)
    assert told(read(tmp_path, f"<score-timewise>{timewise}</score-timewise>")) == "C4@0+4 D4@4+4"


@pytest.mark.parametrize(
    ("parts", "error", "cause"),
    [
        ([[note("C4", 1), note("D4", 10**12)]], LimitError, "bar 2: .*1,000 crotchets"),
        ([[note("C4", "1e999999")]], InputError, "bar 1: a duration is '1e999999'"),
        ([[note("C4", -1)]], InputError, "bar 1: a duration is negative"),
        ([[attributes(0) + note("C4", 1)]], InputError, "bar 1: <divisions> is 0"),
        ([[note("B9", 1)]], InputError, "bar 1: .*outside MIDI's range"),
        ([[note("r", 4)]], InputError, "no pitched notes"),
        (
            [
                [attributes() + note("C4", 4), *[note("C4", 4)] * 2],
                [attributes(time="3/4") + note("C3", 3), *[note("C3", 3)] * 3],
            ],
            InputError,
            "bar 1: parts in different metres do not share",
        ),
    ],
)
@pytest.mark.parametrize("many_notes", [0, 100], ids=["as a large file", "as a small file"])
def test_refusals_name_the_bar_and_cause(tmp_path, monkeypatch, many_notes, parts, error, cause):
    monkeypatch.setattr("scoreio.notation.musicxml.read._MANY_NOTES", many_notes)
    with pytest.raises(error, match=f"score.musicxml: .*{cause}"):
        read(tmp_path, musicxml(*parts))


def test_a_part_that_skips_a_bar_is_refused(tmp_path):
    text = musicxml([note("C4", 4)] * 2, [note("C3", 4)] * 3).replace('"2"', '"3"', 1)
    with pytest.raises(InputError, match="bar 2: one of the parts lacks"):
        read(tmp_path, text)
