"""How kernels are compiled and cached."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.core.types import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk.

    It runs without the interpreter lock, so `rpd.threads` can spread its calls over the cores.
    """
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    # Numba raises this where no folder is writable; the kernel is then compiled in every run.
    with suppress(RuntimeError):
        compiled._cache = _KernelCache(function)
    return compiled


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that neither makes nor returns an array.

    It counts no references to its arguments, which would cost more than most of these functions do.
    """
    compiled = numba.njit(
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
    """Like `inner`, for a short function that returns a slice of an array."""
    return numba.njit(function, inline="always")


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
        with self._guard_against_spurious_io_errors():
            loaded = self._load_overload(signature, target_context)
        if loaded is None:
            _announce_compiling()
        return loaded


@cache
def _announce_compiling() -> None:
    print("Compiling kernels for this machine; later runs start at once.", file=sys.stderr)


@cache
def _source_digest(module: str) -> str:
    """A hash of a module's source and of the sources that it imports from its own package."""
    source = inspect.getsource(sys.modules[module])
    package = module.partition(".")[0]
    imported = re.findall(rf"^from ({package}\.[\w.]+) import", source, re.MULTILINE)
    text = source + "".join(map(_source_digest, imported))
    return hashlib.sha256(text.encode()).hexdigest()[:12]
