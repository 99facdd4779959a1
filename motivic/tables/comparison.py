"""A comparison of runs as a terminal table, CSV or LaTeX."""

import csv
import io
from collections.abc import Sequence
from dataclasses import astuple

from rich.console import RenderableType

from motivic.tables.terminal import counted, plain_table, printable
from pipelines.evaluation.comparison import Compared, Interval
from pipelines.evaluation.runs import HEADLINE_F1
from scoreio.files import spreadsheet_text

_LATEX_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
    }
)


def comparison_tables(runs: Sequence[Compared]) -> list[RenderableType]:
    """For each metric, a row for each run."""
    rows = []
    for name, title in HEADLINE_F1.items():
        for each in runs:
            figure = each.figures[name]
            row = [title if each is runs[0] else "", str(each.path), _text(figure.f1)]
            if figure.difference:
                row += [_text(figure.difference, "+"), f"{figure.p_value:.4f}"]
            rows.append(row)
    numeric = ["F1 [95% interval]", *["Difference [95% interval]", "p"] * (len(runs) > 1)]
    legend = [
        printable(
            f"{each.path}: {', '.join([each.run.dataset, *each.run.variants])}, "
            f"{each.run.recipe_name}, {each.run.patterns:,.1f} patterns a piece"
        )
        for each in runs
    ]
    return [*legend, "", plain_table(["", "Run", *numeric], rows, numeric), "", _method(runs)]


def comparison_csv(runs: Sequence[Compared]) -> str:
    """A row for each run and metric."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    differences = ["difference", "difference_low", "difference_high"]
    writer.writerow(["run", "recipe", "metric", "f1", "low", "high", *differences, "p"])
    for each in runs:
        names = [spreadsheet_text(printable(str(x))) for x in (each.path, each.run.recipe_name)]
        for metric, figure in each.figures.items():
            values = [*astuple(figure.f1)]
            if figure.difference:
                values += [*astuple(figure.difference), figure.p_value]
            cells = [f"{value:.5f}" for value in values]
            writer.writerow([*names, metric, *cells, *[""] * (7 - len(cells))])
    return text.getvalue()


def comparison_latex(runs: Sequence[Compared]) -> str:
    """A ``tabular`` with a row for each run, which needs the booktabs package."""
    lines = [
        f"% {_method(runs)}",
        rf"\begin{{tabular}}{{l{'c' * len(HEADLINE_F1)}}}",
        r"\toprule",
        " & ".join(["F1", *HEADLINE_F1.values()]) + r" \\",
        r"\midrule",
    ]
    for each in runs:
        figures = each.figures.values()
        name = printable(str(each.path)).translate(_LATEX_ESCAPES)
        lines.append(" & ".join([name, *(_text(figure.f1) for figure in figures)]) + r" \\")
        if each is not runs[0]:
            tests = (f"$p = {figure.p_value:.4f}$" for figure in figures)
            lines.append(" & ".join(["", *tests]) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _text(interval: Interval, sign: str = "") -> str:
    mean, low, high = (f"{value:{sign}.3f}" for value in astuple(interval))
    return f"{mean} [{low}, {high}]"


def _method(runs: Sequence[Compared]) -> str:
    method = f"Intervals: bootstrap over {counted(len(runs[0].run.pieces), 'piece')}."
    return method + " p: paired permutation test against the first run." * (len(runs) > 1)
