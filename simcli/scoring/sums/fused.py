"""A metric's finish as one compiled loop, for large jobs where NumPy's several passes would dominate."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.jit.lanes import prefetch

PAIRED, QUERY, REFERENCE = range(3)  # where an argument of the finish comes from


class FusedFinish:
    """For one sum over the pair, and any others of one row."""

    def __init__(self, finish: Callable[..., Any], sources: list[tuple[int, Any]], bounds: Any) -> None:
        self.finish, self.kinds = finish, tuple(kind for kind, _ in sources)
        self.own = [np.array([sums for kind, sums in sources if kind == side]) for side in (QUERY, REFERENCE)]
        self.bounds = tuple(map(float, bounds))

    def __call__(self, total: Array, i: Array, j: Array, noise: float) -> tuple[Array, int]:
        """For a block, whose `j` is a run of rows, or a list of pairs. Also counts scores below `noise`."""
        score = np.empty(total.shape)
        kernel = _kernel(self.finish, self.kinds, total.ndim == 2)
        sums = np.ascontiguousarray(total).ravel()
        return score, kernel(sums, i.ravel(), j, *self.own, *self.bounds, noise, score.ravel())


def gathering(kinds: tuple[int, ...]) -> Any:
    """A function that gathers a pair's arguments, built from the last to the first."""
    if not kinds:
        return lambda total, xs, i, ys, j: ()
    kind, slot, before = kinds[-1], kinds[:-1].count(kinds[-1]), gathering(kinds[:-1])

    def arguments(total: float, xs: Array, i: Any, ys: Array, j: Any) -> Any:
        value = total if kind == PAIRED else xs[slot, i] if kind == QUERY else ys[slot, j]
        return before(total, xs, i, ys, j) + (value,)  # noqa: RUF005 (numba cannot unpack into a tuple)

    return arguments


def clipped(score: float, low: float, high: float) -> float:
    """NaN stays NaN."""
    return low if score < low else high if score > high else score


@cache
def _kernel(finish: Callable[..., Any], kinds: tuple[int, ...], whole: bool) -> Kernel:
    arguments = gathering(kinds)

    def fused_finish(
        totals: Array, i: Array, j: Array, xs: Array, ys: Array, low: float, high: float, noise: float,
        scores: Array,
    ) -> int:  # fmt: skip
        near_zero = 0
        for row in range(len(i) if whole else 1):
            sums, out, first, left = totals[row * len(j) :], scores[row * len(j) :], i[row], np.uint64(j[0])
            for at in range(len(j)):
                query = np.uint64(first if whole else i[at])
                other = left + np.uint64(at) if whole else np.uint64(j[at])
                if not whole:
                    prefetch(ys, j[np.uint64(min(at + 32, len(j) - 1))])
                score = finish(*arguments(np.float64(sums[at]), xs, query, ys, other))
                out[at] = clipped(score, low, high)
                near_zero += (abs(score) < noise) & (score != 0)
        return near_zero

    return Kernel(fused_finish)
