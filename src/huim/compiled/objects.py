"""The last step of compiling, from an LLVM module to an object file, and loading such a file."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba.core import base, codegen, config, externals

from huim.compiled.processors import Processor

ENTRY = "entry"  # takes the tuple of arguments, and returns a Python object

_ENTRY_TYPE = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)


def assemble(module: Any, processor: Processor) -> bytes:
    """Optimise the module, once and as a whole, and return its machine code."""
    machine = _machine(processor)
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    passes = llvm.create_pass_builder(machine, options)
    module.verify()
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def load(code: bytes, processor: Processor) -> Callable[[tuple[Any, ...]], Any]:
    """Return the object file's entry. Each file has a linker to itself, so that no names can clash."""
    linker = llvm.create_mcjit_compiler(
        llvm.parse_assembly(""), _machine(processor), use_lmm=config.USE_LLVMLITE_MEMORY_MANAGER
    )
    linker.add_object_file(llvm.ObjectFileRef.from_data(code))
    linker.finalize_object()
    entry = _ENTRY_TYPE(linker.get_function_address(ENTRY))
    linker.detach()  # The code stays for as long as the process, since a thread may be in it at exit.
    return entry


def _machine(processor: Processor) -> Any:
    """Return LLVM's description of the processor, with the settings that Numba uses for code in memory."""
    _start_llvm()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(
        processor.name, processor.features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


@functools.cache
def _start_llvm() -> None:
    """Tell LLVM where the functions are that Numba's code calls."""
    codegen.initialize_llvm()
    base._load_global_helpers()
    externals.c_math_functions.install(None)
