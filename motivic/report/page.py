"""The HTML report: one file that needs nothing else, or the workbench's live page."""

import json
import warnings
from collections.abc import Mapping
from functools import cached_property
from threading import Lock
from typing import Any

from markupsafe import Markup

from motivic.report.drawings import Drawings
from motivic.report.page_data import motif_data, score_data
from motivic.report.templates import fill
from motivic.report.view import View
from scoreio.errors import ParameterError
from scoreio.notation.engraver import EngravingError

__all__ = ["Page", "motif_data", "write_page"]


class Page:
    """The page of one score. Its methods take the latest view of that score, from any thread."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._lock = Lock()

    @cached_property
    def _drawings(self) -> Drawings:
        return Drawings(self._view)

    def html(self, view: View, *, script: str = "", style: str = "", live: bool = False) -> bytes:
        """``script`` and ``style`` follow the page's own, and are trusted.

        A ``live`` page holds no engraving. It asks its ``hooks.draw`` for each `drawing`.
        """
        score = view.score
        remarks = [f"Assumed in reading: {each}" for each in score.assumed]
        if score.estimated:
            remarks.insert(0, f"Estimated from the notes: {', '.join(sorted(score.estimated))}.")
        if not score.notation:
            remarks.insert(0, "The file has no notation, so its notes are engraved plainly.")
        drawn = None
        if not live:
            try:
                drawn = self._drawings.everything(view)
            except EngravingError as error:
                warnings.warn(f"{score.name}: {error}; the page has a piano roll", stacklevel=1)
                drawn = {"error": str(error)}
        # The drawings are XML, whose text is escaped already.
        drawings = json.dumps(drawn, separators=(",", ":")).replace("</", "<\\/")
        return fill(
            "page.html",
            view=view,
            remarks=remarks,
            data=score_data(view) | {"panels": motif_data(view)},
            drawings=Markup(drawings.replace("<!", "\\u003c!")),
            script=Markup(script),
            style=Markup(style),
        )

    def drawing(self, view: View, request: Mapping[str, Any]) -> dict[str, Any]:
        """The answer to a live page's request. A failure to engrave is an answer too."""
        try:
            with self._lock:
                drawings = self._drawings
            match request:
                case {"kind": "plan"}:
                    return drawings.plan()
                case {"kind": "piece", "index": int(index)} if 0 <= index < len(drawings):
                    return drawings.piece(view, index)
                case {"kind": "examples", "keys": list(keys)}:
                    return drawings.examples(view, keys)
                case {"kind": "charts", "keys": list(keys)}:
                    return drawings.charts(view, keys)
        except EngravingError as error:
            return {"error": str(error)}
        raise ParameterError("the page asked for a drawing that there is not")


def write_page(view: View) -> bytes:
    return Page(view).html(view)
