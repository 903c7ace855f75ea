"""Why an item is on a rater's list: which of their own items count most for it."""

from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse
from simcli.jit import Kernel
from simcli.search.heaps import EMPTY, NEIGHBOR, Heaps, push

MOST_REASONS = 3


class Reasons(NamedTuple):
    """Each has a row for each rater and a column for each place in their list."""

    because: Array  # along a third axis, the rater's items that count most, and then -1
    support: Array  # how many neighbours or, under ease, how many of the rater's items count for it
    predicted: Array  # the rating; NaN for implicit data


def strongest(likes: Sparse, weights: Array, n: int, compiled: bool) -> Array:
    """`Reasons.because`. `weights` has a row for each cell of `likes`, and a column for each of n places."""
    shape = likes.shape[0], n
    above_zero = np.full(shape[0] * shape[1], -np.finfo(np.float32).tiny, float)
    heaps = Heaps(above_zero, MOST_REASONS, False, False, compiled)
    _offer.runner(compiled)(likes.starts, likes.columns, likes.cells, weights, heaps.entries, heaps.limits)
    items = heaps.sorted()[:, :, NEIGHBOR]
    return np.where(items == EMPTY, -1, items).astype(np.int64).reshape(*shape, MOST_REASONS)


@Kernel
def _offer(starts: Array, items: Array, likes: Array, weights: Array, entries: Array, limits: Array) -> None:
    n = len(entries) // (len(starts) - 1)
    for rater in range(len(starts) - 1):
        for cell in range(np.uint64(starts[rater]), np.uint64(starts[rater + 1])):
            for rank in range(n):
                cost, heap = -np.float64(likes[cell] * weights[cell, rank]), rater * n + rank
                if cost <= limits[np.uint64(heap)]:
                    push(entries, limits, heap, (cost, 0.0, np.float64(items[cell])), False, False)
