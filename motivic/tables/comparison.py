"""A comparison of runs as a terminal table, CSV or LaTeX."""

import csv
import io
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from rich.console import RenderableType

from motivic.tables.terminal import counted, plain_table, printable
from pipelines.evaluation.comparison import Compared, F1Estimate, Interval, TTest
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


COLUMNS = (
    *("run", "recipe", "metric", "f1", "low", "high"),
    *("difference", "difference_low", "difference_high", "p", "seeds", "seed_sd"),
    *("t_pieces", "df_pieces", "p_pieces", "t_seeds", "df_seeds", "p_seeds"),
)


def comparison_tables(runs: Sequence[Compared]) -> list[RenderableType]:
    """For each metric, a row for each run."""
    rows, has_seeds = [], _has_seeds(runs)
    for name, title in _titles(runs).items():
        for each in runs:
            figure = each.figures[name]
            row = [title if each is runs[0] else "", each.name, _text(figure.f1)]
            row += ["" if figure.deviation is None else f"{figure.deviation:.3f}"] * has_seeds
            if figure.difference:
                row += [_text(figure.difference, "+"), f"{figure.p_value:.4f}"]
            rows.append(row)
    numeric = ["F1 [95% interval]", *["Seeds' SD"] * has_seeds]
    numeric += ["Difference [95% interval]", "p"] * (len(runs) > 1)
    legend = [
        printable(
            f"{each.name}: {', '.join([each.run.dataset, *each.run.variants])}, "
            f"{each.run.recipe_name}, {each.run.patterns:,.1f} patterns a piece"
            + f", {counted(len(each.run.seeds), 'seed')}"
            * bool(each.run.seeds)
        )
        for each in runs
    ]
    tests: list[RenderableType] = ["", _t_table(runs)] if len(runs) > 1 else []
    table = plain_table(["", "Run", *numeric], rows, numeric)
    return [*legend, "", table, "", _method(runs), *tests]


def comparison_rows(runs: Sequence[Compared]) -> list[list[Any]]:
    """The values of `COLUMNS` for each run and metric; None where there is none."""

    def three(figures: Interval | TTest | None) -> tuple[float | None, ...]:
        return astuple(figures) if figures else (None,) * 3

    return [
        [
            *(each.name, each.run.recipe_name, metric, *three(x.f1), *three(x.difference)),
            *(x.p_value, len(each.run.seeds) or 1, x.deviation),
            *(*three(x.over_pieces), *three(x.over_seeds)),
        ]
        for each in runs
        for metric, x in each.figures.items()
    ]


def comparison_csv(runs: Sequence[Compared]) -> str:
    """A row for each run and metric."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in comparison_rows(runs):
        names = (spreadsheet_text(printable(name)) for name in row[:3])
        writer.writerow([*names, *(f"{x:.5f}" if isinstance(x, float) else x for x in row[3:])])
    return text.getvalue()


def comparison_latex(runs: Sequence[Compared]) -> str:
    """A ``tabular`` with a row for each run, which needs the booktabs package."""
    titles = _titles(runs)
    lines = [
        f"% {_method(runs)}",
        rf"\begin{{tabular}}{{l{'c' * len(titles)}}}",
        r"\toprule",
        " & ".join(["F1", *titles.values()]) + r" \\",
        r"\midrule",
    ]
    for each in runs:
        figures = [each.figures[name] for name in titles]
        name = printable(each.name).translate(_LATEX_ESCAPES)
        lines.append(" & ".join([name, *(_text(figure.f1) for figure in figures)]) + r" \\")
        if each is not runs[0]:
            tests = (f"$p = {figure.p_value:.4f}$" for figure in figures)
            lines.append(" & ".join(["", *tests]) + r" \\")
        if all(figure.over_seeds for figure in figures):
            tests = (
                f"${_t_text(figure.over_seeds)}$".replace("inf", r"\infty") for figure in figures
            )
            lines.append(" & ".join(["over seeds", *tests]) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _t_table(runs: Sequence[Compared]) -> RenderableType:
    has_seeds = _has_seeds(runs)

    def tests(figure: F1Estimate) -> list[str]:
        return [_t_text(figure.over_pieces), *[_t_text(figure.over_seeds)] * has_seeds]

    rows = [
        [title if each is runs[1] else "", each.name, *tests(each.figures[name])]
        for name, title in _titles(runs).items()
        for each in runs[1:]
    ]
    numeric = ["Over pieces", *["Over seeds"] * has_seeds]
    return plain_table(["t-tests", "Run", *numeric], rows, numeric)


def _t_text(test: TTest | None) -> str:
    return f"t({round(test.degrees, 1):g}) = {test.t:.3g}, p = {test.p_value:.4f}" if test else ""


def _titles(runs: Sequence[Compared]) -> dict[str, str]:
    """Filters that were scored alone have no patterns to compare."""
    are_filters = all(each.run.settings.get("method") == "none" for each in runs)
    return {"notes": HEADLINE_F1["notes"]} if are_filters else HEADLINE_F1


def _has_seeds(runs: Sequence[Compared]) -> bool:
    return any(len(each.run.seeds) > 1 for each in runs)


def _text(interval: Interval, sign: str = "") -> str:
    mean, low, high = (f"{value:{sign}.3f}" for value in astuple(interval))
    return f"{mean} [{low}, {high}]"


def _method(runs: Sequence[Compared]) -> str:
    method = f"Intervals: bootstrap over {counted(len(runs[0].run.pieces), 'piece')}"
    method += ", each the mean of its seeds." if _has_seeds(runs) else "."
    return method + " p: paired permutation test against the first run." * (len(runs) > 1)
