"""Opening a file of notation with the reader for its format."""

from pathlib import Path
from typing import Literal

from scoreio.errors import InputError, ParameterError, located
from scoreio.notation.kern.read import read_kern
from scoreio.notation.mei.read import read_mei
from scoreio.notation.musicxml.read import read_musicxml
from scoreio.notation.repeats import playing_order
from scoreio.notation.sheet import Sheet
from scoreio.notation.timeline import score_of
from scoreio.notation.xml_file import read_xml
from scoreio.score import Score


def read_notation(path: Path, repeats: Literal["written", "expand"] = "written") -> Score:
    """Read a MusicXML, kern or MEI file, with its repeats as written or played out."""
    if repeats not in ("written", "expand"):
        raise ParameterError(f"repeats must be 'written' or 'expand', not {repeats!r}")
    with located(path):
        sheet = _read_sheet(path)
        order = playing_order(sheet) if repeats == "expand" else range(len(sheet.measures))
        return score_of(sheet, order, path)


def _read_sheet(path: Path) -> Sheet:
    if path.suffix.lower() == ".krn":
        return read_kern(path)
    root = read_xml(path)
    if root.tag in ("score-partwise", "score-timewise"):
        return read_musicxml(root)
    if root.tag in ("mei", "music"):
        return read_mei(root)
    if root.tag in ("opus", "meiCorpus"):
        raise InputError("it is a collection of scores; give each in a file of its own")
    raise InputError(f"it is neither MusicXML nor MEI: its root element is <{root.tag}>")
