"""How well held-out ratings are foreseen. Marks are summed by rater, the unit that the statistics resample."""

from __future__ import annotations

from functools import partial

import numpy as np

from simcli.analysis.ratings.expectations import Training
from simcli.analysis.ratings.lists import top_lists
from simcli.analysis.ratings.model import Model
from simcli.dataset import Array, Sparse
from simcli.engine.bands import split
from simcli.engine.workers import Workers

CUTOFF = 10
_BAND = 2048  # ratings
_DISCOUNTS = 1 / np.log2(np.arange(CUTOFF) + 2)


class Errors:
    """Marks each held-out rating. Marks have a row for each of `measures` and a column for each of `raters`."""

    measures = ("rmse", "mae", "coverage")
    baseline_name = "biases only"

    def __init__(self, training: Training, test: Sparse) -> None:
        self.training, self.test = training, test
        self.raters, self.places, self.counts = np.unique(test.rows, return_inverse=True, return_counts=True)
        self.fallback = training.biases(test.rows, test.columns)

    def of_baseline(self) -> Array:
        return self._marks(self.fallback, np.zeros(len(self.fallback)))

    def of_model(self, model: Model, workers: Workers) -> list[Array]:
        cells = np.column_stack([self.test.rows, self.test.columns]).astype(np.int64)
        order = model.oriented(*cells.T)[0].argsort(kind="stable")
        size = min(_BAND, workers.band_memory // (64 * len(model.settings)))
        bands = workers.map(partial(_predicted, model), split(cells[order], size), model.compiled)
        predictions = np.empty((len(model.settings), 2, len(order)))
        for at, band in zip(split(order, size), bands):
            predictions[:, :, at] = band
        return [self._marks(score, support) for score, support in predictions]

    def _marks(self, score: Array, support: Array) -> Array:
        errors = np.clip(np.where(support > 0, score, self.fallback), *self.training.range) - self.test.cells
        return np.array([np.bincount(self.places, marks) for marks in (errors**2, abs(errors), support > 0)])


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

    def of_baseline(self) -> Array:
        popular = np.argsort(-self.training.popularity, kind="stable")[
            : np.count_nonzero(self.training.popularity)
        ]
        table, listed = self.training.table, np.full((len(self.raters), CUTOFF), -1)
        for items, rater in zip(listed, self.raters):
            rated = table.columns[table.starts[rater] : table.starts[rater + 1]]
            new = np.setdiff1d(popular[: len(rated) + CUTOFF], rated, assume_unique=True)[:CUTOFF]
            items[: len(new)] = new
        return self._marks(listed)

    def of_model(self, model: Model, workers: Workers) -> list[Array]:
        supports = [setting.least_support(self.training.table.shape[0]) for setting in model.settings]
        listed = np.full((len(supports), len(self.raters), CUTOFF), -1)
        for band in top_lists(model, self.raters, CUTOFF, supports, workers):
            for items, lists in zip(listed, band):
                items[np.searchsorted(self.raters, lists.query), lists.rank] = lists.neighbor
        return [self._marks(items) for items in listed]

    def _marks(self, listed: Array) -> Array:
        hits = np.isin(self._codes(self.raters[:, None], listed), self.held) & (listed >= 0)
        ideal = np.cumsum(_DISCOUNTS)[np.minimum(self.relevant, CUTOFF) - 1]
        recall, ndcg = hits.sum(axis=1) / self.relevant, (hits * _DISCOUNTS).sum(axis=1) / ideal
        return np.array([recall, ndcg, (listed >= 0).mean(axis=1)])

    def _codes(self, raters: Array, items: Array) -> Array:
        return np.asarray(raters.astype(np.int64) * self.training.table.width + items)
