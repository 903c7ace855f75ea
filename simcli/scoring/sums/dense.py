"""Dense rows: NumPy broadcasting for small jobs and vector loops for large ones, adding in the same order."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import pieces
from simcli.jit import Kernel, aligned
from simcli.jit.lanes import prefetch, register_bytes, registers
from simcli.scoring.sums.formula import Cell, Sum
from simcli.scoring.sums.route import Route, Totals
from simcli.scoring.sums.terms import product, square, value

_PANEL_COLUMNS = 64  # a transposed panel of reference rows stays in the level-1 cache
_PREFETCHED = 512  # cells of a row, after which the processor has seen where the reads are going


class DenseRoute(Route):
    def block(self, i: Array, start: int, stop: int) -> Totals:
        x, y = np.asarray(self.x[i], float), self.y[start:stop]
        return Totals([self._block(total, x, y) for total in self.sums])

    def _block(self, total: Sum, x: Array, y: Array) -> Array:
        if total.side is not None and total.term in (value, square) and not total.largest:
            # Over shared cells, one row's sum is a product with the other's ones, which needs no new loop.
            y = np.asarray(y, float)
            x, y = (x * 0 + 1, total.term(y)) if total.side else (total.term(x), y * 0 + 1)
            total = Sum(product)
        loop = compiled_block if self.compiled else broadcast_block
        return loop(self._adder(total), x, y, self.parameters, self.weights)

    def pairs(self, i: Array, j: Array) -> Totals:
        if not self.compiled or self.encoding.suits_blas:
            return super().pairs(i, j)
        sums = [np.empty(len(i)) for _ in self.sums]
        for total, out in zip(self.sums, sums):
            kernel = _pairs_kernel(self._adder(total))
            kernel(self.x, self.y, self.parameters, self.weights, i, j, out)
        return Totals(sums)

    def _row_sums(self, total: Sum) -> Array:
        rows = self.y if total.side else self.x
        cell = total.cell(self.weighted)
        parts = (np.asarray(rows[piece], float) for piece in pieces(*rows.shape))
        return np.hstack([total.along_rows(cell(x, x, self.parameters, self.weights)) for x in parts])

    def _adder(self, total: Sum) -> Adder:
        return Adder(total.cell(self.weighted), total.largest, self.encoding.shared)


class Adder(NamedTuple):
    cell: Cell
    largest: bool = False  # keep the largest term in place of the sum
    skips_gaps: bool = False


def broadcast_block(adder: Adder, x: Array, y: Array, parameters: Array, weights: Array) -> Array:
    cell, largest, skips = adder
    fold = np.maximum if largest else np.add
    total = np.zeros((len(x), len(y)))
    across, down = np.ascontiguousarray(x.T)[:, :, None], np.ascontiguousarray(y.T, x.dtype)[:, None, :]
    for piece in pieces(x.shape[1], total.size):
        a, b = across[piece], down[piece]
        terms = cell(a, b, parameters[piece, None, None], weights[piece, None, None])
        if skips:
            terms = np.where((a == a) & (b == b), terms, 0.0)
        if np.shape(terms)[1:] != total.shape:
            terms = np.broadcast_to(terms, (len(a), *total.shape))
        if total.size > 256:
            for layer in terms:
                fold(total, layer, out=total)
        else:
            total = fold.accumulate(np.concatenate([total[None], terms]))[-1]
    return total


def compiled_block(adder: Adder, x: Array, y: Array, parameters: Array, weights: Array) -> Array:
    out = np.empty((len(x), len(y)), x.dtype if x.dtype.kind == "f" else np.int64)
    panel = aligned((_PANEL_COLUMNS, register_bytes() // x.itemsize), x.dtype)
    _block_kernel(adder, panel.shape[1])(x, y, parameters, weights, panel, out)
    return out


@cache
def adding(adder: Adder) -> Any:
    cell, largest, skips = adder

    def add(total: Any, x: Any, y: Any, p: float, w: float) -> Any:
        term = cell(x, y, p, w)
        if skips:
            term = term if (x == x) & (y == y) else 0.0
        if largest:
            return term if term > total else total
        return total + term

    return add


@cache
def _block_kernel(adder: Adder, lanes: int) -> Kernel:
    add = adding(adder)

    def dense_block(x: Array, y: Array, parameters: Array, weights: Array, panel: Array, out: Array) -> None:
        # The innermost loop runs across the panel, so it vectorises without reordering any pair's sum.
        totals = registers(out)
        for start in range(0, len(y), lanes):
            size = min(lanes, len(y) - start)
            for left in range(0, x.shape[1], _PANEL_COLUMNS):
                width = min(_PANEL_COLUMNS, x.shape[1] - left)
                for j in range(size):
                    for c in range(width):
                        panel[c, j] = y[np.uint64(start + j), np.uint64(left + c)]
                for i in range(len(x)):
                    for j in range(size if left else 0):
                        totals[j] = out[i, np.uint64(start + j)]
                    for j in range(0 if left else lanes):
                        totals[j] = 0
                    for c in range(width):
                        at = np.uint64(left + c)
                        cell, p, w = x[i, at], parameters[at], weights[at]
                        for j in range(lanes):
                            totals[j] = add(totals[j], cell, panel[c, j], p, w)
                    for j in range(size):
                        out[i, np.uint64(start + j)] = totals[j]

    return Kernel(dense_block)


@cache
def _pairs_kernel(adder: Adder) -> Kernel:
    add = adding(adder)

    def dense_pairs(x: Array, y: Array, p: Array, w: Array, i: Array, j: Array, out: Array) -> None:
        # Two pairs at a time, since each sum must wait for its own last addition.
        for first in range(0, len(out), 2):
            second = min(first + 1, len(out) - 1)
            for soon in range(first + 8, min(first + 10, len(out))):
                for c in range(0, min(y.shape[1], _PREFETCHED), 8):
                    prefetch(y, j[soon] * y.shape[1] + c)
            x0, y0, x1, y1, t0, t1 = x[i[first]], y[j[first]], x[i[second]], y[j[second]], 0.0, 0.0
            for c in range(len(x0)):
                t0 = add(t0, np.float64(x0[c]), np.float64(y0[c]), p[c], w[c])
                t1 = add(t1, np.float64(x1[c]), np.float64(y1[c]), p[c], w[c])
            out[first], out[second] = t0, t1

    return Kernel(dense_pairs)
