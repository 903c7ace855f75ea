"""The operations of `simcli.jit.lanes` as portable LLVM vectors, which each processor does in its own way."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin, models, overload, register_model, type_callable
from numba.np.arrayobj import populate_array

from simcli.jit import lanes
from simcli.jit.lanes import LANES

IMPLEMENTED: list[Any] = []
_WORD = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _implements(
    function: Callable[..., Any], result: Any, *arguments: Any, reach: int = 0
) -> Callable[[Any], None]:
    """`reach` is how many bytes of its first argument it touches, from the index that is its second."""

    def register(generate: Any) -> None:
        IMPLEMENTED.append(function)
        typers = [lambda a: result, lambda a, b: result, lambda a, b, c: result, lambda a, b, c, d: result]
        type_callable(function)(lambda context: typers[len(arguments) - 1])

        @lower_builtin(function, *arguments)  # type: ignore[untyped-decorator]
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if reach and context.enable_boundscheck:
                _check_bounds(context, builder, signature.args[0], values[0], values[1], reach)
            unwrapped = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values)
            ]
            value = generate(builder, *unwrapped)
            return context.get_dummy_value() if result is types.none else value

    return register


def _check_bounds(context: Any, builder: Any, kind: Any, array: Any, at: Any, reach: int) -> None:
    size = context.make_array(kind)(context, builder, array).nitems
    first = at if at.type == size.type else builder.zext(at, size.type)
    for index in first, builder.add(first, size.type(8 * reach // kind.dtype.bitwidth - 1)):
        cgutils.do_boundscheck(context, builder, index, size)


def _address(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _shuffle(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, _VECTOR(list(places)))


IMPLEMENTED.append(lanes.registers)
type_callable(lanes.registers)(lambda context: lambda like: types.Array(like.dtype, 1, "C"))


@lower_builtin(lanes.registers, types.Array)  # type: ignore[untyped-decorator]
def _registers(context: Any, builder: Any, signature: Any, _: Any) -> Any:
    kind, number = signature.return_type, ir.IntType(64)
    size = kind.dtype.bitwidth // 8
    room = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), lanes.MOST_REGISTER_BYTES // 8))
    array = context.make_array(kind)(context, builder)
    data, shape = builder.bitcast(room, array.data.type), [number(lanes.MOST_REGISTER_BYTES // size)]
    populate_array(array, data, shape, [number(size)], itemsize=number(size), meminfo=None)
    return array._getvalue()


@_implements(lanes.load, _LANES, types.Array, types.Integer, reach=4 * LANES)
def _load(builder: Any, data: Any, at: Any) -> Any:
    return builder.load(_address(builder, data, at), align=1)


@_implements(lanes.store, types.none, types.Array, types.Integer, _LanesType, reach=4 * LANES)
def _store(builder: Any, data: Any, at: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, data, at), align=1)


@_implements(lanes.spread, _LANES, types.Integer)
def _spread(builder: Any, number: Any) -> Any:
    return _shuffle(
        builder, builder.insert_element(_VECTOR(None), builder.trunc(number, _WORD), _WORD(0)), [0] * LANES
    )


@_implements(lanes.add_products, _LANES, _LanesType, _LanesType, _LanesType)
def _add_products(builder: Any, total: Any, a: Any, b: Any) -> Any:
    if "+avx512vnni" in cpu_target.target_context.codegen().magic_tuple()[2]:
        return _call(builder, "x86.avx512.vpdpwssd.512", _VECTOR, total, a, b)
    widened = ir.VectorType(_WORD, 2 * LANES)
    products = builder.mul(*(builder.sext(builder.bitcast(side, _HALVES), widened) for side in (a, b)))
    pairs = builder.add(*(_shuffle(builder, products, range(first, 2 * LANES, 2)) for first in (0, 1)))
    # Without the fence, LLVM reorders the additions and no longer sees its multiply-and-add instruction.
    floats = ir.VectorType(ir.FloatType(), LANES)
    fenced = _call(builder, f"arithmetic.fence.v{LANES}f32", floats, builder.bitcast(pairs, floats))
    return builder.add(total, builder.bitcast(fenced, _VECTOR))


@_implements(lanes.square_distance, _LANES, _LanesType, _LanesType, _LanesType)
def _square_distance(builder: Any, xx: Any, yy: Any, xy: Any) -> Any:
    return builder.sub(builder.add(xx, yy), builder.add(xy, xy))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(f"llvm.{name}", (), kind), arguments)


@_implements(lanes.add_excesses, _LANES, _LanesType, _LanesType, _LanesType)
def _add_excesses(builder: Any, *vectors: Any) -> Any:
    total, a, b = (builder.bitcast(vector, _HALVES) for vector in vectors)
    excess = _call(builder, f"usub.sat.v{2 * LANES}i16", _HALVES, a, b)
    return builder.bitcast(_call(builder, f"uadd.sat.v{2 * LANES}i16", _HALVES, total, excess), _VECTOR)


@_implements(lanes.manhattan_distance, _LANES, _LanesType, _LanesType, _LanesType)
def _manhattan_distance(builder: Any, x_sum: Any, y_sum: Any, excesses: Any) -> Any:
    most = _VECTOR([2**16 - 1] * LANES)
    excess = builder.add(builder.and_(excesses, most), builder.lshr(excesses, _VECTOR([16] * LANES)))
    lack = builder.add(excess, builder.sub(y_sum, x_sum))
    both = builder.add(excess, _call(builder, f"smax.v{LANES}i32", _VECTOR, lack, _VECTOR(None)))
    return _call(builder, f"umin.v{LANES}i32", _VECTOR, both, most)


@_implements(lanes.add_bytes, _LANES, _LanesType, _LanesType)
def _add_bytes(builder: Any, *vectors: Any) -> Any:
    octets = ir.VectorType(ir.IntType(8), 4 * LANES)
    return builder.bitcast(builder.add(*(builder.bitcast(vector, octets) for vector in vectors)), _VECTOR)


@_implements(lanes.add_two, types.none, types.Array, types.Integer, types.float64, types.float64, reach=16)
def _add_two(builder: Any, data: Any, at: Any, a: Any, b: Any) -> None:
    kind = ir.VectorType(ir.DoubleType(), 2)
    address = builder.bitcast(builder.gep(data, [at]), kind.as_pointer())
    both = builder.insert_element(builder.insert_element(kind(None), a, _WORD(0)), b, _WORD(1))
    builder.store(builder.fadd(builder.load(address, align=8), both), address, align=8)


@_implements(lanes.prefetch, types.none, types.Array, types.Integer)
def _prefetch(builder: Any, data: Any, at: Any) -> None:
    address = builder.bitcast(builder.gep(data, [at]), ir.IntType(8).as_pointer())
    _call(builder, "prefetch.p0", ir.VoidType(), address, _WORD(0), _WORD(3), _WORD(1))


@_implements(lanes.within, types.int64, _LanesType, _LanesType, _LanesType)
def _within(builder: Any, vector: Any, a: Any, b: Any) -> Any:
    passed = builder.icmp_signed("<=", vector, builder.select(builder.icmp_signed(">", a, b), a, b))
    return builder.zext(builder.bitcast(passed, ir.IntType(LANES)), ir.IntType(64))


@_implements(lanes.popcount, types.int64, types.Integer)
def _popcount(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


def _extreme(beats: Any) -> Any:
    """`min` or `max` of some numbers. numba's own gives the same, but is compiled afresh for each type."""

    def extreme(*numbers: Any) -> None: ...

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = extreme

        def generic(self, kinds: Any, keywords: Any) -> Any:
            kinds = list(map(types.unliteral, kinds))
            return self.context.unify_types(*kinds)(*kinds)

    templates.infer_global(extreme, types.Function(Template))
    lower_builtin(extreme, types.VarArg(types.Any))(
        lambda context, builder, signature, values: do_minmax(context, builder, signature.args, values, beats)
    )
    return extreme


BUILT_INS = {"min": _extreme(operator.lt), "max": _extreme(operator.gt)}


@overload(np.where)  # type: ignore[untyped-decorator]
def _where(condition: Any, a: Any, b: Any) -> Any:
    """On plain numbers, numba's own would allocate an array."""

    def where(condition: Any, a: Any, b: Any) -> Any:  # numba wants the same annotations as above
        return a if condition else b

    plain = all(isinstance(kind, types.Number | types.Boolean) for kind in (condition, a, b))
    return where if plain else None


IMPLEMENTED.append(lanes.capped)


@overload(lanes.capped, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _capped(x: Any, cap: Any) -> Any:
    def capped(x: Any, cap: Any) -> Any:
        return x if x < cap else cap

    return capped


IMPLEMENTED.append(lanes.log1p)
_ROOT_HALF, _ONE, _TWO_TO_52 = (np.float64(number).view(np.uint64) for number in (0.5**0.5, 1, 2**52))
_FRACTION_BITS, _FRACTION = np.uint64(52), np.uint64(2**52 - 1)
_SERIES = tuple(2 / odd for odd in range(3, 23, 2))  # of (2 atanh(s) - 2 s) / s³, in powers of s²
_LARGEST = float(np.finfo(float).max)  # taking it off leaves only infinity above 0


@overload(lanes.log1p, jit_options={"forceinline": True, "error_model": "numpy"})  # type: ignore[untyped-decorator]
def _log1p(x: Any) -> Any:
    def log1p(x: Any) -> Any:
        # 1 + x = 2 ** power * (1 + rest), with 1 + rest within a factor √2 of 1.
        bits = np.float64(1 + x).view(np.uint64) + (_ONE - _ROOT_HALF)
        power = np.uint64(bits >> _FRACTION_BITS | _TWO_TO_52).view(np.float64) - (2.0**52 + 1023)
        reduced = np.uint64((bits & _FRACTION) + _ROOT_HALF).view(np.float64) - 1
        rest = x if power == 0 else reduced
        s = rest / (2 + rest)
        z, c = s * s, _SERIES
        zz = z * z  # two short chains run side by side
        even = c[0] + zz * (c[2] + zz * (c[4] + zz * (c[6] + zz * c[8])))
        odd = c[1] + zz * (c[3] + zz * (c[5] + zz * (c[7] + zz * c[9])))
        whole = power * np.log(2) + np.maximum(x - _LARGEST, 0.0)
        return whole + (rest - s * (rest - (z * even + zz * odd)))

    return log1p
