import re

import pytest

from scoreio.errors import InputError, LimitError
from scoreio.notation.engraver import as_mei
from scoreio.notation.read import read_notation
from scoreio.notation.xml_file import XML_ID
from tests.scoreio.notation.scores import kern, read, told

CASES = {
    "a spine splits, joins and splits again": (
        "**kern; *^; 4c,4e; *v,*v; 4d; *^; 4e,8g; .,8a; *v,*v; *-",
        "C4@0+1 E4@0+1 D4@1+1 E4@2+1 G4@2+1/2 A4@5/2+1/2",
    ),
    "ties within a chord": (
        "**kern; *M2/4; =1; [4c 4e; 4c_ [4g; =2; 4c] 4g]; 4d; *-",
        "C4@0+3 E4@0+1 G4@1+2 D4@3+1",
    ),
    "breves, longs and rational durations": (
        "**kern; 0C; 00D; 3%2E; 4..F#; *-",
        "C3@0+8 D3@8+16 E3@24+8/3 F#3@80/3+7/4",
    ),
    "grace notes and groupetti take no time": (
        "**kern,**kern; *M2/4,*M2/4; .,8ddq; 4C,4cc; .,16b-Q; =2,=2; 2D,2dd; *-,*-",
        "C3@-1+1 C5@-1+1 D3@0+2 D5@0+2",
    ),
    "a tremolo keeps its notes": (
        "**kern; *tremolo; 8cL; 8cJ; *Xtremolo; *-",
        "C4@0+1/2 C4@1/2+1/2",
    ),
    "a spine is added": (
        "**kern; 4c; *+; *,**kern; 4d,4ff; *-,*-",
        "C4@0+1 D4@1+1 F5@1+1",
    ),
    "other spines, placed rests and percussion add nothing": (
        "**kern,**kern,**text; *clefX,*,*; 4e,4rdd,a; 4e,4BB-,bed; *-,*-,*-",
        "Bb2@1+1",
    ),
    "a note may sound across a barline": (
        "**kern,**kern; *M2/4,*M2/4; =1,=1; 1C,2c; =2,=2; .,2d; =3,=3; 2D,2e; *-,*-",
        "C3@0+4 C4@0+2 D4@2+2 D3@4+2 E4@4+2",
    ),
    "a semibreve rest fills any bar": (
        "**kern,**kern; *M3/4,*M3/4; =1,=1; 1r,2.c; =2,=2; 2.C,2.d; *-,*-",
        "C4@0+3 C3@3+3 D4@3+3",
    ),
    "a section may start under a held note": (
        "**kern,**kern; *M2/4,*M2/4; =1,=1; 2C,4c; *>B,*>B; .,4d; =2,=2; 2D,2e; *-,*-",
        "C3@0+2 C4@0+1 D4@1+1 D3@2+2 E4@2+2",
    ),
    "R is an unpitched note, or the turn that ends a trill": (
        "**kern; 4cTR; 4Re; 4dtR; *-",
        "C4@0+1 D4@2+1",
    ),
    "a chord lasts as long as its first note": (
        "**kern; *M2/4; =1; 4.g 4d; 8f; =2; 2e; *-",
        "D4@0+1 G4@0+3/2 F4@3/2+1/2 E4@2+2",
    ),
    "a chord's shorter note leads on where the barline calls for it": (
        "**kern; *M2/4; =1; 2c 4e; 4f; =2; 2g; *-",
        "C4@0+2 E4@0+1 F4@1+1 G4@2+2",
    ),
    "a chord's shorter note leads on where another spine calls for it": (
        "**kern,**kern; 2C,2c 4e; .,4f; 4D,4g; *-,*-",
        "C3@0+2 C4@0+2 E4@0+1 F4@1+1 D3@2+1 G4@2+1",
    ),
    "one q makes a grace chord, wherever it stands": (
        "**kern; 4c; 8qa 8f; 8b 8ddq; 4g; *-",
        "C4@0+1 G4@1+1",
    ),
    "a tie that is never closed reaches the next note": (
        "**kern; [4c; 4c; 4c; *-",
        "C4@0+2 C4@2+1",
    ),
    "an ossia is left out": (
        "**kern; *^; *S/sic,*S/ossia; 4c,4e; *v,*v; 4d; *-",
        "C4@0+1 D4@1+1",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_notes(tmp_path, case):
    text, expected = CASES[case]
    assert told(read(tmp_path, kern(text))) == expected


def test_the_rightmost_spine_is_the_top_staff_even_after_an_exchange(tmp_path):
    music = "*M2/4,*M2/4; 4C,4c; *x,*x; =1,=1; 2d,2D; *-,*-"
    text = f'!!!OTL: Duo; **kern,**kern; *Icello,*I"Viola; {music}'
    score = read(tmp_path, kern(text))
    assert (score.title, score.staff_names) == ("Duo", ("Viola", "Cello"))
    assert score.staff.tolist() == [1, 0, 1, 0]
    assert score.bars.number.tolist() == [0, 1]


def test_the_top_part_is_the_first_of_a_unison_as_in_other_formats(tmp_path):
    score = read(tmp_path, kern("**kern,**kern; 2c,4c; .,4d; *-,*-"))
    assert (told(score), score.written.staff.tolist()) == ("C4@0+1 D4@1+1", [0, 1, 0])


def test_a_spine_that_falls_short_is_recorded(tmp_path):
    score = read(tmp_path, kern("**kern,**kern; =5,=5; 4C,4c; .,4d; 4D,4e; *-,*-"))
    assert told(score) == "C3@0+1 C4@0+1 D4@1+1 D3@2+1 E4@2+1"
    assert re.fullmatch(r"A spine that falls short.*once, in bar 5\)\.", *score.assumed)


def test_ids_are_those_that_verovio_engraves(tmp_path):
    text = (
        "!!!filter: extract -s 1; **kern,**kern; *M2/4,*M2/4; =1,=1; *,*^; 2C 2G,4e,4c; ; "
        "*tremolo,*,*; .,4f,4d; .,16gQ,.; *,*v,*v; =2,=2; 8CL,2e; 8C,.; 8C,.; 8CJ,.; ==,==; *-,*-"
    )
    score = read(tmp_path, kern(text))
    drawn = {note.get(XML_ID): note.get("pname") for note in as_mei(score.notation).iter("note")}
    assert "".join(drawn[name] for name in score.note_id) == "cgcedfceccc"


def test_latin_1_comments_and_windows_line_ends(tmp_path):
    path = tmp_path / "old.krn"
    path.write_bytes(b"!!!COM: Dvor\xe1k\r\n**kern\r\n4c\r\n*-\r\n\x1a")
    assert told(read_notation(path)) == "C4@0+1"


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("**kern,**kern; =7,=7; 4C,8c; 4D,4d; *-,*-", InputError, "bar 7, line 4: .*disagree"),
        (
            "**kern,**kern; *M2/4,*M2/4; =7,=7; 2C,2c; 4D,.; 4E,4d; =8,=8; *-,*-",
            InputError,
            "bar 7, line 7: .*overfill",
        ),
        ("**kern,**kern; =3,=3; 4C 4c; *-,*-", InputError, "bar 3, line 3: .*for 2 spines"),
        ("**kern; =2; 4c", InputError, "bar 2, the file is cut short"),
        ("", InputError, "the file is empty"),
        ("**kern; c; *-", InputError, "line 2: 'c' has no duration"),
        ("**kern; 4c; *-; **kern; 4d; *-", InputError, "line 4: there is more after"),
        ("**mens; sc; *-", InputError, r"it has no \*\*kern spine"),
        ("onset,pitch; 0,60", InputError, "line 1: it is not kern"),
        ("**kern; =1; 1%99999999c; *-", LimitError, "bar 1, line 3: .*1,000 crotchets"),
    ],
)
def test_refusals_name_the_place_and_cause(tmp_path, text, error, cause):
    with pytest.raises(error, match=f"score.krn: {cause}"):
        read(tmp_path, kern(text))
