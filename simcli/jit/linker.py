"""Loading object code into this process, with LLVM alone."""

from functools import cache
from typing import Any

import llvmlite.binding as llvm

ENTRY = "entry"  # the one function that an object file exports

_engines: list[Any] = []  # machine code is freed with its engine

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


@cache
def processor() -> tuple[str, str, str]:
    """This machine's target triple, processor and features."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features everywhere
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target_machine(cpu: str = "", features: str = "", level: int = 3) -> Any:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=level, reloc=relocation, jit=True)


def link(code: bytes) -> int:
    """The address of the object file's entry."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(ENTRY))
