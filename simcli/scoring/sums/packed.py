"""Rows of 0 and 1. Any sum follows from how often each of the four pairs of cells occurs."""

from typing import Any

import numpy as np

from simcli.data.dataset import Array, Bits, Sparse, starts_of
from simcli.jit import Kernel, aligned
from simcli.jit.lanes import LANES, add_bytes, load, lowest_bit, popcount, spread, store
from simcli.scoring.sums.dense import Adder, broadcast_block, compiled_block
from simcli.scoring.sums.encoded import EncodedRows, Encoding
from simcli.scoring.sums.formula import Sum
from simcli.scoring.sums.route import Route, Totals

_PANEL = 8 * LANES  # reference rows


class PackedRoute(Route):
    def __init__(
        self,
        encoding: Encoding,
        queries: EncodedRows,
        references: EncodedRows,
        sums: list[Sum],
        compiled: bool,
    ) -> None:
        super().__init__(encoding, queries, references, sums, compiled)
        self.ones = [rows.derived("ones", _count_ones) for rows in self.sides]
        # Most fingerprints have few ones: so few that a byte can count them, and adding up a query's columns
        # beats going through its words.
        self.listed: list[Sparse] = []
        many = compiled and len(queries) >= 512
        if many and self.ones[0].max() < 256 and max(ones.mean() for ones in self.ones) < self.width / 8:
            self.listed, self.block_rows = [rows.derived("listed", _listed) for rows in self.sides], 1024

    def block(self, i: Array, start: int, stop: int) -> Totals:
        if self.listed:
            both = self._by_columns(i, start, stop)
        else:
            both = in_common(self.x[i], self.y[start:stop], self.compiled)
        x, y = self.ones[0][i, None], self.ones[1][start:stop]
        times = {
            (1, 1): lambda: both,
            (1, 0): lambda: x - both,
            (0, 1): lambda: y - both,
            (0, 0): lambda: self.width - (x + y - both),
        }
        return Totals([_from_counts(total, times, both.shape) for total in self.sums])

    def _by_columns(self, i: Array, start: int, stop: int) -> Array:
        both = np.empty((len(i), -(-(stop - start) // _PANEL) * _PANEL), np.uint8)
        x, y, panel = self.listed[0], self.listed[-1], aligned((self.width, _PANEL), np.uint8)
        _add_columns(x.starts, x.columns, i, y.starts[start : stop + 1], y.columns, panel, both)
        return both[:, : stop - start]

    def _row_sums(self, total: Sum) -> Array:
        ones = self.ones[total.side or 0]
        return _from_counts(total, {(1, 1): lambda: ones, (0, 0): lambda: self.width - ones}, ones.shape)


def in_common(x: Bits, y: Bits, compiled: bool) -> Array:
    """How many bits each row of x has in common with each row of y."""
    unused = np.zeros(x.words.shape[1])
    loop = compiled_block if compiled else broadcast_block
    return loop(Adder(_common_bits), x.words, y.words, unused, unused)


def _count_ones(bits: Bits) -> Array:
    return np.asarray(popcount(bits.words).sum(axis=1, dtype=float))


def _listed(bits: Bits) -> Sparse:
    ones = _count_ones(bits)
    columns = np.empty(int(ones.sum()), np.int32)
    _list_ones(bits.words, columns)
    return Sparse(starts_of(ones.astype(np.int64)), columns, np.empty(0), bits.width, gaps=False)


@Kernel
def _list_ones(words: Array, columns: Array) -> None:
    count = 0
    for row in range(len(words)):
        for at in range(words.shape[1]):
            word = np.int64(words[row, at])
            while word:
                columns[count] = 64 * at + lowest_bit(word)
                word, count = word & (word - 1), count + 1


@Kernel
def _add_columns(
    starts: Array,
    columns: Array,
    queries: Array,
    y_starts: Array,
    y_columns: Array,
    panel: Array,
    both: Array,
) -> None:
    """Spread some reference rows out, a byte for each bit; add up each query's columns; and wipe them."""
    for left in range(0, len(y_starts) - 1, _PANEL):
        for mark in (1, 0):
            for j in range(min(_PANEL, len(y_starts) - 1 - left)):
                for at in range(y_starts[left + j], y_starts[left + j + 1]):
                    panel[np.uint64(y_columns[np.uint64(at)]), j] = mark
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
