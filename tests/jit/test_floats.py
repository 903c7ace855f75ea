"""A kernel's vectors of floats give the same bits as the NumPy functions that describe them."""

import numpy as np
import pytest

from simcli.jit import Kernel
from simcli.jit.floats import all_above, greatest, least, only_within, put, repeat, root, round_down, take
from simcli.jit.lanes import LANES


def every_operation(panel, numbers, out):
    a, b, c = take(panel, 0, 1), take(panel, 1, 0), take(numbers, 1, 1)
    put(out, 0, 0, (a + b) * c - 3 / b)
    put(out, 0, 1, least(a, b) + greatest(a, 0.5))
    put(out, 1, 0, round_down(root(abs(a)) * 7) + repeat(2))
    put(out, 1, 1, only_within(a, b, c))
    return 2 * all_above(abs(a), 0) + all_above(a, b)


def test_a_kernel_agrees_with_numpy():
    panel, numbers = np.random.default_rng(0).normal(size=(2, 2, LANES)), np.array([[9, 9], [9, 0.1]])
    found, expected = np.empty((2, *panel.shape))
    assert Kernel(every_operation)(panel, numbers, found) == every_operation(panel, numbers, expected) == 2
    np.testing.assert_array_equal(found, expected)


def test_the_bounds_check_covers_them(monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    fill = Kernel(lambda panel, at: put(panel, at, 0, repeat(1)))
    panel = np.zeros((3, 1, LANES))
    fill(panel[:2], 1)
    assert panel.sum() == LANES
    with pytest.raises(RuntimeError, match="out of bounds"):
        fill(panel[:2], 2)
