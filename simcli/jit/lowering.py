"""Python functions as plain LLVM code, which is optimised only once it is all in one module.

Left to itself, numba optimises each helper twice and makes machine code of it, and then does the same to each
of its callers. That is most of a first run's wait.
"""

from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin

from simcli.jit import float_intrinsics, intrinsics
from simcli.jit.key import references

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
_declared: set[FunctionType] = {*intrinsics.IMPLEMENTED, *float_intrinsics.IMPLEMENTED}


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """numba's usual passes, less those for closures, `with`, array expressions and parallel loops."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("kernel")
        passes._ENFORCING = False  # or each pass is followed by a fresh analysis of the whole function
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Links modules, and does no more."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


@cache
def lowered(function: Any, kinds: tuple[Any, ...]) -> Any:
    """numba's result for these types of argument. Its library holds the code of all that it calls, too."""
    for callee in references(function).values():
        plain = isinstance(callee, FunctionType) and not (callee.__module__ or "").startswith("numpy")
        if plain and callee not in _declared:
            _declare(callee)
    # By default: no reference counts, and no fastmath, which assumes away NaN.
    flags = compiler.Flags()
    flags.error_model = "numpy"  # no exception on division by zero
    flags.forceinline = not hasattr(function, "is_seldom")
    flags.no_compile = flags.no_cfunc_wrapper = flags.no_cpython_wrapper = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Library(target.codegen(), function.__name__)
    names = function.__globals__ | intrinsics.BUILT_INS
    copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    result = compiler.compile_extra(typing, target, copy, kinds, None, flags, {}, library, _Pipeline)
    library.finalize()
    if not flags.forceinline:
        library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
    return result


def _declare(function: FunctionType) -> None:
    """Lets other functions call it, with positional arguments."""
    _declared.add(function)

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, kinds: Any, keywords: Any) -> Any:
            return None if keywords else lowered(function, tuple(map(types.unliteral, kinds))).signature

    templates.infer_global(function, types.Function(Template))

    @lower_builtin(function, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = lowered(function, signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)
