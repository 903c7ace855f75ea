"""Operations, most on sixteen 32-bit integers at once, for loops that LLVM does not vectorise unaided.

These NumPy versions say what each means. `simcli.jit.intrinsics` gives a kernel the same in vector
instructions.
"""

from functools import cache
from typing import Any

import numpy as np

LANES = 16
REGISTER_BYTES = 256
MOST_REGISTER_BYTES = 512


@cache
def register_bytes() -> int:
    """How much a loop should keep in this processor's registers, leaving the others for working."""
    from simcli.jit.linker import processor

    return MOST_REGISTER_BYTES if "+avx512bw" in processor()[2] else MOST_REGISTER_BYTES // 2


def registers(like: Any) -> Any:
    """Room for a few numbers of this array's type. Nothing can alias it, so a loop keeps it in registers."""
    return np.zeros(MOST_REGISTER_BYTES // like.itemsize, like.dtype)


def load(array: Any, at: int) -> Any:
    """The 64 bytes from element `at` on."""
    return array[at:].view(np.uint8)[: 4 * LANES].view(np.int32).copy()


def store(array: Any, at: int, lanes: Any) -> None:
    array[at:].view(np.uint8)[: 4 * LANES] = lanes.view(np.uint8)


def spread(number: Any) -> Any:
    return np.full(LANES, number, np.int32)


def add_products(total: Any, a: Any, b: Any) -> Any:
    """Each lane of a and b holds two 16-bit integers; their two products are added to the total's lane."""
    products = a.view(np.int16).astype(np.int32) * b.view(np.int16)
    return total + products[::2] + products[1::2]


def square_distance(xx: Any, yy: Any, xy: Any) -> Any:
    return xx + yy - xy - xy


def add_excesses(total: Any, a: Any, b: Any) -> Any:
    """Each 16-bit half of the total gains what a's half exceeds b's by, and sticks at 65,535."""
    grown = total.view(np.uint16) + np.maximum(a.view(np.uint16).astype(int) - b.view(np.uint16), 0)
    return np.minimum(grown, 2**16 - 1).astype(np.uint16).view(np.int32)


def manhattan_distance(x_sum: Any, y_sum: Any, excesses: Any) -> Any:
    """As far as 65,535. What y exceeds x by follows from the rows' sums."""
    excess = (excesses & 2**16 - 1) + (excesses >> 16 & 2**16 - 1)
    return np.minimum(excess + np.maximum(excess + y_sum - x_sum, 0), 2**16 - 1)


def add_bytes(total: Any, more: Any) -> Any:
    """As 64 separate bytes."""
    return (total.view(np.uint8) + more.view(np.uint8)).view(np.int32)


def add_two(array: Any, at: Any, a: float, b: float) -> None:
    """To two neighbouring floats of a contiguous array, with one load and one store."""
    array.ravel()[at : at + 2] += a, b


def prefetch(array: Any, at: int) -> None:
    """A hint that element `at` will soon be read. It may lie past the end."""


def within(lanes: Any, a: Any, b: Any) -> Any:
    """A number with a bit set for each lane that is at most a's or b's."""
    return int(((lanes <= np.maximum(a, b)) << np.arange(LANES)).sum())


def popcount(word: Any) -> Any:
    """The number of bits that are set in a 64-bit word."""
    return np.bitwise_count(word)


def lowest_bit(bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return popcount((bits & -bits) - 1)


def log1p(x: Any) -> Any:
    """For x above -1. A kernel's is good to 3 units of the last place and, unlike libm's, vectorises."""
    return np.log1p(x)


def capped(x: Any, cap: Any) -> Any:
    """The lesser of the two, and the cap for NaN. In a kernel it is one instruction."""
    return np.fmin(x, cap)
