"""numba's part: a loop becomes a C function of one pointer, to its packed arguments."""

import gc
import math
import re
from annotationlib import Format, get_annotations
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic, register_jitable
from numba.np.arrayobj import populate_array

from simcli.jit import Signature, intrinsics
from simcli.jit.cache import references

# No reference counts, no exception on division by zero, and no fastmath, which assumes away NaN.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_C_LIBRARY = {*dir(math), "memset", "memcpy", "memmove", "rint", "fmax", "fmin"}
_registered: set[FunctionType] = set(intrinsics.IMPLEMENTED)


def compile_entry(loop: Any, signature: Signature) -> Any:
    """numba's compiled function, or a message that says why there is none."""
    _register(loop)
    unpack = _unpacker(signature)
    returns = get_annotations(loop, format=Format.FORWARDREF).get("return") is int

    def entry(block: Any) -> Any:
        if returns:
            return loop(*unpack(block))
        loop(*unpack(block))
        return 0

    collecting = gc.isenabled()
    gc.disable()  # numba makes millions of objects, and sweeping them takes a tenth of its time
    try:
        return numba.cfunc(types.int64(types.CPointer(types.int64)), **_OPTIONS)(entry)
    except NumbaError as error:
        lines = (line.strip() for line in re.sub(r"\x1b\[\d*m", "", str(error)).splitlines())
        reason = next((line for line in lines if line and not line.startswith("Failed in")), "")
        return (
            f"A metric's term cannot be compiled: {reason[:200]}\n"
            "Write it with arithmetic and NumPy's element-wise functions, such as np.maximum and np.where."
        )
    finally:
        if collecting:
            gc.enable()


def object_code(compiled: Any, name: str, machine: Any) -> bytes | None:
    """The function as an object file that runs without numba; None if it needs numba's runtime."""
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == compiled.native_name:
            symbol.name = name
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    # Unrolled loops are vectorised only now. Done earlier, it would pair up the steps within a term, and so
    # keep the loops around that term from being vectorised.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.slp_vectorization, tuning.loop_vectorization, tuning.loop_unrolling = True, False, False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    needed = {s.name for s in (*module.functions, *module.global_variables) if s.is_declaration}
    if any(not symbol.startswith("llvm.") for symbol in needed - _C_LIBRARY):
        return None
    return bytes(machine.emit_object(module))


def _register(function: FunctionType) -> None:
    """Let numba inline a plain function, and those that it calls."""
    if function not in _registered and not (function.__module__ or "").startswith("numpy"):
        _registered.add(function)
        register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
        for reference in references(function):
            if isinstance(reference, FunctionType):
                _register(reference)


def _unpacker(signature: Signature) -> Any:
    """Reads what `Kernel` packed: a number, or an array's address and then its shape."""
    kinds = [types.Array(getattr(types, t), n, "C") if n else getattr(types, t) for t, n in signature]
    packed = types.Tuple(kinds)

    def generate(context: Any, builder: Any, _: Any, block: Any) -> Any:
        places = (builder.gep(block[0], [ir.IntType(64)(at)]) for at in range(1000))
        values = []
        for kind, (_, dimensions) in zip(kinds, signature):
            word = builder.load(next(places))
            if not dimensions:
                values.append(builder.bitcast(word, context.get_value_type(kind)))
                continue
            array = context.make_array(kind)(context, builder)
            shape = [builder.load(next(places)) for _ in range(dimensions)]
            strides = [word.type(kind.dtype.bitwidth // 8)]
            for extent in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], extent))
            data = builder.inttoptr(word, array.data.type)
            populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
            values.append(array._getvalue())
        return context.make_tuple(builder, packed, values)

    return intrinsic(lambda typing, block: (packed(block), generate))
