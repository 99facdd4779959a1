"""Errors whose message is one line that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class MotivicError(Exception):
    """Root of every error that Motivic raises on purpose."""


class InputError(MotivicError, ValueError):
    """A file or table cannot be used. The message reads "source: cause"."""


class ParameterError(MotivicError, ValueError):
    """An option or setting has a value that makes no sense."""


class LimitError(MotivicError):
    """The input is past a stated limit. The message names the limit and the way out."""


class OutputError(MotivicError):
    """A result cannot be written."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file's name, or a place in it, before any refusal that does not start with it."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"{place}: {str(error).removeprefix(f'{place}: ')}") from error


def check_limit(count: int, limit: int, things: str, way_out: str = "split the piece") -> None:
    if count > limit:
        raise LimitError(f"it is past the limit of {limit:,} {things}; {way_out}")
