"""Limits the threads of NumPy's matrix products."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy  # noqa: F401 (loads the BLAS that is looked for below)

from mnid import import_cleanly

_BLAS = import_cleanly("threadpoolctl:ThreadpoolController")().select(user_api="blas")

# Calls from several threads may overlap, so the last to end undoes the first limit.
_limits: list[Any] = []
_limiting = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Afterwards, the counts are again those found on entry."""
    with _limiting:
        _limits.append(_BLAS.limit(limits=1))
    try:
        yield
    finally:
        with _limiting:
            _limits.pop().restore_original_limits()
