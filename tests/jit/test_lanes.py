"""Vector instructions mean what their NumPy versions say."""

import numpy as np
import pytest

from simcli.jit import Kernel, lanes
from simcli.jit.lanes import LANES, load, spread, store


def kernel_of(operation):
    def apply(a, b, c, out):
        for at in range(0, len(out), LANES):
            store(out, at, operation(load(a, at), load(b, at), load(c, at)))

    return Kernel(apply)


@pytest.mark.parametrize("operation", [lanes.add_products, lanes.add_excesses, lanes.square_distance])
def test_on_any_bits(operation):
    inputs = np.random.default_rng(0).integers(-(2**31), 2**31, (3, 40 * LANES), np.int32)
    found, expected = np.empty((2, 40 * LANES), np.int32)
    kernel_of(operation)(*inputs, found)
    kernel_of(operation).loop(*inputs, expected)
    assert (found == expected).all()


@Kernel
def manhattan(x, x_sum, y, y_sums, out):
    total = spread(0)
    for c in range(len(x)):
        total = lanes.add_excesses(total, spread(x[c]), load(y[c], 0))
    store(out, 0, lanes.manhattan_distance(spread(x_sum), load(y_sums, 0), total))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("x_top", "y_top"), [(900, 900), (9000, 9000), (32_767, 9), (9, 32_767)])
def test_manhattan_distances_stick_at_the_top(x_top, y_top, compiled):
    random = np.random.default_rng(0)
    x, y = (
        random.integers(x_top, size=22, dtype=np.int16),
        random.integers(y_top, size=(LANES, 22), dtype=np.int16),
    )
    found, words = np.empty(LANES, np.int32), np.ascontiguousarray(y.view(np.int32).T)
    manhattan.runner(compiled)(x.view(np.int32), int(x.sum()), words, y.sum(axis=1, dtype=np.int32), found)
    assert (found == np.minimum(abs(x.astype(int) - y).sum(axis=1), 2**16 - 1)).all()
