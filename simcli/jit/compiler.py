"""numba's part: a loop becomes a function of one pointer, to its packed arguments."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import config, types
from numba.core.errors import NumbaError
from numba.extending import intrinsic, register_jitable
from numba.np.arrayobj import populate_array

from simcli.jit import intrinsics, linker
from simcli.jit.key import Signature, references

__all__ = ["Compiled", "NumbaError"]

# No reference counts, no exception on division by zero, and no fastmath, which assumes away NaN.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_C_LIBRARY = {*dir(math), "memset", "memcpy", "memmove", "rint", "fmax", "fmin"}
_registered: set[FunctionType] = set(intrinsics.IMPLEMENTED)
_in_use: list[Any] = []  # machine code is freed with its library


class Compiled:
    def __init__(self, loop: Any, signature: Signature) -> None:
        _register(loop)
        unpack = _unpacker(signature)

        def entry(block: Any) -> Any:
            return _integer(loop(*unpack(block)))

        with _compiling():
            function = numba.njit(types.int64(types.CPointer(types.int64)), **_OPTIONS)(entry)
        (result,) = function.overloads.values()
        self.library, self.symbol = result.library, result.fndesc.llvm_func_name

    def address(self) -> int:
        """Of numba's own machine code, which is good for this process only."""
        _in_use.append(self.library)
        return int(self.library.get_pointer_to_function(self.symbol))

    def object_code(self, name: str) -> bytes | None:
        """An object file for any process; None if the code holds an address or needs numba's runtime."""
        if self.library.has_dynamic_globals:
            return None
        module = llvm.parse_assembly(self.library.get_llvm_str())
        for symbol in (*module.functions, *module.global_variables):
            if symbol.name == self.symbol:
                symbol.name, symbol.linkage = name, "external"
            elif not symbol.is_declaration:
                symbol.linkage = "internal"
        _, cpu, features = self.library.codegen.magic_tuple()  # which heeds NUMBA_CPU_NAME and the like
        machine = linker.target_machine(cpu, features, int(config.OPT))
        # Unrolled loops are vectorised only now. Done earlier, it would pair up the steps within a term, and
        # so keep the loops around that term from being vectorised.
        tuning = llvm.create_pipeline_tuning_options(speed_level=2 if config.OPT else 1)
        tuning.slp_vectorization, tuning.loop_vectorization, tuning.loop_unrolling = True, False, False
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
        needed = {s.name for s in (*module.functions, *module.global_variables) if s.is_declaration}
        if any(not symbol.startswith("llvm.") for symbol in needed - _C_LIBRARY):
            return None
        return bytes(machine.emit_object(module))


@contextmanager
def _compiling() -> Iterator[None]:
    config.reload_config()
    collecting, disabled = gc.isenabled(), config.DISABLE_JIT
    gc.disable()  # numba makes millions of objects, and sweeping them takes a tenth of its time
    config.DISABLE_JIT = False  # that is for debugging one's own code: these loops would take hours
    try:
        yield
    finally:
        config.DISABLE_JIT = disabled
        if collecting:
            gc.enable()


def _register(function: FunctionType) -> None:
    """Let numba inline a plain function, and those that it calls."""
    if function not in _registered and not (function.__module__ or "").startswith("numpy"):
        _registered.add(function)
        register_jitable(forceinline=True, **_OPTIONS)(function)
        for reference in references(function).values():
            if isinstance(reference, FunctionType):
                _register(reference)


@intrinsic  # type: ignore[untyped-decorator]
def _integer(typing: Any, result: Any) -> Any:
    """A loop's result as an int64, with 0 for None."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if result == types.none:
            return context.get_constant(types.int64, 0)
        return context.cast(builder, values[0], result, types.int64)

    return types.int64(result), generate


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
