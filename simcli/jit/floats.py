"""Operations on sixteen float64s at once, for a loop whose steps each wait for the one before.

These NumPy versions say what each means, and work on arrays of any shape. In a kernel they are vector
instructions (`simcli.jit.float_intrinsics`), as are `+`, `-`, `*`, `/` and `abs`, with the same bits.
"""

from typing import Any

import numpy as np


def take(array: Any, a: Any, b: Any) -> Any:
    """The lanes are the last axis of a 3-D array. A 2-D array gives every lane the same number."""
    return array[a, b]


def put(array: Any, a: Any, b: Any, lanes: Any) -> None:
    array[a, b] = lanes


def repeat(number: Any) -> Any:
    """The same number in every lane."""
    return np.asarray(number, float)[..., None]


def least(a: Any, b: Any) -> Any:
    """Neither may be NaN."""
    return np.minimum(a, b)


def greatest(a: Any, b: Any) -> Any:
    """Neither may be NaN."""
    return np.maximum(a, b)


def root(lanes: Any) -> Any:
    return np.sqrt(lanes)


def round_down(lanes: Any) -> Any:
    return np.floor(lanes)


def only_within(lanes: Any, size: Any, limit: Any) -> Any:
    """Infinity in each lane whose `size` is above its `limit`."""
    return np.where(size > limit, np.inf, lanes)


def all_above(lanes: Any, limit: Any) -> Any:
    return bool(np.all(lanes > limit))
