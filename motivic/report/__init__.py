"""Pictures of a result: the HTML report, figures for print and coloured scores."""

import html
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from scoreio.errors import OutputError, ParameterError

if TYPE_CHECKING:
    from scoreio.analysis import Analysis
    from scoreio.score import Score

# Each takes a `View` and returns bytes. They are named, so that only the one in use is loaded.
_WRITERS = {
    ".html": "page:write_page",
    ".mei": "coloured_mei:write_mei",
    ".musicxml": "coloured_musicxml:write_musicxml",
}
_PRINTED = (".pdf", ".png", ".svg")
EXTENSIONS = (*_WRITERS, *_PRINTED)
FIGURES = ("handout", "score", "chart", "roll")
PAPERS = ("a4", "letter")


def format_of(path: Path) -> str:
    """A file's extension, with the figure that its name asks for: ".chart.pdf" of a.chart.pdf."""
    extension, figure = path.suffix.lower(), Path(path.stem).suffix.lower()
    return figure + extension if extension in _PRINTED and figure[1:] in FIGURES else extension


def check_output(score: "Score", extension: str, results: int = 1) -> None:
    """Refuse a format that cannot show this score, or this number of results."""
    if extension not in EXTENSIONS:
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
    figure: str | None = None,
    title: str | None = None,
    caption: str = "",
    paper: str = "a4",
) -> bytes:
    """Draw one or more results on the same score, in one of `EXTENSIONS`.

    Parameters
    ----------
    names
        What to call each result, where there are several.
    motifs
        The labels of the patterns to draw, such as "M1" or "T2", or their names. The default is
        the best of each level.
    bars
        The bars to draw, such as "1-8,17". The default is all.
    figure
        What a .pdf, .png or .svg shows: one of `FIGURES`. It may also lead the extension, as in
        ".chart.pdf". The default is "score" if there are ``bars``, and otherwise "handout"; but
        "roll" for .png, and for .svg if the score has no notation.
    title, caption
        What stands over a figure. The default title is the score's.
    paper
        The size of a PDF's pages: one of `PAPERS`.
    """
    from motivic.report.view import make_view
    from scoreio.notation.engraver import EngravingError

    score = analyses[0].score
    if any(analysis.score is not score for analysis in analyses):
        raise ParameterError("results that are drawn together must share one Score")
    named, dot, ending = extension.rpartition(".")
    extension, figure = dot + ending, named[1:] or figure
    check_output(score, extension, len(analyses))
    for name, value, known in (("figure", figure, FIGURES), ("paper", paper, PAPERS)):
        if value is not None and value not in known:
            raise ParameterError(f"unknown {name} {value!r}; choose from {', '.join(known)}")
    try:
        view = make_view(analyses, names, motifs, bars)
        if extension in _WRITERS:
            return resolve_name(f"{__name__}.{_WRITERS[extension]}")(view)
        from motivic.report.figures.write import Printing, write_figure

        is_roll = extension == ".png" or (extension == ".svg" and not score.notation)
        figure = figure or ("roll" if is_roll else "score" if view.passages else "handout")
        title = view.title if title is None else title
        return write_figure(view, extension, Printing(figure, title, caption, paper))
    except EngravingError as error:
        raise OutputError(f"{score.name}: {error}; .html and .png draw a piano roll") from error


def notebook_view(analysis: "Analysis") -> str:
    """The report in a frame, which keeps its styles and keys apart from the notebook's."""
    page = html.escape(render([analysis], ".html").decode())
    return (
        '<iframe title="Motifs" sandbox="allow-scripts" '
        f'style="width: 100%; height: 720px; border: 1px solid #ddd" srcdoc="{page}"></iframe>'
    )
