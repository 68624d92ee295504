"""The processors that kernels are compiled for: this one exactly, or any of a level."""

import functools
from typing import NamedTuple

import llvmlite.binding as llvm
from numba.core import codegen, config


class Processor(NamedTuple):
    name: str  # in LLVM's spelling
    features: str = ""


_V2 = ("cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3")
_V3 = (*_V2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")
_V4 = (*_V3, "avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl")

# The features that each level needs, best level first.
_X86_LEVELS = {"x86-64-v4": _V4, "x86-64-v3": _V3, "x86-64-v2": _V2}


@functools.cache
def native() -> Processor:
    """Return this machine's processor, or the one that Numba's environment variables name."""
    features = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return Processor(config.CPU_NAME or llvm.get_host_cpu_name(), features)


@functools.cache
def levels() -> dict[str, Processor]:
    """Return the levels whose code runs on this machine, best first. `generic` needs no extension."""
    features = set(native().features.split(","))
    met = [name for name, needs in _X86_LEVELS.items() if all(f"+{need}" in features for need in needs)]
    return {name: Processor(name) for name in (*met, "generic")}
