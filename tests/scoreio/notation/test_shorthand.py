"""Music that a file implies rather than spells out: repeat signs, spans and hidden ornaments."""

import pytest

from scoreio.errors import InputError
from tests.scoreio.notation.scores import attributes, kern, measure, mei, musicxml, note, read, told


def n(name, value=4, extra=""):
    return f'<note pname="{name[0]}" oct="{name[1]}" dur="{value}" {extra}/>'


def beat_repeat(kind, inside=""):
    sign = f'<beat-repeat type="{kind}">{inside}</beat-repeat>'
    return f"<attributes><measure-style>{sign}</measure-style></attributes>"


def over_the_barline(span):
    """Six triplet quavers, of which the barline parts the first three from the rest."""
    first = n("c4") + n("d4", 8, 'xml:id="a"') + n("e4", 8) + n("f4", 8)
    second = n("g4", 8) + n("a4", 8) + n("b4", 8, 'xml:id="b"') + n("c5")
    return mei(measure(first, f"<tupletSpan {span}/>") + measure(second) + measure(n("d5", 2)))


@pytest.mark.parametrize(
    "ends", ['startid="#a" endid="#b"', 'plist="#a #b"', 'staff="1" tstamp="2" tstamp2="1m+1.667"']
)
def test_a_tuplet_span_crosses_a_barline(tmp_path, ends):
    assert told(read(tmp_path, over_the_barline(f'num="6" numbase="4" {ends}'))) == (
        "C4@0+1 D4@1+1/3 E4@4/3+1/3 F4@5/3+1/3 G4@2+1/3 A4@7/3+1/3 B4@8/3+1/3 C5@3+1 D5@4+2"
    )


@pytest.mark.parametrize("span", ['startid="#a" endid="#b"', 'num="3" startid="#a" endid="#z"'])
def test_a_tuplet_span_with_no_end_or_no_number_does_not_cross_it(tmp_path, span):
    with pytest.raises(InputError, match="bar 1: a <tupletSpan> does not end"):
        read(tmp_path, over_the_barline(span))


def test_a_bare_five_fills_a_dotted_beat(tmp_path):
    bar = f'<tuplet num="5">{n("c4", 16) * 5}</tuplet>' + n("f4", 4, 'dots="1"')
    score = read(tmp_path, mei(measure(bar), metre='meter.count="6" meter.unit="8"'))
    assert told(score).endswith("C4@6/5+3/10 F4@3/2+3/2")
    assert "fills its bar" in score.assumed[0]


def test_an_octave_line_may_list_its_notes(tmp_path):
    bar = n("c4", 8, 'xml:id="a"') + n("d4", 8, 'xml:id="b"') + n("e4")
    line = '<octave dis="8" dis.place="above" plist="#a #b"/>'
    assert told(read(tmp_path, mei(measure(bar, line)))) == "C5@0+1/2 D5@1/2+1/2 E4@1+1"


def test_a_repeated_note_keeps_the_accidental_that_it_had(tmp_path):
    bars = measure(n("f4", 4, 'accid="s"') + n("f4")) + measure("<beatRpt/>" + n("f4"))
    assert told(read(tmp_path, mei(bars))) == "F#4@0+1 F#4@1+1 F#4@2+1 F4@3+1"


def test_empty_beats_under_a_sign_repeat_the_one_before(tmp_path):
    first = attributes(2, "2/4") + note("C4", 1) + note("E4", 1) + beat_repeat("start")
    bars = [first + note("r", 2), note("r", 2) + beat_repeat("stop") + note("r", 2), note("G4", 4)]
    score = read(tmp_path, musicxml(bars))
    assert told(score) == "C4@0+1/2 E4@1/2+1/2 C4@1+1/2 E4@3/2+1/2 C4@2+1/2 E4@5/2+1/2 G4@4+2"
    assert "2 times" in score.assumed[0]


def test_a_beat_repeat_may_state_its_length_and_leaves_written_notes_alone(tmp_path):
    start = beat_repeat("start", "<slash-type>half</slash-type>")
    first = attributes() + note("C4", 1) + note("E4", 1) + start + note("r", 2)
    score = read(tmp_path, musicxml([first, note("G4", 4)]))
    assert told(score) == "C4@0+1 E4@1+1 C4@2+1 E4@3+1 G4@4+4"


def test_kern_leaves_out_a_hidden_trill_but_not_a_hidden_melody(tmp_path):
    trill = "*^;4cT,16cyy;.,16dyy;.,16cyy;.,16dyy;*v,*v"
    score = read(tmp_path, kern(f"**kern;*M1/4;=1;{trill};=2;8eyy;8fyy;*-"))
    assert told(score) == "C4@0+1 E4@1+1/2 F4@3/2+1/2"
