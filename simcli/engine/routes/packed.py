"""Rows of 0 and 1. Any sum follows from how often each of the four pairs of cells occurs."""

from __future__ import annotations

from typing import Any

import numpy as np

from simcli.dataset import Array, Bits
from simcli.engine.prepare import Prepared
from simcli.engine.routes.base import Route, Totals
from simcli.engine.routes.dense import broadcast_tile, compiled_tile
from simcli.engine.storage import to_sparse
from simcli.engine.sums import Sum
from simcli.jit import Kernel
from simcli.jit.lanes import LANES, add_bytes, load, lowest_bit, popcount, spread, store

_PANEL = 8 * LANES  # reference rows


class PackedRoute(Route):
    def __init__(self, rows: Prepared, sums: list[Sum]) -> None:
        super().__init__(rows, sums)
        self.ones = [
            popcount(side.words).sum(axis=1, dtype=float) for side in (self.queries, self.references)
        ]
        few = self.ones[0].max() < 256 and self.ones[0].mean() < self.width / 8
        self.columns: Any = (
            to_sparse(self.queries, gaps=False)
            if few and rows.compiled and len(self.ones[0]) >= 512
            else None
        )

    def tile(self, i: Array, start: int, stop: int) -> Totals:
        if self.columns is None:
            both = in_common(self.queries[i], self.references[start:stop], self.rows.compiled)
        else:
            both = self._by_columns(i, start, stop)
        x, y = self.ones[0][i, None], self.ones[1][start:stop]
        times = {
            (1, 1): lambda: both,
            (1, 0): lambda: x - both,
            (0, 1): lambda: y - both,
            (0, 0): lambda: self.width - (x + y - both),
        }
        return Totals([_from_counts(total, times, both.shape) for total in self.sums])

    def _by_columns(self, i: Array, start: int, stop: int) -> Array:
        """For rows with few ones, such as most fingerprints."""
        both = np.empty((len(i), -(-(stop - start) // _PANEL) * _PANEL), np.uint8)
        panel = np.zeros((self.width, _PANEL), np.uint8)
        _add_columns(
            self.columns.starts, self.columns.columns, i, self.references.words[start:stop], panel, both
        )
        return both[:, : stop - start]

    def own(self, total: Sum) -> Array:
        ones = self.ones[total.side or 0]
        return _from_counts(total, {(1, 1): lambda: ones, (0, 0): lambda: self.width - ones}, ones.shape)


def in_common(x: Bits, y: Bits, compiled: bool) -> Array:
    """How many bits each row of x has in common with each row of y."""
    unused = np.zeros(x.words.shape[1])
    loop = compiled_tile if compiled else broadcast_tile
    return loop((_common_bits, False, False), x.words, y.words, unused, unused)


@Kernel
def _add_columns(
    starts: Array, columns: Array, queries: Array, words: Array, panel: Array, both: Array
) -> None:
    """Spread some reference rows out, a byte for each bit, and add up the columns that a query has."""
    for left in range(0, len(words), _PANEL):
        for mark in (1, 0):
            for j in range(min(_PANEL, len(words) - left)):
                for at in range(words.shape[1]):
                    word = np.int64(words[left + j, at])
                    while word:
                        panel[np.uint64(64 * at + lowest_bit(word)), j] = mark
                        word &= word - 1
            for i in range(len(queries) * mark):
                low = high = spread(0)
                for at in range(starts[queries[i]], starts[queries[i] + 1]):
                    column = panel[np.uint64(columns[np.uint64(at)])]
                    low, high = add_bytes(low, load(column, 0)), add_bytes(high, load(column, _PANEL // 2))
                store(both[i], left, low)
                store(both[i], left + _PANEL // 2, high)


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
