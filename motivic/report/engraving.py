"""The pieces of MEI that the report and the handout have engraved."""

import numpy as np

from motivic.report.coloured_mei import colour_notes
from motivic.report.statements import Statement
from motivic.report.view import View
from scoreio.notation.engraver import EngravingError, as_mei
from scoreio.notation.excerpts import Excerpts
from scoreio.notation.xml_file import Element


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
        score = self._view.notated
        spans = [
            self._excerpts.measures_of(score.note_id[np.flatnonzero(rows)].tolist())
            for rows in self._view.passages
        ]
        return [self._excerpts.passage(span) for span in spans if span] or [self.mei]

    def example(self, statement: Statement, colour: str, most_bars: int) -> Element | None:
        """The opening bars of an occurrence, in colour; None if verovio lost its notes."""
        ids = self._view.note_ids(statement.written.tolist())
        if not (measures := self._excerpts.measures_of(ids)[:most_bars]):
            return None
        example = self._excerpts.example(measures, ids)
        colour_notes(example, dict.fromkeys(ids, colour))
        return example
