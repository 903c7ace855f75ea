"""Rows of 0 and 1. Any sum follows from how often each of the four pairs of cells occurs."""

from __future__ import annotations

from typing import Any

import numpy as np

from simcli.dataset import Array, Bits
from simcli.engine.prepare import Prepared
from simcli.engine.routes.base import Route, Totals
from simcli.engine.routes.dense import broadcast_tile, compiled_tile
from simcli.engine.sums import Sum
from simcli.jit.lanes import popcount


class PackedRoute(Route):
    def __init__(self, rows: Prepared, sums: list[Sum]) -> None:
        super().__init__(rows, sums)
        self.ones = [
            popcount(side.words).sum(axis=1, dtype=float) for side in (self.queries, self.references)
        ]

    def tile(self, i: Array, start: int, stop: int) -> Totals:
        both = in_common(self.queries[i], self.references[start:stop], self.rows.compiled)
        x, y = self.ones[0][i, None], self.ones[1][start:stop]
        times = {
            (1, 1): lambda: both,
            (1, 0): lambda: x - both,
            (0, 1): lambda: y - both,
            (0, 0): lambda: self.width - (x + y - both),
        }
        return Totals([_from_counts(total, times, both.shape) for total in self.sums])

    def own(self, total: Sum) -> Array:
        ones = self.ones[total.side or 0]
        return _from_counts(total, {(1, 1): lambda: ones, (0, 0): lambda: self.width - ones}, ones.shape)


def in_common(x: Bits, y: Bits, compiled: bool) -> Array:
    """How many bits each row of x has in common with each row of y."""
    unused = np.zeros(x.words.shape[1])
    loop = compiled_tile if compiled else broadcast_tile
    return np.asarray(loop((_common_bits, False, False), x.words, y.words, unused, unused), float)


def _common_bits(x: Any, y: Any, p: Any, w: Any) -> Any:
    return popcount(x & y)


def _from_counts(total: Sum, times: dict[tuple[int, int], Any], shape: tuple[int, ...]) -> Array:
    cell, parts = total.cell(weighted=False), {}
    for (x, y), count in times.items():
        if value := float(cell(np.float64(x), np.float64(y), 0.0, 1.0)):
            occurs = count() > 0 if total.largest else count()
            parts[x, y] = (
                occurs if value == 1 and not total.largest else np.where(occurs, value * occurs, 0.0)
            )
    # The two unlike pairs go first, so that swapping the rows changes no bit.
    ordered = [parts[pair] for pair in ((1, 0), (0, 1), (1, 1), (0, 0)) if pair in parts]
    result = ordered[0] if ordered else np.zeros(shape)
    for part in ordered[1:]:
        result = total.fold(result, part)
    return np.asarray(result)
