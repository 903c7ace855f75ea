"""What a rating is expected to be before any neighbour is asked. Neighbours vote on the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcli.analyses.ratings.table import column_counts, table_of, transposed
from simcli.data.dataset import Array, Dataset, Sparse

_RATER_PRIOR = 3.0  # a bias is fitted as if it had this many more ratings, all unbiased
_ITEM_PRIOR = 3.0
_SWEEPS = 10


@dataclass(frozen=True)
class Expectation:
    of_rater: Array
    of_item: Array

    def __call__(self, raters: Array, items: Array) -> Array:
        return np.asarray(self.of_rater[raters] + self.of_item[items])


class Training:
    """The ratings that may be learnt from, and what every setting needs of them."""

    def __init__(self, ratings: Dataset) -> None:
        self.ratings, self.table = ratings, table_of(ratings)
        self.popularity = column_counts(self.table)
        self.range = float(self.table.cells.min()), float(self.table.cells.max())

    @cached_property
    def usual_popularity(self) -> int:
        """How many raters the item of the median rating has."""
        return int(np.median(self.popularity[self.table.columns]))

    @cached_property
    def by_item(self) -> tuple[Sparse, Array]:
        return transposed(self.table)

    @cached_property
    def biases(self) -> Expectation:
        """The mean, a rater's bias and an item's, by alternating ridge regressions."""
        raters, items, mean = self.table.rows, self.table.columns, self.table.cells.mean()
        rest = self.table.cells - mean
        of_rater = np.zeros(self.table.shape[0])
        for _ in range(_SWEEPS):
            of_item = _means(items, rest - of_rater[raters], self.table.width, _ITEM_PRIOR)
            of_rater = _means(raters, rest - of_item[items], len(of_rater), _RATER_PRIOR)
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

    def residuals(self, expected: Expectation) -> Array:
        return np.asarray(self.table.cells - expected(self.table.rows, self.table.columns))


def _means(groups: Array, values: Array, count: int, prior: float = 0.0) -> Array:
    sizes = np.maximum(np.bincount(groups, minlength=count), 1)
    return np.asarray(np.bincount(groups, values, count) / (sizes + prior))
