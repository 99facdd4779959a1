import pytest

from scoreio.errors import InputError
from tests.scoreio.notation.scores import measure, mei, read, told


def n(letter, dur=4, more=""):
    return f'<note pname="{letter}" oct="4" dur="{dur}" {more}/>'


def named(name):
    return f'xml:id="{name}"'


TRIPLET = n("c", 8, named("a")) + n("d", 8) + n("e", 8, named("z")) + n("f")
SPAN = '<tupletSpan startid="#a" endid="#z" num="3" numbase="2"/>'
IN_TRIPLETS = "C4@0+1/3 D4@1/3+1/3 E4@2/3+1/3 F4@1+1"

CASES = {
    "a tuplet given by a span": (measure(TRIPLET, SPAN), IN_TRIPLETS),
    "a tuplet given both ways": (
        measure(f'<tuplet num="3">{TRIPLET.replace(n("f"), "")}</tuplet>{n("f")}', SPAN),
        IN_TRIPLETS,
    ),
    "grace notes take no time": (
        measure(n("c") + n("g", 8, 'grace="acc"') + f"<graceGrp>{n('a')}</graceGrp>" + n("d")),
        "C4@0+1 D4@1+1",
    ),
    "ties by attribute, id and beat": (
        measure(n("c", 4, 'tie="i"') + n("c", 4, 'tie="t" ' + named("a")))
        + measure(
            n("c", 4, named("b")) + n("d"),
            '<tie startid="#a" endid="#b"/><tie staff="1" tstamp="2" tstamp2="1m+1"/>',
        )
        + measure(n("d", 2)),
        "C4@0+3 D4@3+3",
    ),
    "sounding accidentals and octaves win": (
        measure(
            '<chord dur="4" dots="1"><note pname="f" oct="4"><accid accid.ges="s"/></note>'
            '<note pname="b" oct="4" oct.ges="5" accid="f"/></chord>' + n("c", 8)
        ),
        "F#4@0+3/2 Bb5@0+3/2 C4@3/2+1/2",
    ),
    "a rest of several bars": (
        measure('<multiRest num="3"/>') + measure("<mRest/>") + measure(n("c", 2)),
        "C4@8+2",
    ),
    "signs that repeat a beat or a bar": (
        measure(n("c") + "<beatRpt/>") + measure("<mRpt/>"),
        "C4@0+1 C4@1+1 C4@2+1 C4@3+1",
    ),
    "a copied measure": (
        measure(n("c", 2, named("a")), **{"xml:id": "m"}) + '<measure copyof="#m"/>',
        "C4@0+2 C4@2+2",
    ),
    "one reading of each variant": (
        measure(
            f"<app><rdg>{n('g')}</rdg><lem>{n('c')}</lem></app><del>{n('b')}</del>"
            f"<choice><sic>{n('a')}</sic><corr>{n('d')}</corr></choice>"
        ),
        "C4@0+1 D4@1+1",
    ),
    "the two notes of a fingered tremolo share its time": (
        measure(f"<fTrem>{n('c', 2)}{n('e', 2)}</fTrem>"),
        "C4@0+1 E4@1+1",
    ),
    "a change of metre": (
        measure("<mRest/>")
        + '<scoreDef><meterSig count="3" unit="8"/></scoreDef>'
        + measure("<mRest/>")
        + measure(n("c")),
        "C4@7/2+1",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_notes(tmp_path, case):
    section, expected = CASES[case]
    assert told(read(tmp_path, mei(section))) == expected


def test_a_transposing_part_sounds(tmp_path):
    staff = 'trans.semi="-3" trans.diat="-2" label="Clarinet"'
    score = read(tmp_path, mei(measure(n("c", 2), n=5), staff))
    assert (told(score), score.staff_names, score.bars.number[0]) == ("A3@0+2", ("Clarinet",), 5)


@pytest.mark.parametrize(
    ("staff", "controls", "doubt"),
    [('keysig="1s"', "", "accid.ges"), ("", '<octave dis="8" staff="1"/>', "oct.ges")],
)
def test_signs_that_no_note_follows_are_pointed_out(tmp_path, staff, controls, doubt):
    with pytest.warns(UserWarning, match=f"score.mei: no note has {doubt}"):
        assert told(read(tmp_path, mei(measure(n("f", 2), controls), staff))) == "F4@0+2"


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        (measure('<note pname="c" oct="4"/>', n=3), "bar 3: a <note> has no duration"),
        (measure(n("c", 8, 'tuplet="i1"') * 3 + n("d")), "bar 1: a tuplet has no ratio"),
        (measure(n("c", 8, named("a")), SPAN), "bar 1: a <tupletSpan> does not end"),
        (measure(n("c", 2, 'accid="1qs"')), "bar 1: a note is microtonal"),
        ('<measure copyof="other.mei#m"/>' + measure(n("c")), "copies something that is not in"),
        ('<include xmlns="http://www.w3.org/2001/XInclude" href="x"/>', "includes another file"),
        (f"<staff><layer>{n('c')}</layer></staff>", "it has no measures"),
    ],
)
def test_refusals_name_the_cause(tmp_path, section, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, mei(section))


def test_a_semibreve_rest_fills_a_short_bar_even_beside_a_clef(tmp_path):
    rest = measure('<rest dur="1"/><clef shape="F" line="4"/>')
    assert (
        told(read(tmp_path, mei(rest + measure('<note pname="c" oct="4" dur="2"/>')))) == "C4@2+2"
    )
