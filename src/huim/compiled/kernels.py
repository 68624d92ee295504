"""Finding a kernel's machine code: in the cache, or else by compiling it."""

import functools
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba
import numpy as np

from huim.compiled import cache, objects
from huim.compiled.fingerprint import COMPILER, digest, fingerprint
from huim.compiled.processors import Processor, levels, native
from huim.compiled.spans import SpanType
from huim.support.garbage import without_collections

log = logging.getLogger("huim.compiling")

Entry = Callable[[tuple[Any, ...]], Any]


def shape(value: Any) -> Any:
    """Describe an argument's type by something that is quick to hash."""
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or not value.flags.c_contiguous:
            raise TypeError("kernels take flat, contiguous arrays")
        return value.dtype
    if isinstance(value, tuple):
        return type(value), tuple(map(shape, value))
    if isinstance(value, bool | np.bool_):
        return "boolean"
    if value is None:
        return "none"
    return "float64" if isinstance(value, float) else "int64"


class Kernel:
    """A function with the shapes of its arguments."""

    def __init__(self, function: Callable[..., Any], shapes: tuple[Any, ...]) -> None:
        self._function, self._shapes = function, shapes
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, COMPILER
        system = llvm.get_process_triple(), getattr(sys, "abiflags", "")
        checks = bool(numba.config.BOUNDSCHECK)
        self._key = repr((fingerprint(function), list(map(_spelled, shapes)), versions, system, checks))

    def load(self) -> Entry:
        """Take the best code in the cache that runs here. Without any, compile for this very processor."""
        for processor in (native(), *levels().values()):
            if code := cache.find(self._name(processor)):
                return objects.load(code, processor)
        folder = cache.writable(cache.user_folder())
        log.info("Compiling for this machine. %s", _outlook(folder))
        code = self._compile(native())
        if folder:
            with suppress(OSError):
                cache.write(folder / self._name(native()), code)
            _clear_out_once(folder)
        return objects.load(code, native())

    def store(self, processor: Processor, folder: Path) -> Entry:
        """See to it that the folder has this kernel for that processor."""
        path = folder / self._name(processor)
        if not (code := cache.read(path)):
            code = self._compile(processor)
            cache.write(path, code)
        return objects.load(code, processor)

    def _name(self, processor: Processor) -> str:
        ending = ".bin" if processor is native() else cache.PORTABLE
        return f"{self._function.__name__}-{digest(repr((self._key, processor)).encode())}{ending}"

    def _compile(self, processor: Processor) -> bytes:
        with without_collections():
            from huim.compiled.lowering import lower

            return objects.assemble(lower(self._function, tuple(map(_numba_type, self._shapes))), processor)


_clear_out_once = functools.cache(cache.clear_out)


def _outlook(folder: Path | None) -> str:
    if folder:
        return "Each part is compiled once, when it is first needed."
    return (
        f"{cache.user_folder()} cannot be written, or kept from other users, so this happens every time. "
        "Set HUIM_CACHE_DIR to a folder that can."
    )


def _spelled(shape: Any) -> Any:
    if isinstance(shape, tuple):
        kind, fields = shape
        return kind.__name__, getattr(kind, "_fields", None), list(map(_spelled, fields))
    return shape.descr if isinstance(shape, np.dtype) else shape


def _numba_type(shape: Any) -> Any:
    if isinstance(shape, np.dtype):
        return SpanType(numba.from_dtype(shape))
    if isinstance(shape, tuple):
        kind, fields = shape
        return numba.types.BaseTuple.from_types([_numba_type(field) for field in fields], kind)
    return getattr(numba.types, shape)
