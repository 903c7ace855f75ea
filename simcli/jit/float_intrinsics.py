"""The operations of `simcli.jit.floats` as portable LLVM vectors."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from simcli.jit import floats
from simcli.jit.lanes import LANES

IMPLEMENTED: list[Any] = []
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


class _FloatsType(types.Type):  # type: ignore[misc]
    pass


_FLOATS = _FloatsType("floats")
register_model(_FloatsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _declare(function: Any, result: Any, applies: Callable[[Any], bool] = lambda kinds: True) -> None:
    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, kinds: Any, keywords: Any) -> Any:
            return result(*kinds) if applies(kinds) else None

    templates.infer_global(function)(Template)
    IMPLEMENTED.append(function)


def _repeat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)([0] * LANES))


def _lanewise(function: Any, generate: Callable[..., Any], result: Any = _FLOATS) -> None:
    """A plain number among the arguments stands in every lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value if kind == _FLOATS else _repeat(builder, context.cast(builder, value, kind, types.float64))
            for kind, value in zip(signature.args, values)
        ]
        return generate(builder, *vectors)

    if function.__module__ == floats.__name__:
        _declare(function, result)
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return
    _declare(function, result, lambda kinds: _FLOATS in kinds)
    for kinds in (_FLOATS,), (_FLOATS, _FLOATS), (_FLOATS, types.Number), (types.Number, _FLOATS):
        lower_builtin(function, *kinds)(lower)


def _llvm(name: str) -> Callable[[Any, Any], Any]:
    def generate(builder: Any, vector: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}f64", (), kind), [vector])

    return generate


def _only_within(builder: Any, lanes: Any, size: Any, limit: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", size, limit), _VECTOR([float("inf")] * LANES), lanes)


def _all_above(builder: Any, lanes: Any, limit: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", lanes, limit), ir.IntType(LANES))
    return builder.icmp_signed("==", bits, bits.type(-1))


_lanewise(operator.add, ir.IRBuilder.fadd)
_lanewise(operator.sub, ir.IRBuilder.fsub)
_lanewise(operator.mul, ir.IRBuilder.fmul)
_lanewise(operator.truediv, ir.IRBuilder.fdiv)
_lanewise(abs, _llvm("fabs"))
_lanewise(floats.root, _llvm("sqrt"))
_lanewise(floats.round_down, _llvm("floor"))
_lanewise(floats.repeat, lambda builder, lanes: lanes)
_lanewise(floats.least, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_lanewise(floats.greatest, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_lanewise(floats.only_within, _only_within)
_lanewise(floats.all_above, _all_above, types.boolean)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Of `array[a, b]`: a number in a 2-D array, and a vector in a 3-D one."""
    kind, array = kinds[0], context.make_array(kinds[0])(context, builder, values[0])
    a, b = (context.cast(builder, values[at], kinds[at], types.intp) for at in (1, 2))
    shape = cgutils.unpack_tuple(builder, array.shape)
    if context.enable_boundscheck:
        for index, size in zip((a, b, a.type(LANES - 1)), shape):
            cgutils.do_boundscheck(context, builder, index, size)
    cells = array.data if kind.ndim == 2 else builder.bitcast(array.data, _VECTOR.as_pointer())
    return builder.gep(cells, [builder.add(builder.mul(a, shape[1]), b)])


_declare(floats.take, _FLOATS)
_declare(floats.put, types.none)


@lower_builtin(floats.take, types.Array, types.Integer, types.Integer)  # type: ignore[untyped-decorator]
def _take(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    found = builder.load(_address(context, builder, signature.args, values), align=8)
    return found if found.type == _VECTOR else _repeat(builder, found)


@lower_builtin(floats.put, types.Array, types.Integer, types.Integer, _FloatsType)  # type: ignore[untyped-decorator]
def _put(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[3], _address(context, builder, signature.args, values), align=8)
    return context.get_dummy_value()
