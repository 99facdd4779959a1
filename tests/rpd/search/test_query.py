from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rpd.search import Query
from rpd.search.outline import Outline
from rpd.search.passage import Passage, Place
from rpd.search.typed import MAX_NOTES, parse_query
from scoreio.errors import ParameterError
from scoreio.spelling import note_name


def names(query):
    return " ".join(map(note_name, query.score.pitch, query.score.morphetic))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("G4 G4 G4 Eb4", "G4 G4 G4 Eb4"),
        ("  g4, g4,g4\te♭4 ", "G4 G4 G4 Eb4"),
        ("G G G Eb", "G4 G4 G4 Eb4"),
        ("G-G-G\u2013Eb", "G4 G4 G4 Eb4"),
        ("C-1-D-1", "C-1 D-1"),
        ("bb3 b c F##4 Fx4 Cb5", "Bb3 B3 C4 F##4 F##4 Cb5"),
        ("C4+E4+G4 r B3", "C4 E4 G4 B3"),
    ],
)
def test_reads_note_names(text, expected):
    query = parse_query(text)
    assert names(query) == expected
    assert not query.timed


def test_a_duration_holds_until_the_next_and_rests_take_time():
    query = parse_query("C4 D4:1/2 E4 r:1.5 F4:0.33 G4 A4:2")
    assert query.timed
    assert query.time.tolist() == pytest.approx([0, 1, 1.5, 3.5, 3.5 + 1 / 3, 3.5 + 2 / 3])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5", Passage(Place(5, None), Place(5, None))),
        ("bars 5 to 6", Passage(Place(5, None), Place(6, None))),
        ("mm. 5\u20136, Viola", Passage(Place(5, None), Place(6, None), "Viola")),
        ("5:1.5-6:3 Viola", Passage(Place(5, Fraction(3, 2)), Place(6, 3), "Viola")),
        ("5 - 6 in Violin  II voice 2", Passage(Place(5, None), Place(6, None), "Violin II", 2)),
        ("0:3-2 1 chords", Passage(Place(0, 3), Place(2, None), "1", None, True)),
    ],
)
def test_reads_passages(text, expected):
    assert parse_query(text) == expected


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("", "'>>>'"),
        ("G4", "'G4>>>'"),
        ("G4 H4 A4", "'G4 >>>H4 A4'"),
        ("G4 C4+Q", "'G4 C4+>>>Q'"),
        ("G4:0 A4", "'G4:>>>0 A4'"),
        ("G4:1/0 A4", "'G4:>>>1/0 A4'"),
        ("G4:99999 A4", "'G4:>>>99999 A4'"),
        ("G4 B9", "'G4 >>>B9'"),
        ("5:1-x", "'5:1->>>x'"),
        ("5:0-6", "'5:>>>0-6'"),
        ("1-2,5", "'1-2>>>,5'"),
        ("G4 B- C", "'G4 >>>B- C'"),
        ("rhythm: 1 x", "'rhythm: 1 >>>x'"),
        ("rhythm: 1", "'rhythm: 1>>>'"),
        ("intervals: 2 0", "'intervals: 2 >>>0'"),
        ("contour: U X", "'contour: U >>>X'"),
        ("6-5", "'6->>>5'"),
        ("C4 " * MAX_NOTES + "D4", ">>>D4'"),
    ],
    ids=lambda value: value[:12],
)
def test_shows_where_a_query_goes_wrong_with_an_example(text, marked):
    with pytest.raises(ParameterError, match=r"at character \d+; write .*like \"") as refusal:
        parse_query(text)
    assert marked in str(refusal.value)
    assert len(str(refusal.value)) < 250


PIECES = ["C4", "bb", "r", "#", ":", "/", ".", "0", "7", "999999999", "-", "+", " ", "\n", "voice "]
PIECES += ["rhythm:", "intervals:", "contour:", "u"]


@settings(max_examples=300)
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_query_or_is_refused_in_one_line(text):
    try:
        outcome = parse_query(text)
    except ParameterError as error:
        outcome = str(error)
    assert isinstance(outcome, Query | Passage | Outline) or len(outcome.splitlines()) == 1
