"""What every route offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array
from simcli.data.storage import pieces, to_dense
from simcli.engine.prepared import Prepared
from simcli.engine.sums import Sum


class Totals(NamedTuple):
    sums: list[Array]
    overlap: Array | None = None  # known to sparse routes, which count it on the way
    doubtful: Array | None = None  # pairs whose sums must be taken from their cells after all


class Cells(NamedTuple):
    """Some pairs' cells side by side, a row for each pair, with NaN for those that do not count."""

    at: Array | slice  # which of the pairs asked for
    x: Array
    y: Array
    parameters: Array
    weights: Array


class Route(ABC):
    """`queries` and `references` are the rows; `i` and `j` are arrays of positions in them."""

    height = 256  # the number of queries that suits one tile

    def __init__(self, rows: Prepared, sums: list[Sum]) -> None:
        self.rows, self.sums = rows, sums
        self.queries: Any = rows.queries
        self.references: Any = rows.references
        self.width = rows.references.shape[1]
        self.weighted = rows.weights is not None
        self.weights = np.ones(self.width) if rows.weights is None else rows.weights
        self.parameters = np.zeros(self.width) if rows.parameters is None else rows.parameters

    @abstractmethod
    def tile(self, i: Array, start: int, stop: int) -> Totals:
        """Each of these queries with each reference row from `start` to `stop`."""

    def pairs(self, i: Array, j: Array) -> Totals:
        raise NotImplementedError

    @abstractmethod
    def own(self, total: Sum) -> Array:
        """A one-row sum, for every row of its side."""

    def cells(self, i: Array, j: Array, overlap: Array | None) -> Iterator[Cells]:
        for piece in pieces(len(i), self.width):
            x = np.asarray(to_dense(self.queries[i[piece]], self.rows.background), float)
            y = np.asarray(to_dense(self.references[j[piece]], self.rows.background), float)
            yield Cells(piece, x + 0 * y, y + 0 * x, self.parameters, self.weights)
