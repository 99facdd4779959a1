"""``motivic show``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from motivic.cli import options


def show(
    score: Annotated[Path, Argument(help="A MusicXML, kern, MEI, MIDI or CSV file.")],
    results: Annotated[
        list[Path],
        Argument(metavar="RESULT...", help="Results or annotations: .json, or .txt (MIREX)."),
    ],
    outputs: Annotated[
        list[Path],
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write .html, .pdf, .png, .svg, .mei or .musicxml. May be repeated.",
        ),
    ],
    motifs: Annotated[
        list[str] | None, Option(metavar="LABELS", help="Only these: M1,T1,subject.")
    ] = None,
    bars: Annotated[
        str | None, Option("--bars", metavar="BARS", help="Only these bars: 1-8,17.")
    ] = None,
    figure: Annotated[
        Literal["handout", "score", "chart", "roll"] | None,
        Option(help="What a .pdf, .png or .svg shows. A name such as a.chart.pdf says it too."),
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="A figure's title, in place of the score's.")
    ] = None,
    caption: Annotated[str, Option(metavar="TEXT", help="Words to go with a figure.")] = "",
    paper: Annotated[
        Literal["a4", "letter"], Option(case_sensitive=False, help="The size of a PDF's pages.")
    ] = "a4",
    repeats: options.Repeats = "written",
    force: options.Force = False,
) -> None:
    """Draw saved results or annotations on their score, one above the other."""
    from motivic import report
    from motivic.output import write_all
    from motivic.result import reopen
    from motivic.tables.terminal import say_assumed
    from pipelines.execution.outputs import check_outputs
    from pipelines.execution.written import check_replaceable
    from scoreio.load import load_score

    check_outputs(outputs, [score, *results])
    check_replaceable(() if force else outputs)
    loaded = load_score(score, repeats=repeats)
    for output in outputs:
        report.check_output(loaded, output.suffix.lower(), len(results))
    analyses = [reopen(result, loaded) for result in results]
    names = [result.name for result in results]
    if len(set(names)) < len(names):
        names = [str(result) for result in results]
    draw = partial(report.render, analyses, names=names, motifs=options.listed(motifs), bars=bars)

    def picture(extension: str) -> list[bytes]:
        return [draw(extension, figure=figure, title=title, caption=caption, paper=paper)]

    write_all(outputs, picture, force)
    say_assumed(loaded)
