"""`compile`, which fills the kernel cache ahead of use."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from huim.api.rehearsal import rehearse
from huim.compiled import cache
from huim.compiled.decorators import storing
from huim.compiled.processors import Processor, levels, native
from huim.errors import OutputError, QueryError
from huim.support.forks import fork_safe

NICKNAMES = {"sse4": "x86-64-v2", "avx2": "x86-64-v3", "avx512": "x86-64-v4"}

log = logging.getLogger("huim")


class Compiled(NamedTuple):
    """What `compile` left in the cache."""

    folder: Path
    cpu: str
    kernels: int


@fork_safe
def compile(*, cpu: str | None = None, folder: str | os.PathLike[str] | None = None) -> Compiled:
    """Compile all that ordinary use needs, so that no later run waits for it. For images and clusters.

    Parameters
    ----------
    cpu
        The least processor that the code must run on: `"avx2"` (or `"x86-64-v3"`), `"avx512"`
        (`"x86-64-v4"`), `"sse4"` (`"x86-64-v2"`), `"generic"` for any of this architecture, or `"native"`
        for this very model. By default AVX2, or else the best level that this machine has.
    folder
        Where to put the code. By default `HUIM_CACHE_DIR`, or a folder in the Python environment, or
        else the user's cache folder. Runs find any other folder only through that variable.

    Raises
    ------
    QueryError
        There is no such level, or this machine does not reach it.
    OutputError
        The folder cannot be written.

    Examples
    --------
    As a step of an image's build::

        python -c "import huim; print(huim.compile(cpu='avx2').folder)"
    """
    cpu, processor = _processor(cpu)
    choices = [cache.installed_folder(), cache.user_folder()] if folder is None else [Path(folder)]
    if not (place := next(filter(None, map(cache.writable, choices)), None)):
        raise OutputError(f"Cannot write to {choices[-1]}. Give another `folder`.")
    log.info("Compiling all kernels for %s processors.", cpu)
    with TemporaryDirectory() as scratch, storing(processor, place) as kernels:
        rehearse(Path(scratch))
    cache.clear_out(place, portable_too=True)
    return Compiled(place, cpu, len(kernels))


def _processor(cpu: str | None) -> tuple[str, Processor]:
    here = {**levels(), "native": native()}
    if cpu is None:
        name = next(level for level in here if level != NICKNAMES["avx512"])
    else:
        name = str(cpu).strip().lower().replace("_", "-")
        name = NICKNAMES.get(name.replace("-", ""), name)
    if name not in here:
        problem = "is more than this machine has" if name in NICKNAMES.values() else "is not a known level"
        spelled = {level: f"{nickname} ({level})" for nickname, level in NICKNAMES.items()}
        choices = ", ".join(spelled.get(level, level) for level in here)
        raise QueryError(f"`cpu={cpu!r}` {problem}. Here it can be {choices}.")
    return name, here[name]
