"""What holds on each staff of an MEI score at a given point: clef, key, metre and the like."""

from dataclasses import dataclass, field

from scoreio.notation.sheet import (
    MAX_STAVES,
    Metre,
    check_size,
    metre_of,
    steps_for,
    summed,
    whole,
)
from scoreio.notation.xml_file import Element, text_of

_SYMBOLS = {"common": Metre(4, 4), "cut": Metre(2, 2)}
# MEI says these either as attributes of a definition or as elements of their own.
_AS_ATTRIBUTES = {
    "clef": {name: f"clef.{name}" for name in ("shape", "line", "dis", "dis.place")},
    "keySig": {"sig": "keysig"},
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
    def transposition(self) -> tuple[int, int]:
        """Semitones and steps from written to sounding pitch."""
        semitones = whole(self.get("trans.semi") or "0", "trans.semi", -127, 127)
        steps = whole(self.get("trans.diat") or str(steps_for(semitones)), "trans.diat", -127, 127)
        return semitones, steps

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
            check_size(len(self.by_number) + 1, MAX_STAVES, "staves")
            self.by_number[number] = Staff(len(self.by_number), "", dict(self._common.settings))
        return self.by_number[number]

    def define(self, definition: Element) -> None:
        """Take up a <scoreDef> or a <staffDef>."""
        if definition.tag == "scoreDef":
            for staff in (self._common, *self.by_number.values()):
                staff.apply(definition)
        for own in definition.iter("staffDef"):
            staff = self[own.get("n") or own.getparent().get("n", "1")]
            staff.apply(own)
            staff.name = staff.name or _name(own)


def _setting(element: Element, tag: str, name: str, attribute: str) -> str | None:
    own = element if element.tag == tag else element.find(tag)
    if own is not None:
        return own.get(name)
    return element.get(attribute, element.get("key.sig") if tag == "keySig" else None)


def _name(definition: Element) -> str:
    """A staff's own label, or that of the group that it belongs to, such as a piano's."""
    for holder in (definition, *definition.iterancestors("staffGrp")):
        if name := text_of(holder.find("label")) or holder.get("label", "").strip():
            return name
    return ""
