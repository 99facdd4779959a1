"""Text for the terminal, in which nothing from a user's file acts as markup or a control code."""

import io
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.table import Table

    from scoreio.score import Score

WIDTH_IN_FILES = 120


def printable(text: str) -> str:
    """``text`` on one line, with control characters spelt out."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    """Write one line to standard error."""
    print(printable(message), file=sys.stderr)


def say_assumed(score: "Score") -> "Score":
    """Pass on a score that has been read, after saying what was assumed in it."""
    for assumption in score.assumed:
        say(f"{score.name}: {assumption}")
    return score


def counted(number: int, noun: str) -> str:
    """Such as "1 motif" or "1,200 notes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plain_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[str] = ()
) -> "Table":
    """A table without borders, in which the ``numeric`` columns are set to the right."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        justify = "right" if heading in numeric else "left"
        table.add_column(printable(heading), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*("\n".join(map(printable, cell.split("\n"))) for cell in row))
    return table


def display(*renderables: "RenderableType") -> None:
    """Print to standard output."""
    if sys.stdout.isatty():
        _console(sys.stdout, width=None).print(*renderables, sep="\n")
    else:
        print(as_text(*renderables))


def as_text(*renderables: "RenderableType") -> str:
    """What `display` prints into a file."""
    file = io.StringIO()
    _console(file, WIDTH_IN_FILES).print(*renderables, sep="\n")
    text = file.getvalue().replace("\N{BOX DRAWINGS LIGHT HORIZONTAL}", "-")
    return "\n".join(line.rstrip() for line in text.splitlines())


def _console(file: IO[str], width: int | None) -> "Console":
    from rich.console import Console

    return Console(
        file=file, width=width, markup=False, emoji=False, highlight=False, force_jupyter=False
    )
