"""Calling a loop's machine code with NumPy arrays."""

import ctypes
import gc
import math
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simcli.errors import SimcliError
from simcli.jit.key import Signature
from simcli.jit.rehearsing import rehearsals

before_compiling: list[Callable[[], None]] = []  # each is called once, before the next loop is compiled

_LOADING = threading.RLock()  # a rehearsal is forked while it is held
# Given room for the result and the packed arguments, it returns whether the loop raised an exception.
_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_char_p)
_Result = ctypes.c_int64 * 1


class CompileError(SimcliError):
    """numba cannot compile a loop, or a function that it calls."""


class Kernel:
    """A loop over contiguous arrays and numbers. It allocates nothing, and returns an integer or nothing.

    The globals that it reads must be constants. A user's function may only be called once `traced`.
    """

    def __init__(self, loop: Callable[..., int | None]) -> None:
        self.loop = loop
        self.entries: dict[Signature, Callable[..., int]] = {}

    def __call__(self, *arguments: Any) -> int:
        signature, layout, words = [], "", []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                assert argument.flags.c_contiguous
                signature.append((argument.dtype.type.__name__, argument.ndim))
                layout += "Q" * (1 + argument.ndim)
                words += [argument.ctypes.data, *argument.shape]
            else:
                real = isinstance(argument, float)
                signature.append(("float64" if real else "int64", 0))
                layout += "d" if real else "q"
                words.append(argument)
        result = _Result()
        if self._entry(tuple(signature))(result, struct.pack(layout, *words)):
            raise RuntimeError(
                f"{self.loop.__name__} raised an exception, such as for an index out of bounds"
            )
        return int(result[0])

    def runner(self, compiled: bool) -> Callable[..., Any]:
        """The kernel, or else its loop in plain Python, which ends a tiny job sooner than linking would."""
        return self if compiled else self.loop

    def _entry(self, signature: Signature) -> Callable[..., int]:
        if signature not in self.entries:
            with _LOADING:
                if signature not in self.entries:
                    self.entries[signature] = _Entry(_load(self.loop, signature))
        return self.entries[signature]


def _load(loop: Callable[..., Any], signature: Signature) -> int:
    """The address of the loop's machine code, from the cache if it is there."""
    from simcli.jit import cache, linker

    name = cache.file_name(loop, signature, linker.processor())
    if name and (code := cache.read(name)):
        return linker.link(code)
    while before_compiling:
        before_compiling.pop()()
    with _without_collecting():
        from simcli.jit.compiler import Compiled, NumbaError

        if cache.is_writable():
            rehearsals.start()
        with rehearsals.claim(name or ""):
            if name and (code := cache.read(name)):
                return linker.link(code)
            try:
                compiled = Compiled(loop, signature)
            except NumbaError as error:
                raise CompileError(f"{loop.__name__} cannot be compiled: {error}") from error
            if name and (code := compiled.object_code(linker.ENTRY)):
                cache.write(name, code)
                return linker.link(code)
    return compiled.address()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """numba makes millions of objects that last, and sweeping them would take a tenth of its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # these two move them to the oldest generation unswept
            gc.freeze()
            gc.unfreeze()
        if collecting:
            gc.enable()


def seldom[Function](function: Function) -> Function:
    """For a kernel's helper that is not to be inlined, which would let LLVM do its work ahead of need."""
    function.is_seldom = True  # type: ignore[attr-defined]
    return function


def aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
