"""How much the SIATEC methods will take on."""

from collections.abc import Iterator
from contextlib import contextmanager

from rpd.settings import WAY_OUT
from scoreio.errors import LimitError
from scoreio.score import Score

MAX_MTPS = 20_000_000
MAX_LOOKUPS = 15 * 10**9
MAX_PAIRS_REVISITED = 5 * 10**10
MAX_TRANSLATORS = 400_000_000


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
