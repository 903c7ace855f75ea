"""A route takes the sums of many pairs. There is one for each storage."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import pieces, to_dense
from simcli.scoring.sums.encoded import EncodedRows, Encoding
from simcli.scoring.sums.formula import Sum


class Totals(NamedTuple):
    sums: list[Array]
    overlap: Array | None = None  # known to the sparse route, which counts it on the way
    inexact: Array | None = None  # pairs whose sums cancelled, and must be taken from their cells


class Cells(NamedTuple):
    """Some pairs' cells side by side, a row for each pair, with NaN for those that do not count."""

    at: Any  # which of the pairs asked for
    x: Array
    y: Array
    # These three are the same for all pairs, or else have a row for each.
    columns: Array
    parameters: Array
    weights: Array

    def terms(self, total: Sum) -> Array:
        terms = total.cell(weighted=True)(self.x, self.y, self.parameters, self.weights)
        return np.where(np.isnan(self.x), 0.0, terms)

    def total(self, total: Sum) -> Array:
        return total.along_rows(self.terms(total))

    def take(self, pairs: Array) -> Cells:
        return Cells(None, *(part[pairs] if part.ndim == 2 else part for part in self[1:]))


class Route(ABC):
    """`x` holds the queries' values and `y` the reference rows'; `i` and `j` are positions in them."""

    block_rows = 256

    def __init__(
        self,
        encoding: Encoding,
        queries: EncodedRows,
        references: EncodedRows,
        sums: list[Sum],
        compiled: bool,
    ) -> None:
        self.encoding, self.sides, self.sums, self.compiled = encoding, (queries, references), sums, compiled
        self.x: Any = queries.values
        self.y: Any = references.values
        self.width = references.values.shape[1]
        self.weighted = encoding.weights is not None
        self.weights = np.ones(self.width) if encoding.weights is None else encoding.weights
        self.parameters = np.zeros(self.width) if encoding.parameters is None else encoding.parameters

    @abstractmethod
    def block(self, i: Array, start: int, stop: int) -> Totals:
        """Each of these queries with each reference row from `start` to `stop`."""

    def pairs(self, i: Array, j: Array) -> Totals:
        sums, overlap = [np.empty(len(i)) for _ in self.sums], self.overlap(i, j)
        for cells in self.cells(i, j, overlap):
            for total, out in zip(self.sums, sums):
                out[cells.at] = cells.total(total)
        return Totals(sums, overlap)

    def row_sums(self, total: Sum) -> Array:
        """A one-row sum, for every row of its side."""
        rows = self.sides[total.side or 0]
        return rows.derived((total.term, total.largest), lambda _: self._row_sums(total))

    @abstractmethod
    def _row_sums(self, total: Sum) -> Array: ...

    def overlap(self, i: Array, j: Array) -> Array | None:
        return None

    def cells(self, i: Array, j: Array, overlap: Array | None) -> Iterator[Cells]:
        """`overlap` saves counting it again."""
        columns = np.arange(self.width)
        for piece in pieces(len(i), self.width):
            x = np.asarray(to_dense(self.x[i[piece]], self.encoding.background), float)
            y = np.asarray(to_dense(self.y[j[piece]], self.encoding.background), float)
            yield Cells(piece, x + 0 * y, y + 0 * x, columns, self.parameters, self.weights)
