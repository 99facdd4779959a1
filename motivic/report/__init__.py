"""Pictures of a result: the HTML report, piano rolls, engraved excerpts and coloured scores."""

import html
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from scoreio.errors import OutputError, ParameterError

if TYPE_CHECKING:
    from scoreio.analysis import Analysis
    from scoreio.score import Score

# Each takes a `View` and returns bytes. They are named, so that only the one in use is loaded.
_WRITERS = {
    ".html": "page:write_page",
    ".png": "roll:write_png",
    ".svg": "handout:write_handout",
    ".mei": "coloured_mei:write_mei",
    ".musicxml": "coloured_musicxml:write_musicxml",
}
EXTENSIONS = tuple(_WRITERS)


def check_output(score: "Score", extension: str, results: int = 1) -> None:
    """Refuse a format that cannot show this score, or this number of results."""
    if extension not in _WRITERS:
        raise OutputError(
            f"a picture's name must end in one of {', '.join(EXTENSIONS)}, not {extension!r}"
        )
    if extension == ".mei" and score.notation is None:
        raise OutputError(f"{score.name}: it has no notation to colour; write .html, .png or .svg")
    if extension == ".musicxml" and (score.notation is None or score.notation.format != "musicxml"):
        other = ".mei" if score.notation else ".html"
        raise OutputError(f"{score.name}: only MusicXML input can give .musicxml; write {other}")
    if extension in (".mei", ".musicxml") and results > 1:
        raise OutputError(f"a {extension} file shows one result; write .html, .png or .svg")


def render(
    analyses: Sequence["Analysis"],
    extension: str,
    *,
    names: Sequence[str] = (),
    motifs: Sequence[str] = (),
    bars: str | None = None,
) -> bytes:
    """Draw one or more results on the same score, in one of `EXTENSIONS`.

    Parameters
    ----------
    names
        What to call each result, where there are several.
    motifs
        The labels of the patterns to draw, such as "M1" or "T2". The default is the best of each
        level.
    bars
        The bars to draw, such as "1-8,17". The default is all.
    """
    from motivic.report.view import make_view
    from scoreio.notation.engraver import EngravingError

    score = analyses[0].score
    if any(analysis.score is not score for analysis in analyses):
        raise ParameterError("results that are drawn together must share one Score")
    check_output(score, extension, len(analyses))
    write = resolve_name(f"{__name__}.{_WRITERS[extension]}")
    try:
        return write(make_view(analyses, names, motifs, bars))
    except EngravingError as error:
        raise OutputError(f"{score.name}: {error}; .html and .png draw a piano roll") from error


def notebook_view(analysis: "Analysis") -> str:
    """The report in a frame, which keeps its styles and keys apart from the notebook's."""
    page = html.escape(render([analysis], ".html").decode())
    return (
        '<iframe title="Motifs" sandbox="allow-scripts" '
        f'style="width: 100%; height: 720px; border: 1px solid #ddd" srcdoc="{page}"></iframe>'
    )
