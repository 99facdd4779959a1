"""Small scores of our own, written tersely, and what a reader makes of them."""

import re
from fractions import Fraction

from scoreio.notation.read import read_notation
from scoreio.spelling import note_name


def note(name, duration, extra="", before=""):
    """A MusicXML note such as "F#4", or a rest ("r")."""
    if name == "r":
        pitch = "<rest/>"
    else:
        step, sign, octave = re.fullmatch(r"([A-G])([#b]?)(\d)", name).groups()
        alter = {"#": "<alter>1</alter>", "b": "<alter>-1</alter>", "": ""}[sign]
        pitch = f"<pitch><step>{step}</step>{alter}<octave>{octave}</octave></pitch>"
    length = "" if duration is None else f"<duration>{duration}</duration>"
    return f"<note>{before}{pitch}{length}{extra}</note>"


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def attributes(divisions=1, time="4/4", extra=""):
    beats, unit = time.split("/")
    return (
        f"<attributes><divisions>{divisions}</divisions>"
        f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>{extra}</attributes>"
    )


def musicxml(*parts, names=(), header="", first=1):
    """Each part is a list of the contents of its measures."""
    names = names or [f"Part {number + 1}" for number in range(len(parts))]
    listed = "".join(
        f'<score-part id="P{at}"><part-name>{name}</part-name></score-part>'
        for at, name in enumerate(names)
    )
    music = "".join(
        f'<part id="P{at}">'
        + "".join(f'<measure number="{n}">{bar}</measure>' for n, bar in enumerate(part, first))
        + "</part>"
        for at, part in enumerate(parts)
    )
    return f"<score-partwise>{header}<part-list>{listed}</part-list>{music}</score-partwise>"


def kern(text):
    """Lines are parted by ";" and fields by ","."""
    return "".join(
        "\t".join(field.strip() for field in line.split(",")) + "\n" for line in text.split(";")
    )


def measure(layer, controls="", **given):
    settings = "".join(f' {name}="{value}"' for name, value in given.items())
    return (
        f'<measure{settings}><staff n="1"><layer n="1">{layer}</layer></staff>{controls}</measure>'
    )


def mei(section, staff="", metre='meter.count="2" meter.unit="4"'):
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.1"><meiHead/><music><body>'
        f'<mdiv><score><scoreDef {metre}><staffGrp><staffDef n="1" lines="5" clef.shape="G" '
        f'clef.line="2" {staff}/></staffGrp></scoreDef><section>{section}</section></score></mdiv>'
        "</body></music></mei>"
    )


def saved(folder, text):
    suffix = {"<score": ".musicxml", "<mei x": ".mei"}.get(text[:6], ".krn")
    path = folder / f"score{suffix}"
    path.write_text(text, encoding="utf-8")
    return path


def read(folder, text, repeats="written"):
    return read_notation(saved(folder, text), repeats)


def told(score):
    """Each note as "name@onset+duration", in crotchets."""
    return " ".join(
        f"{note_name(pitch, morphetic)}@{Fraction(int(onset), score.ticks_per_crotchet)}"
        f"+{Fraction(int(duration), score.ticks_per_crotchet)}"
        for onset, duration, pitch, morphetic in zip(
            score.onset, score.duration, score.pitch, score.morphetic, strict=True
        )
    )
