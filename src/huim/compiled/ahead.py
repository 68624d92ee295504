"""Compiling kernels before their first call: `python -m huim.compiled.ahead MODULE...`.

The arguments' types come from the annotations. A wrong guess only makes an entry that nobody loads.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from numba.core.errors import NumbaError
from numpy.typing import NDArray

from huim.compiled.fingerprint import INLINE
from huim.compiled.kernels import Kernel, shape
from huim.support.arrays import Array, Bytes, Codes, Flags, Ints

_ELEMENTS = {Ints: np.int64, Codes: np.int32, Flags: np.bool_, Bytes: np.uint8, NDArray[np.float64]: float}

# An `Array` that is not of records mostly holds results' items, which are as narrow as the catalogue allows.
_GUESSES = np.uint8, np.uint16


def compile_ahead(modules: list[str]) -> None:
    for guess in _GUESSES:
        for function in (function for name in modules for function in _kernels(name)):
            hints = get_type_hints(function)
            hints.pop("return", None)
            with suppress(NumbaError, TypeError):
                Kernel(function, tuple(shape(_example(hint, guess)) for hint in hints.values())).load()


def _kernels(module: str) -> Iterator[Callable[..., Any]]:
    for value in vars(import_module(module)).values():
        function = getattr(value, "__wrapped__", None)
        if function and hasattr(function, INLINE) and function.__module__ == module:
            yield function


def _example(hint: Any, guess: type) -> Any:
    """Return some value of this type."""
    if hint in _ELEMENTS or hint == Array:
        return np.empty(0, _ELEMENTS.get(hint, guess))
    if hasattr(hint, "_fields"):
        return hint(*(_example(field, guess) for field in get_type_hints(hint).values()))
    if get_origin(hint) is tuple:
        return tuple(_example(part, guess) for part in get_args(hint))
    if hint in (int, float, bool):
        return hint()
    raise TypeError(f"{hint} does not say enough")


if __name__ == "__main__":
    compile_ahead(sys.argv[1:])
