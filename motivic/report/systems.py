"""Verovio's SVG, cut down to inert shapes that many systems in one document can share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from lxml import etree
from markupsafe import Markup

from scoreio.notation.xml_file import Element, parse_xml, remove

_HREF = "{http://www.w3.org/1999/xlink}href"
_SHAPES = {"g", "use", "path", "polygon", "polyline", "rect", "ellipse", "text", "tspan"}
_ATTRIBUTES = {
    *("d", "points", "x", "y", "cx", "cy", "rx", "ry", "width", "height", "transform"),
    *("stroke-width", "stroke-linecap", "stroke-linejoin", "stroke-dasharray", "fill-opacity"),
    *("font-size", "font-weight", "font-style", "text-anchor", "visibility"),
}
_STYLED = {"note", "staff", "verse", "dir", "dynam", "mNum", "tempo", "reh", "ending", "fing"}
_COLOUR = re.compile(r"#[0-9a-f]{6}|none")
_MUSIC_FONT = "Leipzig"


@dataclass(frozen=True)
class System:
    """One line of music. ``box`` is its left, top, width and height, in hundredths of a mm."""

    box: tuple[int, int, int, int]
    shapes: Markup

    @property
    def view_box(self) -> str:
        return " ".join(map(str, self.box))


class Systems:
    """Tidies systems, and gathers the glyphs that they use.

    Only listed elements and attributes pass, so nothing in a user's file can act on the page.
    """

    def __init__(self) -> None:
        self._glyphs: dict[str, str] = {}
        self._uses_font = False
        self.drawn: set[str] = set()

    def glyphs(self) -> Markup:
        return Markup("".join(self._glyphs.values()))

    def font(self) -> Markup:
        """CSS for the music symbols that stand within words, if any do."""
        path = distribution("verovio").locate_file(f"verovio/data/{_MUSIC_FONT}.css")
        return Markup(Path(str(path)).read_text() if self._uses_font else "")

    def tidy(self, svg: str, marks: Mapping[str, Mapping[str, str]] | None = None) -> System:
        """``marks`` gives attributes to the elements of certain ids, which alone keep their ids."""
        root = parse_xml(svg.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode())
        for glyph in root.iterfind("defs/g"):
            name = glyph.get("id").split("-")[0]
            if name not in self._glyphs:
                # A browser copies and styles every element of a glyph wherever it is used.
                outline = glyph[0] if len(glyph) == 1 else glyph
                outline.set("id", f"glyph-{name}")
                self._glyphs[name] = etree.tostring(outline, encoding="unicode", with_tail=False)
        frame = root.find("svg")
        page = frame.find("g")
        left, top = map(int, re.findall(r"\d+", page.attrib.pop("transform")))
        _, _, width, height = map(int, frame.get("viewBox").split())
        for element in list(page.iter()):
            self._tidy_element(element, marks or {})
        etree.strip_tags(page, "plain")
        page.tag = "g"
        page.attrib.clear()
        return System(
            (-left, -top, width, height), Markup(etree.tostring(page, encoding="unicode"))
        )

    def _tidy_element(self, element: Element, marks: Mapping[str, Mapping[str, str]]) -> None:
        tag, given = element.tag, dict(element.items())
        if tag == "path" and _ATTRIBUTES.issuperset(given):  # a third of all elements
            return
        classes = given.get("class", "").split()
        if tag not in _SHAPES or "placeholder" in classes:
            remove(element)
            return
        kept = {name: value for name, value in given.items() if name in _ATTRIBUTES}
        for name in ("fill", "color"):
            if name in given and _COLOUR.fullmatch(given[name]):
                kept[name] = given[name]
        if tag == "use":
            kept[_HREF] = "#glyph-" + given.get(_HREF, "").lstrip("#").split("-")[0]
        if given.get("font-family") == _MUSIC_FONT:
            kept["font-family"], self._uses_font = _MUSIC_FONT, True
        if classes and classes[0] in _STYLED:
            kept["class"] = classes[0]
        if (own := given.get("id", "")) in marks:
            kept |= {"id": own, **marks[own]}
            self.drawn.add(own)
        if tag in ("g", "tspan") and not kept:
            element.tag = "plain"
            return
        for name, value in kept.items():
            if given.pop(name, None) != value:
                element.set(name, value)
        for name in given:
            del element.attrib[name]
