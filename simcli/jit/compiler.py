"""numba's part: a loop becomes a function of one pointer, to its packed arguments."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target
from numba.core.types.functions import BaseFunction
from numba.np.arrayobj import populate_array

from simcli.jit import lanes, linker
from simcli.jit.key import Signature, references
from simcli.jit.lowering import lowered

__all__ = ["Compiled", "NumbaError"]

_C_LIBRARY = {*dir(math), "memset", "memcpy", "memmove", "rint", "fmax", "fmin"}
_WORD = ir.IntType(64)
_in_use: list[Any] = []  # machine code is freed with its library
_call_type = BaseFunction.get_call_type
_call_types: dict[Any, Any] = {}

with global_compiler_lock:  # numba's late imports, which a rehearsal then inherits
    cpu_target.target_context.refresh()


class Compiled:
    def __init__(self, loop: Any, signature: Signature) -> None:
        kinds = tuple(
            types.Array(getattr(types, t), n, "C") if n else getattr(types, t) for t, n in signature
        )
        with _compiling():
            result = lowered(loop, kinds)
            self.library, self.caller = result.library, _caller(result)
        self.symbol = _entry_name(result)
        self.uses_registers = any(value is lanes.registers for value in references(loop).values())

    def address(self) -> int:
        """Of numba's own machine code, which is good for this process only."""
        with _compiling():
            library = self.library.codegen.create_library(self.symbol)
            library.add_ir_module(self.caller)
            library.add_linking_library(self.library)
            _in_use.append(library)
            return int(library.get_pointer_to_function(self.symbol))

    def object_code(self, name: str) -> bytes | None:
        """An object file for any process; None if the code holds an address or needs numba's runtime."""
        if self.library.has_dynamic_globals:
            return None
        module = llvm.parse_assembly(self.library.get_llvm_str())
        module.link_in(llvm.parse_assembly(str(self.caller)))
        for symbol in (*module.functions, *module.global_variables):
            if symbol.name == self.symbol:
                symbol.name = name
            elif not symbol.is_declaration:
                symbol.linkage = "internal"
        _, cpu, features = self.library.codegen.magic_tuple()  # which heeds NUMBA_CPU_NAME and the like
        machine = linker.target_machine(cpu, features, int(config.OPT))
        _optimise(module, machine, unrolled=False)
        if self.uses_registers:
            _optimise(module, machine, unrolled=True)
        needed = {s.name for s in (*module.functions, *module.global_variables) if s.is_declaration}
        if any(not symbol.startswith("llvm.") for symbol in needed - _C_LIBRARY):
            return None
        return bytes(machine.emit_object(module))


def _optimise(module: Any, machine: Any, unrolled: bool) -> None:
    """Loops are unrolled or vectorised first, and then any steps that were unrolled are vectorised.

    In one go, the steps within a term would be paired up, and keep the loops around it from being vectorised.
    """
    tuning = llvm.create_pipeline_tuning_options(speed_level=2 if config.OPT else 1)
    tuning.slp_vectorization = unrolled
    tuning.loop_vectorization = tuning.loop_unrolling = not unrolled
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


@contextmanager
def _compiling() -> Iterator[None]:
    config.reload_config()
    with global_compiler_lock:
        disabled = config.DISABLE_JIT
        config.DISABLE_JIT = False  # that is for debugging one's own code: these loops would take hours
        BaseFunction.get_call_type = _remembered_call_type  # type: ignore[method-assign, assignment]
        try:
            yield
        finally:
            config.DISABLE_JIT, BaseFunction.get_call_type = disabled, _call_type  # type: ignore[method-assign]


def _remembered_call_type(function: Any, context: Any, kinds: Any, keywords: Any) -> Any:
    """numba tries dozens of templates for each `+` and each index, however often it has met their types."""
    key = function, tuple(kinds), tuple(dict(keywords).items())
    if key not in _call_types:
        _call_types[key] = _call_type(function, context, kinds, keywords)
    return _call_types[key]


def _entry_name(loop: Any) -> str:
    return f"entry.{loop.fndesc.llvm_func_name}"


def _caller(loop: Any) -> Any:
    """An LLVM module that calls the compiled loop. Written in Python, it would compile the loop twice."""
    context, kinds, returned = loop.target_context, loop.signature.args, loop.signature.return_type
    module = context.create_module("caller")
    entry = ir.FunctionType(ir.IntType(32), [_WORD.as_pointer()] * 2)
    function = ir.Function(module, entry, _entry_name(loop))
    builder, (out, packed) = ir.IRBuilder(function.append_basic_block()), function.args
    words = (builder.load(builder.gep(packed, [_WORD(at)])) for at in count())
    arguments = [_unpack(context, builder, kind, words) for kind in kinds]
    callee = context.declare_function(module, loop.fndesc)
    status, result = context.call_conv.call_function(builder, callee, returned, kinds, arguments)
    if returned != types.none:
        builder.store(context.cast(builder, result, returned, types.int64), out)
    builder.ret(builder.zext(status.is_error, entry.return_type))
    return module


def _unpack(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """Reads what `Kernel` packed: a number, or an array's address and then its shape."""
    if not isinstance(kind, types.Array):
        return builder.bitcast(next(words), context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    data, shape = builder.inttoptr(next(words), array.data.type), list(islice(words, kind.ndim))
    strides = [_WORD(kind.dtype.bitwidth // 8)]
    for extent in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], extent))
    populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()
