"""How kernels are compiled and cached."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar

import numba.extending
from numba.core.caching import CompileResultCacheImpl, FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.core.types import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba's type stubs leave out some options, and count an intrinsic's context among its arguments.
_njit: Any = numba.njit
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic

# What reading an empty or truncated cache file raises.
_DAMAGED = EOFError, UnpicklingError


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk.

    It runs without the interpreter lock, so `map_in_threads` can spread its calls over the cores.
    """
    compiled = _njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        compiled._cache = _NoCache()
    return compiled


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that neither makes nor returns an array.

    It counts no references, which would cost more than most of these functions do. An array that it
    returned inside a tuple would be freed twice.
    """
    compiled = _njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    # Numba would compile it afresh for each constant argument, and for each counter's first value.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kwargs: template([*map(unliteral, args)], kwargs)
    return compiled


def view(function: Function) -> Function:
    """Like `inner`, for a short function that returns arrays or slices that it was given."""
    return _njit(function, inline="always")


class _SourceNamedFiles(CompileResultCacheImpl):
    """Names cache files after all the source behind them; Numba watches only the kernel's file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._digest = _source_digest(function.__module__)
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(f"{fullname}-{self._digest}", abiflags)


class _KernelCache(FunctionCache):
    _impl_class = _SourceNamedFiles

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # The base class first imports all that compiling needs, SciPy included: a fifth of a
        # second. Code that is compiled already needs only the memory runtime.
        rtsys.initialize(target_context)
        loaded = None
        with self._guard_against_spurious_io_errors(), suppress(*_DAMAGED):
            loaded = self._load_overload(signature, target_context)
        if loaded is None:
            _announce("Compiling kernels for this machine; later runs start at once.")
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk need not end the run
            try:
                super().save_overload(signature, compiled)
            except _DAMAGED:  # saving reads the index first
                self.flush()
                super().save_overload(signature, compiled)


class _NoCache(NullCache):
    def load_overload(self, signature: Any, target_context: Any) -> None:
        _announce("Compiling kernels; set NUMBA_CACHE_DIR to a writable folder to keep them.")


@cache
def _announce(message: str) -> None:
    """Print a message on standard error, once."""
    print(message, file=sys.stderr)


@cache
def _source_digest(module: str) -> str:
    """A hash of a module's source, of those that it imports from its own package, and of this."""
    source = inspect.getsource(import_module(module))
    package = module.partition(".")[0]
    imported = re.findall(rf"^from ({package}\.[\w.]+) import", source, re.MULTILINE)
    text = Path(__file__).read_text("utf-8") + source + "".join(map(_source_digest, imported))
    return hashlib.sha256(text.encode()).hexdigest()[:12]
