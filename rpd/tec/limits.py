"""How much the SIATEC methods will take on."""

from collections.abc import Iterator
from contextlib import contextmanager

from rpd.settings import WAY_OUT
from scoreio.errors import LimitError
from scoreio.score import Score

MAX_MTPS = 20_000_000
# Sonatas take about ten look-ups for each pair of notes; one repeated note takes thousands.
MAX_LOOKUPS = 5 * 10**9
MORE_LOOKUPS_PER_PAIR = 50
MAX_PAIRS_REVISITED = 2 * 10**10
MAX_TRANSLATORS = 1_000_000_000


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
