"""Everything that numba builds into a loop's code, as a key for the cache."""

import builtins
import math
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

Signature = tuple[tuple[str, int], ...]  # each argument's dtype and dimensions; 0 for a number

_LIBRARIES = (np, math, builtins)  # their versions are in the key, so a name identifies their functions
_LITERALS = (bool, int, float, complex, str, bytes, type(None))


def key_of(function: Any) -> list[Any] | None:
    """None if the function uses something whose contents cannot be listed, such as a numba ufunc."""
    parts = list(_parts(function, ()))
    return None if NotImplemented in parts else parts


def references(function: FunctionType) -> dict[str, Any]:
    """The values that a function takes from its closure, its defaults, its module and other modules."""
    code = function.__code__
    names = [name for nested in _codes(code) for name in nested.co_names]
    found = {f"global {name}": function.__globals__[name] for name in names if name in function.__globals__}
    found |= {name: cell.cell_contents for name, cell in zip(code.co_freevars, function.__closure__ or ())}
    found |= {f"default {at}": value for at, value in enumerate(function.__defaults__ or ())}
    found |= function.__kwdefaults__ or {}
    modules = [value for value in found.values() if isinstance(value, ModuleType)]
    for module in modules:  # which grows, so submodules are searched too
        members = {} if module in _LIBRARIES else vars(module)
        for name in filter(members.__contains__, names):
            found[f"{module.__name__}.{name}"] = member = members[name]
            if isinstance(member, ModuleType) and member not in modules:
                modules.append(member)
    return found


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _parts(value: Any, callers: tuple[FunctionType, ...]) -> Iterator[Any]:
    if type(value) in _LITERALS:
        yield repr(value)
    elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        yield type(value).__name__, repr(value.dtype), value.shape, value.strides, value.tobytes()
    elif type(value) is tuple:
        yield "tuple", len(value)
        for member in value:
            yield from _parts(member, callers)
    elif isinstance(value, ModuleType):
        yield "module", value.__name__
    elif library := _library_of(value):
        yield library, value.__name__
    elif isinstance(value, FunctionType) and value in callers:  # as when `log1p` mentions `np.log1p`
        yield "caller", callers.index(value)
    elif isinstance(value, FunctionType):
        yield "function", value.__qualname__
        for code in _codes(value.__code__):
            constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
            yield code.co_code, code.co_exceptiontable, code.co_names, code.co_freevars, constants
            yield code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_flags
        for name, reference in references(value).items():
            yield name
            yield from _parts(reference, (*callers, value))
    else:
        yield NotImplemented


def _library_of(value: Any) -> str | None:
    name = getattr(value, "__name__", "")
    return next((library.__name__ for library in _LIBRARIES if vars(library).get(name) is value), None)
