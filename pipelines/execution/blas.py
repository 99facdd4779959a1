"""Limits the threads of NumPy's matrix products."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import numpy  # noqa: F401 (loads the BLAS that is looked for below)

from mnid import import_cleanly

_BLAS = import_cleanly("threadpoolctl:ThreadpoolController")().select(user_api="blas")

# threadpoolctl lets only the thread that set a limit undo it, so of overlapping calls one does.
_limiting = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Afterwards, the counts are again those found on entry."""
    with ExitStack() as undo:
        if _limiting.acquire(blocking=False):
            undo.callback(_limiting.release)
            undo.enter_context(_BLAS.limit(limits=1))
        yield
