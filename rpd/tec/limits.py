"""How the SIATEC methods refuse."""

from collections.abc import Iterator
from contextlib import contextmanager

from rpd.settings import WAY_OUT
from scoreio.errors import LimitError
from scoreio.score import Score


class TooLargeError(Exception):
    """Raised by a stage that does not know the score. The message completes "METHOD would"."""


@contextmanager
def within_limits(score: Score, method: str) -> Iterator[None]:
    try:
        yield
    except TooLargeError as cost:
        raise LimitError(f"{score.name}: {method} would {cost}; {WAY_OUT}") from None
    except MemoryError:
        raise LimitError(f"{score.name}: {method} ran out of memory; {WAY_OUT}") from None
