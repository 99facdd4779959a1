import pytest

from tests.scoreio.notation.scores import measure, mei, read, told
from tests.scoreio.notation.test_mei import VOICE_2, n, named

SHARP, NATURAL = 'accid="s"', 'accid="n"'
STAFF_2 = '</layer></staff><staff n="2"><layer>'
G_MAJOR = '<scoreDef keysig="1s"/>'


def names(score):
    return " ".join(note.partition("@")[0] for note in told(score).split())


def holding(letter, child):
    return f'<note pname="{letter}" oct="4" dur="4">{child}</note>'


def octave(ends, size='dis="8" dis.place="above"'):
    return f'<octave staff="1" {ends} {size}/>'


CASES = {
    "a key in each version's words": (
        '<scoreDef key.sig="2f"/>'
        + measure(n("b") + n("a"))
        + '<scoreDef><keySig sig="3s"/></scoreDef>'
        + measure(n("b") + n("g"))
        + '<staffDef n="1" keysig="0"/>'
        + measure(n("g")),
        "Bb4 A4 B4 G#4 G4",
    ),
    "a key of its own accidentals": (
        '<scoreDef><keySig><keyAccid pname="b" accid="f"/><keyAccid pname="f" accid="s"/>'
        "</keySig></scoreDef>" + measure(n("b") + n("f")) + G_MAJOR + measure(n("b")),
        "Bb4 F#4 B4",
    ),
    "a key that changes within a bar, for every voice": (
        measure(n("f") + '<keySig sig="2s"/>' + n("f") + VOICE_2 + n("c") + n("c")),
        "C4 F4 C#4 F#4",
    ),
    "what a note states wins, and is not carried": (
        G_MAJOR + measure(n("f", 4, 'accid.ges="n"') + n("f")),
        "F4 F#4",
    ),
    "an accidental lasts for its bar and octave": (
        measure(n("c", 8, SHARP) + n("c", 8).replace('oct="4"', 'oct="5"') + n("c"))
        + measure(n("c")),
        "C#4 C5 C#4 C4",
    ),
    "a natural lasts too": (G_MAJOR + measure(n("f", 4, NATURAL) + n("f")), "F4 F4"),
    "an accidental passes between voices in order of time": (
        measure(n("c", 8) + n("d", 8) + n("c") + VOICE_2 + n("d", 8, SHARP) + n("c", 8, SHARP)),
        "C4 D#4 C#4 D#4 C#4",
    ),
    "but not between staves": (measure(n("c", 2, SHARP) + STAFF_2 + n("d") + n("c")), "C#4 D4 C4"),
    "a grace note's accidental lasts": (
        measure(n("c", 8, f'grace="acc" {SHARP}') + n("d") + n("c")),
        "D4 C#4",
    ),
    "an editor's accidental is for one note": (
        measure(holding("c", f'<supplied><accid {SHARP} func="edit"/></supplied>') + n("c")),
        "C#4 C4",
    ),
    "a tie carries its accidental, to its own note only": (
        measure(n("c", 2, f'{SHARP} tie="i"')) + measure(n("c", 4, 'tie="t"') + n("c")),
        "C#4 C4",
    ),
    "so does a tie with no end": (
        G_MAJOR
        + measure(n("f", 2, f"{NATURAL} {named('a')}"), '<tie startid="#a"/>')
        + measure(n("f") + n("f")),
        "F4 F#4",
    ),
    "an octave line by ids, to a rest": (
        measure(n("c") + n("d", 4, named("a")), octave('startid="#a" endid="#z"'))
        + measure(n("e") + f'<rest dur="8" {named("z")}/>' + n("f", 8)),
        "C4 D5 E5 F4",
    ),
    "two octaves down by beats, on one staff": (
        measure(n("c") + n("d"), octave('tstamp="2" tstamp2="1m+1"', 'dis="15" dis.place="below"'))
        + measure(n("e") + n("f") + STAFF_2 + n("g", 2)),
        "C4 D2 E2 G4 F4",
    ),
    "a stated octave is not moved again": (
        measure(n("c", 4, 'oct.ges="5"') + n("d"), octave('tstamp="1" tstamp2="0m+2"')),
        "C5 D5",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_notes_sound_as_printed(tmp_path, case):
    section, expected = CASES[case]
    score = read(tmp_path, mei(section))
    assert names(score) == expected


@pytest.mark.parametrize(("key", "sounding"), [("3s", "E4 D4"), ("4s", "E4 D#4")])
def test_a_key_for_the_score_is_transposed_for_a_clarinet_in_a(tmp_path, key, sounding):
    section = f'<scoreDef keysig="{key}"/>' + measure(n("g") + n("f"))
    text = mei(section, 'keysig="0" trans.semi="-3" trans.diat="-2"', 'keysig="3s"')
    assert names(read(tmp_path, text)) == sounding


def test_a_horn_stays_without_a_key(tmp_path):
    section = '<scoreDef keysig="1s"/>' + measure(n("f", 2))
    text = mei(section, 'keysig="0" trans.semi="-7" trans.diat="-4"', 'keysig="2f"')
    assert names(read(tmp_path, text)) == "Bb3"


def test_a_stated_concert_pitch_is_not_transposed_again(tmp_path):
    notes = n("e", 4, 'pname.ges="d"') + n("e")
    assert names(read(tmp_path, mei(measure(notes), 'trans.semi="-2"'))) == "D4 D4"


def test_a_new_movement_starts_without_a_key(tmp_path):
    first, second = mei(measure(n("f", 2)), 'keysig="1s"'), mei(measure(n("f", 2)))
    text = first.partition("</body>")[0] + second.partition("<body>")[2]
    assert names(read(tmp_path, text)) == "F#4 F4"


def test_microtones_take_the_nearest_semitone_and_say_so(tmp_path):
    score = read(tmp_path, mei(measure(n("c", 4, 'accid="3qs"') + n("b", 4, 'accid="kmf"'), n=7)))
    assert names(score) == "C#4 Bb4"
    (assumed,) = score.assumed
    assert "microtone" in assumed
    assert "bar 7" in assumed
