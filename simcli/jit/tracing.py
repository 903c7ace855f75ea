"""A user's formula, rewritten as the list of NumPy operations that it performs.

numba would read the user's code in its own way: it keeps the globals that it first saw, adds booleans as
integers, and lacks many functions. So the formula is run once on stand-ins for arrays, which record each
operation with NumPy's types and each constant with its present value. Only that record is compiled.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

type Formula = Callable[..., Any]

_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_ARITHMETIC = ("add", "multiply", "absolute", "maximum", "minimum", *_COMPARISONS)
_LOGIC = ("logical_and", "logical_or", "logical_xor", "logical_not")
_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor", "invert")
_SIGNED = ("subtract", "negative", "positive", "square")
_LOGARITHMS = ("log", "log2", "log10", "log1p")
# For each type of operand, the ufuncs that mean the same to numba as to NumPy.
UFUNCS = {
    "bool": (*_ARITHMETIC, *_LOGIC, *_BITWISE),
    "int64": (*_ARITHMETIC, *_SIGNED, *_BITWISE),
    "float64": (
        *_ARITHMETIC, *_SIGNED, *_LOGIC, "divide", "reciprocal", "power", "sqrt", "hypot", "fabs", "sign",
        "fmax", "fmin", "floor", "ceil", "trunc", "rint", "isnan", "isfinite", "isinf", "exp", "expm1",
        *_LOGARITHMS, "sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "tanh",
    ),
}  # fmt: skip
_NAN_SOURCES = {"nan", "inf", "divide", "reciprocal", "power", "sqrt", "arcsin", "arccos", *_LOGARITHMS}


def traced(formula: Formula, arity: int) -> Formula:
    """The formula as it stands now, in a form that a kernel may call; or itself, if only NumPy can run it."""
    if compiles(formula):
        return formula
    lines: list[str] = []
    arguments = [_Value(f"x{at}", np.dtype(float), lines) for at in range(arity)]
    try:
        result = _cast(formula(*arguments), float)
    except Exception:  # the user's code may refuse a stand-in in any way
        return formula
    header = f"def formula({', '.join(argument.name for argument in arguments)}):"
    rewritten = _define("\n    ".join([header, *lines, f"return {result}"]))
    return rewritten if _agree(formula, rewritten, arity) else formula


def compiles(formula: Formula) -> bool:
    """Whether a kernel may call it: it is simcli's own, or was traced."""
    return (formula.__module__ or "").startswith("simcli.")


def is_built_in(formula: Formula) -> bool:
    return compiles(formula) and formula.__module__ != __name__


def may_give_nan(formula: Formula) -> bool:
    """Whether a traced formula has an operation that is undefined for some numbers."""
    return not _NAN_SOURCES.isdisjoint(formula.__code__.co_names)


@cache
def _define(source: str) -> Formula:
    """Equal formulas are one function, so they share their kernels."""
    names: dict[str, Any] = {"__name__": __name__, "np": np, "inf": np.inf, "nan": np.nan}
    exec(source, names)
    return names["formula"]  # type: ignore[no-any-return]


@np.errstate(all="ignore")
def _agree(formula: Formula, rewritten: Formula, arity: int) -> bool:
    """A formula may tell a stand-in from an array, and then do something else."""
    cells = np.random.default_rng(0).choice([-2.5, -1.0, 0.0, 0.3, 1.0, 2.0, 700.0], (arity, 64))
    try:
        return np.allclose(formula(*cells.copy()), rewritten(*cells), rtol=1e-9, atol=0, equal_nan=True)
    except Exception:  # it has no value there
        return False


class _Value(NDArrayOperatorsMixin):
    """Stands for an array. Whatever it does not define raises, which ends the tracing."""

    def __init__(self, name: str, dtype: np.dtype[Any], lines: list[str]) -> None:
        self.name, self.dtype, self.lines = name, dtype, lines

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = None) -> Any:
        *types, result = ufunc.resolve_dtypes((*map(_type_of, operands), None))
        known = any(ufunc is getattr(np, name) for name in UFUNCS[types[0].name])
        if method != "__call__" or not known or len(set(types)) > 1:
            return NotImplemented
        value = self._record(f"np.{ufunc.__name__}({', '.join(map(_cast, operands, types))})", result)
        if out:  # as in `x *= 2`
            out[0].name = value.astype(out[0].dtype).name
        return out[0] if out else value

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.clip:
            return _Value.clip(*arguments, **keywords)
        if function is not np.where:
            return NotImplemented
        condition, *choices = arguments
        dtype = np.result_type(*(c.dtype if isinstance(c, _Value) else c for c in choices))
        a, b = (_cast(choice, dtype) for choice in choices)
        return self._record(f"np.where({_cast(condition, bool)}, {a}, {b})", dtype)

    def clip(self, min: Any = None, max: Any = None) -> Any:
        raised = self if min is None else np.maximum(self, min)
        return raised if max is None else np.minimum(raised, max)

    def astype(self, dtype: Any) -> _Value:
        return self._record(_cast(self, dtype), np.dtype(dtype))

    def _record(self, expression: str, dtype: np.dtype[Any]) -> _Value:
        value = _Value(f"v{len(self.lines)}", dtype, self.lines)
        self.lines.append(f"{value.name} = {expression}")
        return value

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError("a stand-in has no cells")

    __bool__ = __array__


def _type_of(operand: Any) -> Any:
    """Python's numbers take on the other operand's type."""
    if type(operand) in (int, float):
        return type(operand)
    return (operand if isinstance(operand, _Value) else np.asarray(operand)).dtype


def _cast(operand: Any, dtype: Any) -> str:
    """Source code for the operand as this type."""
    name = np.dtype(dtype).name
    if name not in UFUNCS or (name == "int64" and _type_of(operand) == np.float64):
        raise TypeError(f"numba may not convert to {name} as NumPy does")
    if isinstance(operand, _Value):
        return operand.name if operand.dtype == name else f"np.{name}({operand.name})"
    return f"np.{name}({np.asarray(operand, name).reshape(()).item()!r})"
