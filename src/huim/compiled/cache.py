"""The on-disk cache of compiled kernels.

Numba's own goes stale when a callee in another file changes, fails where no folder is writable, and has
an index that processes can race on. Here each entry is one file, named by a hash of all that shaped it.
"""

import functools
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize

from huim.support.files import replacing

PACKAGE = Path(__file__).parent.parent

log = logging.getLogger("huim.compiling")


def cache_folder() -> Path:
    """Return `HUIM_CACHE_DIR`, or else the user's cache folder."""
    if folder := os.environ.get("HUIM_CACHE_DIR"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_cache_path("huim")


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Holds one kernel's machine code. If it cannot be read or written, the kernel is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._source = _source_hash(Path(function.__code__.co_filename).parent)  # now, in case of an upgrade

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            payload = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            log.info("Compiling for this machine. %s", _outlook(cache_folder()))
            return None
        return compiler.CompileResult._rebuild(context, *payload)

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.codegen)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(serialize.dumps(result._reduce()))

    def _path(self, signature: Any, codegen: Any) -> Path:
        platform = sys.version, numba.__version__, codegen.magic_tuple(), numba.config.BOUNDSCHECK
        key = self._function.__module__, signature, platform, self._source
        return cache_folder() / f"{self._function.__name__}-{_hash(repr(key).encode())}.bin"


def _outlook(folder: Path) -> str:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return "Each part is compiled once, when it is first needed."
    return f"{folder} cannot be written, so this happens every time. Set HUIM_CACHE_DIR to a folder that can."


@functools.cache
def _source_hash(folder: Path) -> str:
    """Hash all the source that a kernel in this folder may call."""
    folders = [above for above in (folder, *folder.parents) if PACKAGE in above.parents]
    files = [file for place in (*folders, PACKAGE / "compiled") for file in sorted(place.glob("*.py"))]
    return _hash(b"".join(file.read_bytes() for file in files))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
