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

PLAIN = n("c", 8) + n("d", 8) + n("e", 8)
VOICE_2 = '</layer><layer n="2">'
HIDDEN = 'visible="false"'


def marked(letters, dur):
    marks = "i" + "m" * (len(letters) - 2) + "t"
    return "".join(n(x, dur, f'tuplet="{mark}1"') for x, mark in zip(letters, marks, strict=True))


def by_beat(start, more):
    return f'<tupletSpan staff="1" tstamp="{start}" num="3" numbase="2" {more}/>'


CASES = {
    "a tuplet marked on its notes": (measure(marked("cde", 8) + n("f")), IN_TRIPLETS),
    "a tuplet marked on its ends": (
        measure(n("c", 8, 'tuplet="i1"') + n("d", 8) + n("e", 8, 'tuplet="t1"') + n("f")),
        IN_TRIPLETS,
    ),
    "a triplet of two unequal notes": (
        measure(f"<tuplet>{n('c')}{n('d', 8)}</tuplet>{n('f')}"),
        "C4@0+2/3 D4@2/3+1/3 F4@1+1",
    ),
    "a quintuplet with no number": (
        measure(marked("cdefg", 16) + n("a")),
        "C4@0+1/5 D4@1/5+1/5 E4@2/5+1/5 F4@3/5+1/5 G4@4/5+1/5 A4@1+1",
    ),
    "a duplet with no number": (
        '<scoreDef meter.count="6" meter.unit="8"/>'
        + measure(marked("cd", 8) + n("e", 4, 'dots="1"')),
        "C4@0+3/4 D4@3/4+3/4 E4@3/2+3/2",
    ),
    "a span with no number": (measure(TRIPLET, SPAN.replace('num="3"', "")), IN_TRIPLETS),
    "a span by beats": (measure(TRIPLET, by_beat(1, 'tstamp2="0m+1.67"')), IN_TRIPLETS),
    "a span to the beat after it": (measure(TRIPLET, by_beat(1, 'tstamp2="2"')), IN_TRIPLETS),
    "a span with no end": (measure(TRIPLET, by_beat(1, "")), IN_TRIPLETS),
    "spans by beats leave a full voice alone": (
        measure(
            PLAIN * 2 + VOICE_2 + n("a", 8) * 2 + n("b"),
            by_beat(2, 'tstamp2="2.667"') + by_beat(1, 'tstamp2="1.667"'),
        ),
        "C4@0+1/3 A4@0+1/2 D4@1/3+1/3 A4@1/2+1/2 E4@2/3+1/3 C4@1+1/3 B4@1+1 D4@4/3+1/3 E4@5/3+1/3",
    ),
    "a space with no duration": (
        measure(n("c", 8) + "<space/>" + n("d", 8))
        + measure(n("e") + "<space/>")
        + measure(n("f")),
        "C4@0+1/2 D4@3/2+1/2 E4@2+1 F4@4+1",
    ),
    "a space with no duration in a pickup": (
        measure("<space/>" + n("c", 8) + VOICE_2 + n("e")) + measure(n("f", 2)),
        "E4@-1+1 C4@-1/2+1/2 F4@0+2",
    ),
    "hidden rests past the barline": (
        measure(n("c", 2) + f'<rest dur="8" {HIDDEN}/><space dur="4"/>') + measure(n("d", 2)),
        "C4@0+2 D4@2+2",
    ),
    "hidden notes that write out a trill": (
        measure(
            n("c", 2) + VOICE_2 + (n("d", 8, HIDDEN) + n("c", 8, HIDDEN)) * 2,
            '<trill staff="1" tstamp="1"/>',
        )
        + measure(n("g", 2, HIDDEN)),
        "C4@0+2 G4@2+2",
    ),
    "ties with no end": (
        measure(n("c", 4, 'tie="i"') + n("c", 4, named("a")), '<tie startid="#a"/>')
        + measure(n("c") + n("c")),
        "C4@0+3 C4@3+1",
    ),
    "one sign repeats both voices": (
        measure(n("e", 2) + VOICE_2 + n("c", 2)) + measure("<mRpt/>"),
        "C4@0+2 E4@0+2 C4@2+2 E4@2+2",
    ),
    "6/8 under 2/4": (
        '<staffDef n="2" meter.count="6" meter.unit="8"/>'
        + measure(
            n("g", 2) + '</layer></staff><staff n="2"><layer>' + PLAIN + n("f", 4, 'dots="1"')
        ),
        "C4@0+1/3 G4@0+2 D4@1/3+1/3 E4@2/3+1/3 F4@1+1",
    ),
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
    ("section", "cause"),
    [
        (measure('<note pname="c" oct="4"/>', n=3), "bar 3: a <note> has no duration"),
        (measure(TRIPLET, '<tupletSpan num="3"/>'), "bar 1: a tuplet's notes cannot be told"),
        (measure(n("c", 8, 'tuplet="i1"') + PLAIN + n("d", 8)), "notes cannot be told"),
        (measure(n("c", 8, named("a")), SPAN), "bar 1: a <tupletSpan> does not end"),
        (measure(n("c", 2, 'accid="what"')), "bar 1: an accidental is 'what'"),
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
