"""Sparse rows, through an index from each column to the reference rows that have it.

A sum over all columns is what each row gives against the background, plus a correction for each cell that
both have. Where that subtraction cancels, the pair is doubtful and its two rows are merged instead.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from simcli.data.dataset import Array, Sparse, starts_of
from simcli.data.storage import find_cell, pieces, ragged_pieces
from simcli.engine.prepared import Prepared
from simcli.engine.routes import sparse_loops
from simcli.engine.routes.base import Cells, Route, Totals
from simcli.engine.sums import Sum, sums_of
from simcli.metrics.terms import count, product

_CANCELLED = 2**-6  # a sum this much smaller than its parts has lost too many bits


class _Apart(NamedTuple):
    """A sum for two rows with no cell in common is `base + query + reference`."""

    base: float
    query: Array
    reference: Array


class SparseRoute(Route):
    def __init__(self, rows: Prepared, sums: list[Sum]) -> None:
        super().__init__(rows, sums)
        self.background = np.zeros(self.width) if rows.background is None else rows.background
        self.index = _inverted(self.references)
        self.apart = [None if rows.shared else self._apart(total) for total in sums]
        # How many cells of other rows each query meets.
        self.work = _row_totals(self.queries, np.diff(self.index[0]).astype(float)[self.queries.columns])
        # Most pairs have a cell in common, so whole tiles are quicker than lists of them.
        self.crowded = self.work.mean() >= self.references.shape[0]

    def touching(
        self, i: Array, start: int, stop: int, half: bool, batch: int
    ) -> Iterator[tuple[Array, Array, Totals]]:
        """About `batch` pairs at a time that share a stored cell; with `half`, only those with j above i."""
        for at, j, sums, overlap in self._common(i, start, stop, half, batch):
            queries = i[at]
            yield queries, j, self._completed(sums, overlap, queries, j)

    def tile(self, i: Array, start: int, stop: int, half: bool = False) -> Totals:
        if self.crowded:
            layers = np.empty((len(self.sums) + 1, len(i) * (stop - start)))
            self._accumulator(i, start, stop, half)(0, len(i), np.empty((0, 0), np.int64), layers)
            *sums, overlap = layers.reshape(-1, len(i), stop - start)
            return self._completed(sums, overlap, i[:, None], slice(start, stop))
        shape, none = (len(i), stop - start), np.zeros((1, 1))
        apart = self._completed([none] * len(self.sums), none, i[:, None], slice(start, stop))
        sums = [
            total if total.shape == shape and total is not none else np.zeros(shape) for total in apart.sums
        ]
        overlap = np.zeros(shape)
        doubtful = None if apart.doubtful is None else np.broadcast_to(apart.doubtful, shape).copy()
        for at, j, common, cells in self._common(i, start, stop, False, overlap.size):
            touching, places = self._completed(common, cells, i[at], j), at * shape[1] + (j - start)
            for tile, values in zip([*sums, overlap, doubtful], [*touching.sums, cells, touching.doubtful]):
                if tile is not None:
                    tile.ravel()[places] = values
        return Totals(sums, overlap, doubtful)

    def own(self, total: Sum) -> Array:
        base, alone = self._alone(total, total.side or 0)
        return np.asarray(total.fold(base, alone))

    def cells(self, i: Array, j: Array, overlap: Array | None) -> Iterator[Cells]:
        assert overlap is not None
        if self.rows.background is not None and not self._blind_to_equal_cells():
            yield from super().cells(i, j, overlap)
            return
        x, y = self.queries, self.references
        either = (x.starts[i + 1] - x.starts[i]) + (y.starts[j + 1] - y.starts[j]) - overlap + 1
        for at, longest in ragged_pieces(overlap if self.rows.shared else either):
            found = np.full((2, len(at), longest), np.nan)
            columns = np.zeros((len(at), longest), np.int32)
            sparse_loops.merge(
                *_arrays(x), *_arrays(y), self.background, i[at], j[at], not self.rows.shared, found, columns
            )
            weights = self.weights[columns]
            if not self.rows.shared:  # one last cell stands for all the columns that neither row has
                rest = self.weights.sum() - np.where(found[0] == found[0], weights, 0).sum(axis=1)
                found[:, :, -1], weights[:, -1] = 0.0, np.maximum(rest, 0)
            yield Cells(at, found[0], found[1], self.parameters[columns], weights)

    def _blind_to_equal_cells(self) -> bool:
        """Then the columns that neither row has add nothing, whatever their background."""
        cells = np.array([-2.0, 0.0, 1.0])
        terms = (s.cell(weighted=False) for s in sums_of(self.rows.metric) if s.term is not count)
        return not any(np.any(cell(cells, cells, 1.0, 1.0)) for cell in terms)

    def _common(
        self, i: Array, start: int, stop: int, half: bool, batch: int
    ) -> Iterator[tuple[Array, Array, list[Array], Array]]:
        """For each pair with cells in common: its place in `i`, its j, their sums and their count."""
        accumulate = self._accumulator(i, start, stop, half)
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

    def _accumulator(self, i: Array, start: int, stop: int, half: bool) -> Callable[..., int]:
        terms = tuple(
            (s.cell(self.weighted), s.largest, a is not None) for s, a in zip(self.sums, self.apart)
        )
        return partial(
            sparse_loops.accumulator(terms),
            *(*_arrays(self.queries), *self.index, self.parameters, self.weights, self.background),
            *(i, start, stop, self.references.shape[0], half, self.work),
            *(np.zeros((stop, len(terms) + 1)), np.empty(stop, np.uint32), np.empty(stop + 1, np.int64)),
        )

    def _completed(self, sums: list[Array], overlap: Array, i: Array, j: Array | slice) -> Totals:
        whole, doubts = [], []
        for total, common, apart in zip(self.sums, sums, self.apart):
            if apart is not None:
                alone = total.fold(apart.query[i], apart.reference[j])
                if total.largest:
                    common = alone
                    doubts.append((overlap > 0) | (apart.base > 0))
                elif apart.base:
                    common = apart.base + (alone + common)
                elif not overlap.any():
                    common = alone
                    doubts.append(overlap > 0)
                else:
                    common = alone + common
                    doubts.append(abs(common) < _CANCELLED * abs(alone))
            whole.append(common)
        return Totals(whole, overlap, reduce(np.logical_or, doubts) if doubts else None)

    def _apart(self, total: Sum) -> _Apart | None:
        """None for a term that is 0 unless both rows have the cell."""
        if total.term is product and self.rows.background is None:
            return None
        (base, query), (_, reference) = self._alone(total, 0), self._alone(total, 1)
        plain = self.rows.background is None and not (base or query.any() or reference.any())
        return None if plain else _Apart(base, query, reference)

    def _alone(self, total: Sum, side: int) -> tuple[float, Array]:
        """The sum for two empty rows, and what each row of one side adds to it."""
        rows, cell = self.references if side else self.queries, total.cell(self.weighted)
        empty = cell(self.background, self.background, self.parameters, self.weights) + np.zeros(self.width)
        terms = np.empty(len(rows.cells))
        uniform = not self.weighted and self.rows.background is None and self.rows.parameters is None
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
