"""Engraving, by verovio in a process of its own, so that its crash or hang is only an error."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from scoreio.errors import OutputError
from scoreio.notation.xml_file import Element, mei_text, parse_xml, remove, text_of
from scoreio.score import Notation

TIME_LIMIT_SECONDS = 180
COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("verovio_process.py")))

_MOST_WORDS_AT_A_BEAT = 4

# Ids seeded by the text are repeatable. With a fixed seed, a second run reuses those of the first.
_COMMON = {"expandNever": True, "mdivAll": True, "xmlIdChecksum": True}
_LAYOUT = {
    "inputFrom": "mei",
    "systemMaxPerPage": 1,
    "adjustPageHeight": True,
    "pageHeight": 60_000,
    "header": "none",
    "footer": "none",
    "pageMarginTop": 10,
    "pageMarginBottom": 0,
    "pageMarginLeft": 40,
    "pageMarginRight": 10,
    "minLastJustification": 0.6,
    "smuflTextFont": "none",
    "svgFormatRaw": True,
}


class EngravingError(OutputError):
    """Verovio could not engrave a score whose notes were read."""


def as_mei(notation: Notation) -> Element:
    """The score as verovio will draw it, without pictures or colours of its own."""
    mei = parse_xml((notation.text if notation.is_plain else _converted(notation)).encode())
    etree.strip_elements(mei, "fig", "graphic", "{*}svg", "facsimile", with_tail=False)
    etree.strip_attributes(mei, "color")
    # From kern's *met(c) verovio makes a hidden time signature and an empty sign in its place.
    for sign in mei.xpath("music//meterSig[@sym][../mensur[not(@sign)]]"):
        sign.attrib.pop("visible", None)
        remove(sign.getparent().find("mensur"))
    lines: dict[str, str] = {}
    for definition in mei.iterfind("music//staffDef"):  # verovio draws no lines unless it is told
        number = definition.get("n")
        lines[number] = definition.get("lines") or lines.get(number, "5")
        definition.set("lines", lines[number])
    for label in mei.xpath("music//labelAbbr[.//lb]"):  # an empty line there crashes verovio
        text = text_of(label)
        label[:], label.text = [], text
    return mei


def engrave(
    scores: Sequence[tuple[Element, int]], *, fills_last_line: bool = False
) -> list[list[str]]:
    """For each MEI score and page width (in tenths of a millimetre), an SVG of each system."""
    layout = _LAYOUT | ({"minLastJustification": 0} if fills_last_line else {})
    return _run(
        [
            {"text": _reflowed(mei), "output": "svg", "options": layout | {"pageWidth": width}}
            for mei, width in scores
        ]
    )


def _reflowed(mei: Element) -> str:
    """Drop what only suits the source's pages: its spacing, and page text heaped on one beat."""
    etree.strip_attributes(mei, "spacing", "spacing.staff", "spacing.system")
    heaps = defaultdict(list)
    for words in mei.iterfind("music//measure/dir[@tstamp]"):
        heaps[words.getparent(), words.get("staff"), words.get("tstamp")].append(words)
    for heap in heaps.values():
        for words in heap if len(heap) > _MOST_WORDS_AT_A_BEAT else ():
            remove(words)
    return mei_text(mei)


@lru_cache(maxsize=1)
def _converted(notation: Notation) -> str:
    options = {"inputFrom": notation.format, "breaks": "none"}
    return _run([{"text": notation.text, "output": "mei", "options": options}])[0][0]


def _run(jobs: list[dict[str, Any]]) -> list[list[str]]:
    request = json.dumps([job | {"options": _COMMON | job["options"]} for job in jobs])
    try:
        child = subprocess.run(
            COMMAND, input=request.encode(), capture_output=True, timeout=TIME_LIMIT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise EngravingError(
            f"engraving it passed the limit of {TIME_LIMIT_SECONDS} s; choose fewer bars"
        ) from error
    if child.returncode:
        raise EngravingError(f"verovio crashed while engraving it (status {child.returncode})")
    answers = json.loads(child.stdout)
    if not all(answers):
        raise EngravingError("verovio cannot engrave it")
    return answers
