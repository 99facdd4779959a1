"""Progress on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

Item = TypeVar("Item")

LOG_EVERY_SECONDS = 30


def track(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Pass ``items`` on, with a bar on a terminal and an occasional line in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total, description=description)
        return
    logged = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - logged > LOG_EVERY_SECONDS:
            logged = time.monotonic()
            print(f"{description}: {done} of {total}", file=sys.stderr)


def working(description: str) -> AbstractContextManager[object]:
    """A spinner on a terminal, for one step whose length is unknown."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console
    from rich.text import Text

    return Console(stderr=True).status(Text(description))
