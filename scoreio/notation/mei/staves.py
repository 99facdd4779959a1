"""What holds on each staff of an MEI score at a given point: clef, key, metre and the like."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from lxml import etree

from scoreio.errors import InputError, check_limit
from scoreio.notation.sheet import MAX_STAVES, Metre
from scoreio.notation.values import metre_of, steps_for, summed, whole
from scoreio.notation.xml_file import Element, text_of

Sharps: TypeAlias = int | Fraction  # a Fraction is a microtone

_SHARPS: dict[str, Sharps] = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1}
_SHARPS |= {"xs": 3, "sx": 3, "ts": 3, "tf": -3}
_QUARTER_TONES = {1: "1qs nu sd sori", 3: "3qs su xd", 5: "xu"}
_QUARTER_TONES |= {-1: "1qf nd fu koron", -3: "3qf fd ffu", -5: "ffd"}
_SHARPS |= {sign: Fraction(n, 2) for n, signs in _QUARTER_TONES.items() for sign in signs.split()}
# Turkish accidentals count in ninths of a tone.
_COMMAS = {"ks": 1, "bs": 4, "kms": 5, "bms": 8, "kf": -1, "bf": -4, "kmf": -5, "bmf": -8}
_SHARPS |= {sign: Fraction(2 * count, 9) for sign, count in _COMMAS.items()}

_ORDER_OF_SHARPS = "fcgdaeb"
_SYMBOLS = {"common": Metre(4, 4), "cut": Metre(2, 2)}
# MEI says these either as attributes of a definition or as elements of their own.
_AS_ATTRIBUTES = {
    "clef": {name: f"clef.{name}" for name in ("shape", "line", "dis", "dis.place")},
    "keySig": {"sig": "keysig", "sig.mixed": "keysig.mixed"},
    "meterSig": {name: f"meter.{name}" for name in ("count", "unit", "sym")},
}
_OTHERS = ("lines", "trans.semi", "trans.diat", "dur.default", "oct.default")


@dataclass
class Staff:
    """``settings`` uses the attribute names of a <staffDef>. It is replaced, never changed."""

    index: int
    name: str = ""
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def metre(self) -> Metre | None:
        count, unit = self.settings.get("meter.count"), self.settings.get("meter.unit")
        return metre_of(count, unit) if count and unit else _SYMBOLS.get(self.get("meter.sym"))

    @property
    def key(self) -> dict[str, Sharps]:
        """What the key signature does to each letter."""
        return _key(self.fifths, self.get("keysig.mixed"))

    @property
    def fifths(self) -> int:
        found = re.match(r"\s*(\d\d?)([sf])", self.get("keysig"))
        return int(found[1]) * (1 if found[2] == "s" else -1) if found else 0

    @property
    def transposition(self) -> tuple[int, int]:
        """Semitones and steps from written to sounding pitch."""
        return _transposition(self.get("trans.semi"), self.get("trans.diat"))

    def get(self, name: str) -> str:
        return self.settings.get(name, "")

    def apply(self, element: Element) -> None:
        """Take up the settings of a definition, a clef, or a key or time signature."""
        for tag, names in _AS_ATTRIBUTES.items():
            given = {
                setting: value
                for name, setting in names.items()
                if (value := _setting(element, tag, name, setting)) is not None
            }
            if given:
                kept = {k: v for k, v in self.settings.items() if k not in names.values()}
                self.settings = kept | given
        others = {name: element.get(name) for name in _OTHERS if name in element.attrib}
        self.settings = self.settings | others
        if (group := element.find("meterSigGrp")) is not None:
            self._apply_group(group)

    def _apply_group(self, group: Element) -> None:
        metres = [metre_of(part.get("count", ""), part.get("unit")) for part in group]
        count, unit = summed(metres if group.get("func") == "mixed" else metres[:1])
        self.settings = self.settings | {"meter.count": str(count), "meter.unit": str(unit)}


class Staves:
    """The staves by their ``n``, from the top."""

    def __init__(self) -> None:
        self.by_number: dict[str, Staff] = {}
        self._common = Staff(-1)

    def __getitem__(self, number: str) -> Staff:
        if number not in self.by_number:
            check_limit(len(self.by_number) + 1, MAX_STAVES, "staves")
            self.by_number[number] = Staff(len(self.by_number), "", dict(self._common.settings))
        return self.by_number[number]

    def define(self, definition: Element) -> None:
        """Take up a <scoreDef> or a <staffDef>."""
        if definition.tag == "scoreDef":
            self._apply_to_all(definition)
        for own in definition.iter("staffDef"):
            staff = self[own.get("n") or own.getparent().get("n", "1")]
            staff.apply(own)
            staff.name = staff.name or _name(own)

    def start_movement(self) -> None:
        """A movement that defines its staves afresh keeps no key or transposition."""
        for staff in (self._common, *self.by_number.values()):
            kept = (name for name in staff.settings if not name.startswith(("keysig", "trans.")))
            staff.settings = {name: staff.settings[name] for name in kept}

    def _apply_to_all(self, definition: Element) -> None:
        """A key for the whole score is at concert pitch for a transposing part that has its own."""
        staves = list(self.by_number.values())
        concert = next((s for s in staves if not s.transposition[0] % 12), self._common)
        before = concert.fifths
        own = {
            number: staff.fifths
            for number, staff in self.by_number.items()
            if staff.transposition[0] % 12 and staff.fifths != before
        }
        has_concert_key = concert is not self._common or concert.get("keysig")
        for staff in (self._common, *staves):
            staff.apply(definition)
        if not has_concert_key or _setting(definition, "keySig", "sig", "keysig") is None:
            return
        for number, fifths in own.items():
            semitones, steps = self[number].transposition
            is_keyless = not fifths and (before - 7 * semitones + 12 * steps) % 12  # as horns are
            if not is_keyless:
                fifths += concert.fifths - before
            if abs(fifths) > 7:
                fifths -= 12 if fifths > 0 else -12
            _state_key(definition, number, fifths)


def _state_key(definition: Element, number: str, fifths: int) -> None:
    """Write a staff's key into a <scoreDef> that gives it none, so that it is engraved too."""
    own = next(iter(definition.xpath(".//staffDef[@n=$number]", number=number)), None)
    if own is None:
        group = definition.find("staffGrp")
        group = etree.SubElement(definition, "staffGrp") if group is None else group
        own = etree.SubElement(group, "staffDef", n=number)
    if _setting(own, "keySig", "sig", "keysig") is None:
        own.set("keysig", f"{abs(fifths)}{'s' if fifths > 0 else 'f'}" if fifths else "0")


def sharps_of(sign: str) -> Sharps:
    if sign not in _SHARPS:
        raise InputError(f"an accidental is {sign[:20]!r}")
    return _SHARPS[sign]


@lru_cache(maxsize=256)
def _key(fifths: int, mixed: str) -> dict[str, Sharps]:
    if mixed:
        return {letter: sharps_of(sign) for letter, sign in re.findall(r"([a-g])\d(\S+)", mixed)}
    return {letter: (fifths - at + 6) // 7 for at, letter in enumerate(_ORDER_OF_SHARPS)}


@lru_cache(maxsize=256)
def _transposition(semi: str, diat: str) -> tuple[int, int]:
    semitones = whole(semi or "0", "trans.semi", -127, 127)
    return semitones, whole(diat or str(steps_for(semitones)), "trans.diat", -127, 127)


def _setting(element: Element, tag: str, name: str, attribute: str) -> str | None:
    own = element if element.tag == tag else element.find(tag)
    if own is None:  # MEI 3 and 4 write "key.sig"
        return element.get(attribute, element.get(attribute.replace("keysig", "key.sig")))
    if name == "sig.mixed" and (signs := own.findall("keyAccid")):
        return " ".join(f"{sign.get('pname')}4{sign.get('accid', 'n')}" for sign in signs)
    return own.get(name)


def _name(definition: Element) -> str:
    """A staff's own label, or that of the group that it belongs to, such as a piano's."""
    for holder in (definition, *definition.iterancestors("staffGrp")):
        if name := text_of(holder.find("label")) or holder.get("label", "").strip():
            return name
    return ""
