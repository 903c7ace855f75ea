"""The pair scorer: the one thing that every command asks for scores."""

from abc import ABC, abstractmethod
from copy import copy
from typing import NamedTuple, Protocol, Self

import numpy as np

from simcli.data.dataset import Array
from simcli.scoring.properties import Properties


class Encoded(Protocol):
    """Rows in whatever form a scorer wants them. A NumPy array will do."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: Array, /) -> Self: ...


class Scores(NamedTuple):
    score: Array  # float64, and NaN where it is not defined
    overlap: Array | None = None  # float64: the cells that both rows have, if `Scorer.gaps`


class Scorer[Rows: Encoded](ABC):
    """Scores queries against reference rows. `i` holds positions among the former, and `j` the latter.

    Only `pairs` must be written. A pair's score must not depend on the other pairs asked for, and must lie
    in the metric's range. Methods are called from several threads at once, and the scorer is pickled for a
    cluster.
    """

    gaps = False  # scores come with overlaps
    shared = False  # only the cells that both rows have count, so ties go to the larger overlap
    least = 0  # the overlap below which a pair has no score
    cost = 1  # of one pair, in pairs of cells
    is_expensive = False  # remembering half of a symmetric matrix is cheaper than scoring it again
    block_rows = 256  # the number of queries that suits one block
    whole_rows = False  # a block should span all the reference rows

    def __init__(self, metric: Properties, queries: Rows, references: Rows, large: bool) -> None:
        self.metric, self.queries, self.references = metric, queries, references
        self.large = large  # threads pay
        self.compiled = large  # the search may use compiled loops
        self.shape = len(queries), len(references)
        self.itself = queries is references

    @abstractmethod
    def pairs(self, i: Array, j: Array) -> Scores:
        """The score of query `i[n]` against reference row `j[n]`, for each n."""

    def block(self, i: Array, start: int, stop: int) -> Scores:
        """Each of these queries against each reference row from `start` to `stop`, as C-contiguous arrays."""
        score, overlap = self.pairs(i.repeat(stop - start), np.tile(np.arange(start, stop), len(i)))
        return Scores(score.reshape(len(i), -1), None if overlap is None else overlap.reshape(len(i), -1))

    def rounding_error(self, i: Array, j: Array) -> Array:
        """How far these pairs' scores may be off because their cells are large beside their differences."""
        return np.zeros(len(i))

    def for_neighbors(self) -> tuple[Self, Array | int]:
        """The scorer and each query's least overlap, for lists of neighbours without --min-overlap."""
        return self, 0

    def zero_means_disjoint(self) -> bool:
        """Whether the rows are sets, which score 0 only if they have nothing in common."""
        return False

    def requiring(self, overlap: int) -> Self:
        """The same scorer, but with no score for pairs that share fewer cells."""
        changed = copy(self)
        changed.least = max(overlap, self.least)
        return changed

    def is_symmetric_on(self, i: Array) -> bool:
        """Whether these queries' scores make a symmetric matrix."""
        return self.itself and self.metric.symmetric and np.array_equal(i, np.arange(self.shape[1]))
