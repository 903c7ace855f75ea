"""The ratings that a model may learn from, and what every model needs to know of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simcli.data.dataset import Array, Dataset, Sparse
from simcli.data.storage import column_totals, find_cell, only, transposed
from simcli.errors import SimcliError
from simcli.features.liking import Feedback, feedback_of, liking
from simcli.jit import Kernel

_LARGEST = 1e60  # the spread of squared errors takes fourth powers
_PRIOR = 3.0  # a bias is fitted as if it had this many more ratings, all unbiased
_SWEEPS = 10
_PLAIN_CELLS = 2000  # Python gets through so many while the loop would be linked


@dataclass(frozen=True)
class Expectation:
    """What a rating should be before any neighbour is asked. Neighbours vote on the rest, the residual."""

    of_rater: Array
    of_item: Array

    def __call__(self, raters: Array, items: Array) -> Array:
        return np.asarray(self.of_rater[raters] + self.of_item[items])

    def residuals(self, table: Sparse, raters: Array | slice = slice(None)) -> Array:
        """For a table that has the rows of these raters."""
        expected = self.of_rater[raters].repeat(np.diff(table.starts)) + self.of_item.take(table.columns)
        return np.asarray(table.cells - expected)


class Training:
    """`table` has a row for each rater, in which an absent cell is a gap."""

    def __init__(self, data: Dataset, table: Sparse, feedback: Feedback) -> None:
        self.data = Dataset(data.ids, data.columns, table, source=data.source)
        self.table, self.feedback = table, feedback

    @classmethod
    def of(cls, data: Dataset, implicit: bool, sets: str | None) -> Training:
        """From a file's rows, in any storage. `implicit` and `sets` are the options of those names."""
        table, feedback = feedback_of(data, implicit)
        if implicit and sets == "nonzero" and table.cells.any():
            table = only(table, table.cells != 0)
        if feedback == "sets":
            table = replace(table, cells=np.ones(len(table.cells)))
        elif feedback == "ratings" and (found := find_cell(table, lambda cells: abs(cells) > _LARGEST)):
            where = f"{data.source}, row {data.ids[found[0]]!r}, column {data.columns[found[1]]!r}"
            raise SimcliError(
                f"{where}: {found[2]:g} is too large for a rating. Use larger units, or --implicit."
            )
        return cls(data, table, feedback)

    @property
    def is_implicit(self) -> bool:
        """There are no ratings to predict."""
        return self.feedback != "ratings"

    @cached_property
    def range(self) -> tuple[float, float]:
        return float(self.table.cells.min()), float(self.table.cells.max())

    @cached_property
    def likes(self) -> Sparse:
        return liking(self.table, self.feedback)

    @cached_property
    def rater_counts(self) -> Array:
        """For each item."""
        return column_totals(self.table)

    @cached_property
    def typical_rater_count(self) -> int:
        """Of the item that the median rating is for."""
        return int(np.median(self.rater_counts[self.table.columns]))

    @cached_property
    def popularity(self) -> Array:
        """Each item's mean liking over all raters, where not rating it counts as 0."""
        return column_totals(self.likes, self.likes.cells) / self.likes.shape[0]

    @cached_property
    def most_popular(self) -> Array:
        """The items that have a rater, the most popular first."""
        rated = np.flatnonzero(self.rater_counts)
        return rated[np.argsort(-self.popularity[rated], kind="stable")]

    @cached_property
    def by_item(self) -> tuple[Sparse, Array]:
        return transposed(replace(self.table, times=None))

    @cached_property
    def biases(self) -> Expectation:
        """The mean, a rater's bias and an item's, by alternating ridge regressions."""
        table, mean = self.table, float(self.table.cells.mean())
        of_rater, of_item, totals = np.zeros(table.shape[0]), np.zeros(table.width), np.zeros(table.width)
        sweep = _sweep.runner(len(table.cells) > _PLAIN_CELLS)
        arrays = table.starts, table.columns.view(np.uint32), table.cells, of_rater, of_item, totals
        sweep(*arrays, mean, False)
        for _ in range(_SWEEPS):
            of_item[:], totals[:] = totals / (self.rater_counts + _PRIOR), 0
            sweep(*arrays, mean, True)
        return Expectation(mean + of_rater, of_item)

    def expectation(self, predictor: str, based: str) -> Expectation:
        if predictor == "baseline":
            return self.biases
        table = self.table
        of_rater, of_item = np.zeros(table.shape[0]), np.zeros(table.width)
        if predictor == "centered" and based == "user":
            of_rater = _means(table.rows, table.cells, len(of_rater))
        elif predictor == "centered":
            of_item = _means(table.columns, table.cells, len(of_item))
        return Expectation(of_rater, of_item)


def _means(groups: Array, values: Array, count: int) -> Array:
    return np.asarray(np.bincount(groups, values, count) / np.maximum(np.bincount(groups, None, count), 1))


@Kernel
def _sweep(
    starts: Array, items: Array, cells: Array, of_rater: Array, of_item: Array, totals: Array, mean: float,
    fit_raters: bool,
) -> None:  # fmt: skip
    """Fit the raters' biases to the items', and add to each item's total what the raters' leave over."""
    for rater in range(len(of_rater)):
        first, end = np.uint64(starts[rater]), np.uint64(starts[rater + 1])
        total = 0.0
        for cell in range(first, end if fit_raters else first):
            total += cells[cell] - mean - of_item[items[cell]]
        of_rater[rater] = bias = total / (end - first + _PRIOR)
        for cell in range(first, end):
            totals[items[cell]] += cells[cell] - mean - bias
