"""How well held-out ratings are foreseen. Where no neighbour votes, the baseline's answer stands in.

Marks have a row for each of a grader's `measures` and a column for each of its `raters`.
"""

from functools import partial

import numpy as np

from simcli.analyses.ratings.expectations import Training
from simcli.analyses.ratings.lists import top_lists
from simcli.analyses.ratings.model import Model
from simcli.data.dataset import Array, Sparse
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split

CUTOFF = 10
_BAND = 2048  # ratings
_DISCOUNTS = 1 / np.log2(np.arange(CUTOFF) + 2)


class Errors:
    """Marks each held-out rating, and sums the marks by rater."""

    measures = ("rmse", "mae", "coverage")
    baseline_name = "biases only"

    def __init__(self, training: Training, test: Sparse) -> None:
        self.training, self.test = training, test
        self.raters, self.places, self.counts = np.unique(test.rows, return_inverse=True, return_counts=True)
        self.fallback = training.biases(test.rows, test.columns)

    def of_baseline(self) -> Array:
        marks = np.zeros((len(self.measures), len(self.raters)))
        self._add(marks, slice(None), self.fallback, np.zeros(len(self.fallback)))
        return marks

    def of_model(self, model: Model, workers: Workers) -> list[Array]:
        cells = np.column_stack([self.test.rows, self.test.columns]).astype(np.int64)
        order = model.oriented(*cells.T)[0].argsort(kind="stable")
        size = min(_BAND, workers.band_memory // (64 * len(model.settings)))
        bands = workers.map(partial(_predicted, model), split(cells[order], size), model.compiled)
        found = [np.zeros((len(self.measures), len(self.raters))) for _ in model.settings]
        for at, band in zip(split(order, size), bands):
            for marks, (score, support) in zip(found, band):
                self._add(marks, at, score, support)
        return found

    def _add(self, marks: Array, at: Array | slice, score: Array, support: Array) -> None:
        """One rating after another, so that the sums do not depend on where the bands end."""
        covered = support > 0
        predicted = np.clip(np.where(covered, score, self.fallback[at]), *self.training.range)
        errors = predicted - self.test.cells[at]
        for sums, each in zip(marks, (errors**2, abs(errors), covered.astype(float))):
            np.add.at(sums, self.places[at], each)


def _predicted(model: Model, cells: Array) -> Array:
    return np.array(list(model.predict(*cells.T)))


class Hits:
    """Marks each rater's list by the held-out items in it."""

    measures = ("recall", "ndcg", "coverage")
    baseline_name = "most popular"

    def __init__(self, training: Training, test: Sparse) -> None:
        self.training = training
        self.raters, self.relevant = np.unique(test.rows, return_counts=True)
        self.counts = np.ones(len(self.raters))
        self.held = self._codes(test.rows, test.columns)
        self.fallback = _most_popular(training, self.raters)

    def of_baseline(self) -> Array:
        return self._marks(np.full_like(self.fallback, -1))

    def of_model(self, model: Model, workers: Workers) -> list[Array]:
        supports = [setting.least_support(self.training) for setting in model.settings]
        listed = np.full((len(supports), len(self.raters), CUTOFF), -1)
        for band in top_lists(model, self.raters, CUTOFF, supports, workers):
            for items, lists in zip(listed, band):
                items[np.searchsorted(self.raters, lists.query), lists.rank] = lists.neighbor
        return [self._marks(items) for items in listed]

    def _marks(self, listed: Array) -> Array:
        covered = listed[:, 0] >= 0
        listed = np.where(covered[:, None], listed, self.fallback)
        hits = np.isin(self._codes(self.raters[:, None], listed), self.held) & (listed >= 0)
        ideal = np.cumsum(_DISCOUNTS)[np.minimum(self.relevant, CUTOFF) - 1]
        recall, ndcg = hits.sum(axis=1) / self.relevant, (hits * _DISCOUNTS).sum(axis=1) / ideal
        return np.array([recall, ndcg, covered])

    def _codes(self, raters: Array, items: Array) -> Array:
        return np.asarray(raters.astype(np.int64) * self.training.table.width + items)


Grader = type[Errors] | type[Hits]


def _most_popular(training: Training, raters: Array) -> Array:
    """A list for each rater, with -1 past its end."""
    table, listed = training.table, np.full((len(raters), CUTOFF), -1)
    popular = np.argsort(-training.popularity, kind="stable")[: np.count_nonzero(training.popularity)]
    for items, rater in zip(listed, raters):
        rated = table.columns[table.starts[rater] : table.starts[rater + 1]]
        new = np.setdiff1d(popular[: len(rated) + CUTOFF], rated, assume_unique=True)[:CUTOFF]
        items[: len(new)] = new
    return listed
