"""Sparse rows, through an index from each column to the reference rows that have it.

A sum over all columns is what each row gives against the background, plus a correction for each cell that
both have. Where that subtraction cancels, the pair is inexact and its two rows are merged instead.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse, starts_of
from simcli.data.storage import find_cell, pieces, ragged_pieces
from simcli.scoring.sums import sparse_loops
from simcli.scoring.sums.encoded import EncodedRows, Encoding
from simcli.scoring.sums.formula import Sum
from simcli.scoring.sums.route import Cells, Route, Totals
from simcli.scoring.sums.terms import count, product

_CANCELLED = 2**-6  # a sum this much smaller than its parts has lost too many bits
_VANISHED = 2**-20  # the same beside the background's sum, which many pairs nearly cancel


class _Disjoint(NamedTuple):
    """A sum for two rows with no cell in common is `base + query + reference`."""

    base: float
    query: Array
    reference: Array


class SparseRoute(Route):
    def __init__(
        self,
        encoding: Encoding,
        queries: EncodedRows,
        references: EncodedRows,
        sums: list[Sum],
        compiled: bool,
    ) -> None:
        super().__init__(encoding, queries, references, sums, compiled)
        self.background = np.zeros(self.width) if encoding.background is None else encoding.background
        self.index = references.derived("inverted", _inverted)
        self.disjoint = [None if encoding.shared else self._disjoint(total) for total in sums]
        # How many cells of other rows each query meets.
        self.work = _row_totals(self.x, np.diff(self.index[0]).astype(float)[self.x.columns])
        # Most pairs have a cell in common, so whole blocks are quicker than lists of them.
        self.crowded = self.work.mean() >= self.y.shape[0]

    def overlapping(self, i: Array, half: bool, batch: int) -> Iterator[tuple[Array, Array, Totals]]:
        """About `batch` pairs at a time that share a stored cell; with `half`, only those with j above i."""
        for at, j, sums, overlap in self._common(i, 0, self.y.shape[0], half, batch):
            queries = i[at]
            yield queries, j, self._completed(sums, overlap, queries, j)

    def block(self, i: Array, start: int, stop: int, half: bool = False) -> Totals:
        if self.crowded:
            layers = np.empty((len(self.sums) + 1, len(i) * (stop - start)))
            self._accumulator(i, start, stop, half, lists=False)(
                0, len(i), np.empty((0, 0), np.int64), layers
            )
            *sums, overlap = layers.reshape(-1, len(i), stop - start)
            return self._completed(sums, overlap, i[:, None], slice(start, stop))
        shape, none = (len(i), stop - start), np.zeros((1, 1))
        apart = self._completed([none] * len(self.sums), none, i[:, None], slice(start, stop))
        sums = [
            total if total.shape == shape and total is not none else np.zeros(shape) for total in apart.sums
        ]
        overlap = np.zeros(shape)
        inexact = None if apart.inexact is None else np.broadcast_to(apart.inexact, shape).copy()
        for at, j, common, cells in self._common(i, start, stop, False, overlap.size):
            overlapping, places = self._completed(common, cells, i[at], j), at * shape[1] + (j - start)
            for block, values in zip(
                [*sums, overlap, inexact], [*overlapping.sums, cells, overlapping.inexact]
            ):
                if block is not None:
                    block.ravel()[places] = values
        return Totals(sums, overlap, inexact)

    def _row_sums(self, total: Sum) -> Array:
        base, alone = self._alone(total, total.side or 0)
        return np.asarray(total.fold(base, alone))

    def overlap(self, i: Array, j: Array) -> Array:
        sides = self.x[i], self.y[j]
        x, y = [rows.rows.astype(np.int64) * self.width + rows.columns for rows in sides]
        return np.bincount(np.intersect1d(x, y, assume_unique=True) // self.width, minlength=len(i)) * 1.0

    def cells(self, i: Array, j: Array, overlap: Array | None) -> Iterator[Cells]:
        if not self._absent_columns_merge():
            yield from super().cells(i, j, overlap)
            return
        x, y, overlap = self.x, self.y, self.overlap(i, j) if overlap is None else overlap
        either = (x.starts[i + 1] - x.starts[i]) + (y.starts[j + 1] - y.starts[j]) - overlap + 1
        for at, longest in ragged_pieces(overlap if self.encoding.shared else either):
            found = np.full((2, len(at), longest), np.nan)
            columns = np.zeros((len(at), longest), np.int32)
            sparse_loops.merge(
                *_arrays(x),
                *_arrays(y),
                self.background,
                i[at],
                j[at],
                not self.encoding.shared,
                found,
                columns,
            )
            weights = self.weights[columns]
            if not self.encoding.shared:  # one last cell stands for all the columns that neither row has
                rest = self.weights.sum() - np.where(found[0] == found[0], weights, 0).sum(axis=1)
                found[:, :, -1], weights[:, -1] = 0.0, np.maximum(rest, 0)
            yield Cells(at, found[0], found[1], columns, self.parameters[columns], weights)

    def _absent_columns_merge(self) -> bool:
        """Whether one cell, with their whole weight, can stand for the columns that neither row has."""
        cells = np.array([0.0] if self.encoding.background is None else [-2.0, 0.0, 1.0])
        sums = [total for total in self.encoding.formula.arguments if total.term is not count]
        for total in sums:
            terms = total.cell(weighted=False)(cells, cells, 1.0, 1.0)
            adds_up = self.encoding.background is None and not total.largest and np.isfinite(terms).all()
            if np.any(terms) and not adds_up:
                return False
        return True

    def _common(
        self, i: Array, start: int, stop: int, half: bool, batch: int
    ) -> Iterator[tuple[Array, Array, list[Array], Array]]:
        """For each pair with cells in common: its place in `i`, its j, their sums and their count."""
        accumulate = self._accumulator(i, start, stop, half, lists=True)
        most = starts_of(np.minimum(self.work[i], stop - (i if half else start)).astype(np.int64))
        first = 0
        while first < len(i):
            last = max(first + 1, int(np.searchsorted(most, most[first] + batch, "right")) - 1)
            room = int(most[last] - most[first]) + 1
            where, sums = np.empty((2, room), np.int64), np.empty((len(self.sums) + 1, room))
            found = accumulate(first, last, where, sums)
            if found:
                yield where[0, :found], where[1, :found], list(sums[:-1, :found]), sums[-1, :found]
            first = last

    def _accumulator(self, i: Array, start: int, stop: int, half: bool, lists: bool) -> Callable[..., int]:
        terms = tuple(
            (s.cell(self.weighted), s.largest, a is not None) for s, a in zip(self.sums, self.disjoint)
        )
        return partial(
            sparse_loops.accumulator(terms, lists),
            *(*_arrays(self.x), *self.index, self.parameters, self.weights, self.background),
            *(i, start, stop, self.y.shape[0], half, self.work),
            *(np.zeros((stop, len(terms) + 1)), np.empty(stop, np.uint32), np.empty(stop + 1, np.int64)),
        )

    def _completed(self, sums: list[Array], overlap: Array, i: Array, j: Array | slice) -> Totals:
        whole, cancelled = [], []
        for total, common, apart in zip(self.sums, sums, self.disjoint):
            if apart is not None:
                alone = total.fold(apart.query[i], apart.reference[j])
                if total.largest:
                    common = alone
                    cancelled.append((overlap > 0) | (apart.base != 0))
                elif apart.base:
                    common = apart.base + (alone + common)
                    cancelled.append(~(abs(common) >= _VANISHED * abs(apart.base)))  # true for NaN too
                elif not overlap.any():
                    common = alone
                    cancelled.append(overlap > 0)
                else:
                    common = alone + common
                    cancelled.append(~(abs(common) >= _CANCELLED * abs(alone)))
            whole.append(common)
        return Totals(whole, overlap, reduce(np.logical_or, cancelled) if cancelled else None)

    def _disjoint(self, total: Sum) -> _Disjoint | None:
        """None for a term that is 0 unless both rows have the cell."""
        if total.term is product and self.encoding.background is None:
            return None
        (base, query), (_, reference) = (
            rows.derived((total, side), lambda _, side=side: self._alone(total, side))  # type: ignore[misc]
            for side, rows in enumerate(self.sides)
        )
        plain = self.encoding.background is None and not (base or query.any() or reference.any())
        return None if plain else _Disjoint(base, query, reference)

    def _alone(self, total: Sum, side: int) -> tuple[float, Array]:
        """The sum for two empty rows, and what each row of one side adds to it."""
        rows, cell = self.y if side else self.x, total.cell(self.weighted)
        empty = cell(self.background, self.background, self.parameters, self.weights) + np.zeros(self.width)
        terms = np.empty(len(rows.cells))
        uniform = not self.weighted and self.encoding.background is None and self.encoding.parameters is None
        shifts = empty.any()
        for piece in pieces(len(terms), 1):
            at = 0 if uniform else rows.columns[piece]
            pair = rows.cells[piece], self.background[at]
            terms[piece] = cell(*(pair[::-1] if side else pair), self.parameters[at], self.weights[at])
            if not total.largest and shifts:
                terms[piece] -= empty[at]
        return float(total.along_rows(empty[None])[0]), _row_totals(rows, terms, total.largest)


def _arrays(rows: Sparse) -> tuple[Array, Array, Array]:
    return rows.starts, rows.columns, rows.cells


def _row_totals(rows: Sparse, terms: Array, largest: bool = False) -> Array:
    totals = np.empty(rows.shape[0])
    sparse_loops.row_totals(rows.starts, terms, largest, totals)
    return totals


def _inverted(rows: Sparse) -> tuple[Array, ...]:
    """Starts, members and cells of each column, and where each cell went, in the narrowest types that do."""
    starts = starts_of(np.bincount(rows.columns, minlength=rows.width))
    members = np.empty(len(rows.cells), np.uint16 if rows.shape[0] <= 2**16 else np.uint32)
    exact = find_cell(rows, lambda cells: cells.astype(np.float32) != cells) is None
    cells = np.empty(len(rows.cells), np.float32 if exact else float)
    places = np.empty(len(rows.cells), np.int32 if len(rows.cells) < 2**31 else np.int64)
    sparse_loops.invert(*_arrays(rows), starts[:-1].copy(), members, cells, places)
    return starts, members, cells, places
