"""Plain Python loops as machine code that releases the GIL.

numba compiles a loop once. Its object code is kept on disk and later runs only link it, since
importing numba and waking its own cache takes ten times as long.
"""

import ctypes
import math
import struct
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from simcli.errors import SimcliError

Signature = tuple[tuple[str, int], ...]  # each argument's dtype and dimensions; 0 for a number

before_compiling: list[Callable[[], None]] = []  # each is called once, ahead of the next pause

_LINKING = threading.Lock()
_Entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)


class CompileError(SimcliError):
    """numba cannot compile a function that the loop calls, which must be a user's own."""


class Kernel:
    """A loop over contiguous arrays and numbers. It allocates nothing, and returns an integer or nothing."""

    def __init__(self, loop: Callable[..., int | None]) -> None:
        self.loop = loop
        self.entries: dict[Signature, Callable[[bytes], int] | str] = {}  # or why there is none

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
        return self._entry(tuple(signature))(struct.pack(layout, *words))

    def _entry(self, signature: Signature) -> Callable[[bytes], int]:
        if signature not in self.entries:
            with _LINKING:
                from simcli.jit.cache import address_of

                if signature not in self.entries:
                    address = address_of(self.loop, signature)
                    self.entries[signature] = _Entry(address) if isinstance(address, int) else address
        if isinstance(entry := self.entries[signature], str):
            raise CompileError(entry)
        return entry


def aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
