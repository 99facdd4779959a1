"""MusicXML, kern and MEI: their notes, and their engraving by verovio.

Each reader turns its format into a `Sheet`, and `timeline` turns any Sheet into a Score. Times and
pitches come from the file itself, because verovio's import changes some without an error. The
notes keep the ids that verovio engraves them under.
"""

from pathlib import Path
from typing import Literal

from scoreio.errors import InputError, LimitError, ParameterError
from scoreio.notation.kern.read import read_kern
from scoreio.notation.mei.read import read_mei
from scoreio.notation.musicxml.read import read_musicxml
from scoreio.notation.repeats import playing_order
from scoreio.notation.sheet import PastLimitError, Sheet, UnreadableError
from scoreio.notation.timeline import score_of
from scoreio.notation.xml_file import read_xml
from scoreio.score import Score

__all__ = ["read_notation"]


def read_notation(path: Path, repeats: Literal["written", "expand"] = "written") -> Score:
    """Read a MusicXML, kern or MEI file, with its repeats as written or played out."""
    if repeats not in ("written", "expand"):
        raise ParameterError(f"repeats must be 'written' or 'expand', not {repeats!r}")
    try:
        sheet = _read_sheet(path)
        order = playing_order(sheet) if repeats == "expand" else range(len(sheet.measures))
        return score_of(sheet, order, path)
    except PastLimitError as error:
        raise LimitError(f"{path}: {error}") from error
    except UnreadableError as error:
        raise InputError(f"{path}: {error}") from error


def _read_sheet(path: Path) -> Sheet:
    if path.suffix.lower() == ".krn":
        return read_kern(path)
    root = read_xml(path)
    if root.tag in ("score-partwise", "score-timewise"):
        return read_musicxml(root)
    if root.tag in ("mei", "music"):
        return read_mei(root)
    if root.tag in ("opus", "meiCorpus"):
        raise UnreadableError("it is a collection of scores; give each in a file of its own")
    raise UnreadableError(f"it is neither MusicXML nor MEI: its root element is <{root.tag}>")
