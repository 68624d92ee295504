"""The decorators that compile a function, and the one place that holds Numba's options."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from huim.compiled.cache import KernelCache
from huim.compiled.spans import SpanType

P = ParamSpec("P")
R = TypeVar("R")

# Without Numba's runtime (`_nrt`) there is no reference counting, and nothing to set up at start.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


class _Stopwatch:
    def __init__(self) -> None:
        self._state: tuple[float, float | None] = 0.0, None  # one value, so that other threads see it whole

    def seconds(self) -> float:
        total, since = self._state
        return total if since is None else total + time.perf_counter() - since

    @contextmanager
    def running(self) -> Iterator[None]:
        self._state = self.seconds(), time.perf_counter()
        try:
            yield
        finally:
            self._state = self.seconds(), None


_compiling = _Stopwatch()


def clock() -> float:
    """Return the time in seconds, by a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - _compiling.seconds()


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call this function."""
    return cast(Callable[P, R], register_jitable(forceinline=False, **OPTIONS)(function))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call this function, and copy it into each caller."""
    return cast(Callable[P, R], register_jitable(forceinline=True, **OPTIONS)(function))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile this function on its first call, or load it from the cache. Arguments go by position."""
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = KernelCache(function)

    @functools.cache
    def machine_code(shapes: tuple[Any, ...]) -> Any:
        with global_compiler_lock, _compiling.running():
            return dispatcher.compile(tuple(map(_numba_type, shapes)))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return machine_code(tuple(map(_shape, arguments)))(*arguments)

    return cast(Callable[P, R], call)


def _shape(value: Any) -> Any:
    """Describe an argument's type by something that is quick to hash."""
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or not value.flags.c_contiguous:
            raise TypeError("kernels take flat, contiguous arrays")
        return value.dtype
    if isinstance(value, tuple):
        return type(value), tuple(map(_shape, value))
    if isinstance(value, bool | np.bool_):
        return "boolean"
    return "float64" if isinstance(value, float) else "int64"


def _numba_type(shape: Any) -> Any:
    if isinstance(shape, np.dtype):
        return SpanType(numba.from_dtype(shape))
    if isinstance(shape, tuple):
        kind, fields = shape
        return numba.types.BaseTuple.from_types([_numba_type(field) for field in fields], kind)
    return getattr(numba.types, shape)
