"""The pieces of MEI that the report and the handout have engraved."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np

from motivic.report.coloured_mei import colour_notes
from motivic.report.statements import Statement
from motivic.report.view import View
from scoreio.notation.engraver import EngravingError, as_mei
from scoreio.notation.excerpts import Excerpts
from scoreio.notation.xml_file import Element

MOST_NOTES_UNCUT = 6_000
PIECE_NOTES = 2_500


class Stretch(NamedTuple):
    """Measures that the page engraves together. ``cut`` makes their MEI."""

    cut: Callable[[], Element]
    note_ids: list[str]
    staff_bars: int
    is_last: bool


class Source:
    """A score's MEI, from which passages and examples are cut."""

    def __init__(self, view: View) -> None:
        assert view.notated.notation
        self._view = view
        self.mei = as_mei(view.notated.notation)
        self._excerpts = Excerpts(self.mei)
        if not self._excerpts.measures_of(view.notated.note_id.tolist()):
            raise EngravingError("verovio finds no notes in it")

    def passages(self) -> list[Element]:
        """The chosen bars; or the whole score, which is not a copy."""
        return [self._excerpts.passage(span) for span in self._spans()] or [self.mei]

    def pieces(self) -> list[Stretch]:
        """The same music, with long passages cut up."""
        excerpts, pieces = self._excerpts, []
        whole = range(len(excerpts))
        for span in self._spans() or [whole]:
            is_long = len(excerpts.note_ids(span)) > MOST_NOTES_UNCUT
            for part in excerpts.divided(span, PIECE_NOTES) if is_long else [span]:
                cut = partial(excerpts.passage, part, continues=part.start > span.start)
                pieces.append(
                    Stretch(
                        partial(deepcopy, self.mei) if part == whole else cut,
                        excerpts.note_ids(part),
                        excerpts.staff_bars(part),
                        part.stop == span.stop,
                    )
                )
        return pieces

    def _spans(self) -> list[range]:
        ids = (self._view.notated.note_id[np.flatnonzero(rows)] for rows in self._view.passages)
        return [span for each in ids if (span := self._excerpts.measures_of(each.tolist()))]

    def example(self, statement: Statement, colour: str, most_bars: int) -> Element | None:
        """The opening bars of an occurrence, in colour; None if verovio lost its notes."""
        ids = self._view.note_ids(statement.written.tolist())
        if not (measures := self._excerpts.measures_of(ids)[:most_bars]):
            return None
        example = self._excerpts.example(measures, ids)
        colour_notes(example, dict.fromkeys(ids, colour))
        return example
