"""What the page asks of an editor, and is told."""

import inspect
import threading
from importlib.resources import files
from typing import Any, Literal

from msgspec import Struct, structs

from motivic import report
from motivic.editing.editor import Editor
from motivic.editing.ends import End
from motivic.motifs import Motif
from motivic.report.page import Page, motif_data
from motivic.report.view import View, make_view
from motivic.tables.terminal import printable
from scoreio.errors import MotivicError, ParameterError
from scoreio.results import outline

Action = Literal[
    "add", "comment", "confirm", "create", "delete", "extend", "follow_prototype",
    "make_prototype", "merge", "move", "recolour", "redo", "reject", "rename", "reorder", "split",
    "suggest", "trim", "undo",
]  # fmt: skip

_SCRIPTS = "link", "dialogs", "selection", "commands", "dock"


class StaleError(MotivicError):
    """An edit came from a page that did not show the latest changes."""


class Arguments(Struct, forbid_unknown_fields=True):
    """Those of the `Editor`'s methods."""

    motif: str | None = None
    occurrence: list[int] | None = None
    notes: list[int] | None = None
    name: str | None = None
    colour: str | None = None
    text: str | None = None
    position: int | None = None
    group: str | None = None
    into: str | None = None
    to: str | None = None
    end: End | None = None


class Edit(Struct, forbid_unknown_fields=True):
    """``revision`` is that of the state which the person was looking at."""

    revision: int
    action: Action
    arguments: Arguments


class Question(Struct, forbid_unknown_fields=True):
    motif: str


class PrintRequest(Struct, forbid_unknown_fields=True):
    format: Literal["pdf", "png", "svg"]
    figure: str
    motifs: list[str] = []
    bars: str = ""
    title: str | None = None
    caption: str = ""
    paper: str = "a4"


class Workbench:
    """One editor, shared by any number of tabs and threads."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._lock = threading.Lock()
        self._revision, self._view = 0, self._current_view()
        self._page = Page(self._view)

    def html(self) -> bytes:
        assets = files(__package__) / "assets"
        script = "\n".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
        style = (assets / "workbench.css").read_text("utf-8")
        return self._page.html(self._view, script=script, style=style, live=True)

    def state(self, known: int | None) -> dict[str, Any]:
        """With the motifs, unless the page already has this revision."""
        with self._lock:
            try:
                self._take_in_outside_change()
            except MotivicError as error:
                return self._state(known) | {"problem": printable(str(error))}
            return self._state(known)

    def edit(self, edit: Edit) -> dict[str, Any]:
        """The state after it, with the labels of any motifs that it ``made`` or filled."""
        given = {name: x for name, x in structs.asdict(edit.arguments).items() if x is not None}
        action = getattr(self.editor, edit.action)
        try:
            inspect.signature(action).bind(**given)
        except TypeError as error:
            raise ParameterError(f"{edit.action}: {error}") from None
        with self._lock:
            self._take_in_outside_change()
            if edit.revision != self._revision:
                raise StaleError("the analysis was changed elsewhere, so this edit was not made")
            made = action(**given) or []
            self._changed()
            labels = [made.label] if isinstance(made, Motif) else [each.label for each in made]
            return self._state(None) | {"made": labels}

    def proposal(self, motif: str) -> dict[str, Any] | None:
        with self._lock:
            proposals = self.editor.find_more(motif, top=1)
        for each in proposals:
            parts = each.parts if len(set(each.score.staff_names)) > 1 else ()
            return {
                "rows": each.rows.tolist(),
                "place": ", ".join((f"bar {each.bar}", f"beat {round(each.beat, 2):g}", *parts)),
                "relation": each.relation,
                "closeness": each.closeness,
            }
        return None

    def groups(self, motif: str) -> list[dict[str, Any]]:
        with self._lock:
            groups = self.editor.groups(motif)
        return [
            {"name": name, "count": len(group), "example": group[0].names(), "bar": group[0].bar}
            for name, group in groups.items()
        ]

    def drawing(self, request: dict[str, Any]) -> dict[str, Any]:
        return self._page.drawing(self._view, request)

    def figure(self, wanted: PrintRequest) -> bytes:
        return report.render(
            [self.editor.result.analysis],
            f".{wanted.format}",
            figure=wanted.figure,
            motifs=wanted.motifs,
            bars=wanted.bars.strip() or None,
            title=wanted.title,
            caption=wanted.caption,
            paper=wanted.paper,
        )

    def _take_in_outside_change(self) -> None:
        if self.editor.reload():
            self._changed()

    def _changed(self) -> None:
        self._revision, self._view = self._revision + 1, self._current_view()

    def _current_view(self) -> View:
        analysis = self.editor.result.analysis
        return make_view([analysis], (), outline.labels(analysis.patterns), None)

    def _state(self, known: int | None) -> dict[str, Any]:
        editor = self.editor
        state: dict[str, Any] = {"revision": self._revision}
        if known != self._revision:
            motifs = list(editor.result)
            state |= {
                "file": printable(editor.path.name) if editor.path else "",
                "undo": "".join(editor.done[-1:]),
                "redo": "".join(editor.undone[-1:]),
                "order": [motif.label for motif in motifs],
                "unlike": {motif.label: editor.unlike_prototype(motif) for motif in motifs},
                "motifs": motif_data(self._view),
            }
        return state
