"""How well held-out ratings are foreseen, as errors in predicted ratings or as hits in lists."""

from functools import partial
from typing import NamedTuple

import numpy as np

from simcli.analyses.ratings import lists
from simcli.analyses.ratings.model import Model
from simcli.analyses.ratings.training import Training
from simcli.data.dataset import Array, Sparse
from simcli.parallel.workers import Workers
from simcli.scoring.blocks import split

CUTOFF = 10
_BAND = 2048  # ratings
_DISCOUNTS = 1 / np.log2(np.arange(CUTOFF) + 2)


class Marks(NamedTuple):
    by_rater: Array  # a row for each of the grader's `measures`, and a column for each of its `raters`
    catalogue: float = np.nan  # the share of the items that are on some list


class Errors:
    """Marks each held-out rating, and sums the marks by rater. Where nothing votes, the biases stand in."""

    measures = ("rmse", "mae", "coverage")
    baseline_name = "biases only"

    def __init__(self, training: Training, test: Sparse) -> None:
        self.training, self.test = training, test
        self.raters, self.places, self.counts = np.unique(test.rows, return_inverse=True, return_counts=True)
        self.fallback = training.biases(test.rows, test.columns)

    def of_baseline(self) -> Marks:
        marks = np.zeros((len(self.measures), len(self.raters)))
        self._add(marks, slice(None), self.fallback, np.zeros(len(self.fallback)))
        return Marks(marks)

    def of_model(self, model: Model, workers: Workers) -> list[Marks]:
        cells = np.column_stack([self.test.rows, self.test.columns]).astype(np.int64)
        # A band then needs the similarities of only a few raters, or of only a few items.
        order = cells[:, int(model.settings[0].based == "item")].argsort(kind="stable")
        size = min(_BAND, workers.band_memory // (64 * len(model.settings)))
        bands = workers.map(partial(_predicted, model), split(cells[order], size), model.compiled)
        found = [np.zeros((len(self.measures), len(self.raters))) for _ in model.settings]
        for at, band in zip(split(order, size), bands):
            for marks, (score, support) in zip(found, band):
                self._add(marks, at, score, support)
        return list(map(Marks, found))

    def _add(self, marks: Array, at: Array | slice, score: Array, support: Array) -> None:
        """One rating after another, so that the sums do not depend on where the bands end."""
        covered = support > 0
        predicted = np.clip(np.where(covered, score, self.fallback[at]), *self.training.range)
        errors = predicted - self.test.cells[at]
        for sums, each in zip(marks, (errors**2, abs(errors), covered.astype(float))):
            np.add.at(sums, self.places[at], each)


def _predicted(model: Model, cells: Array) -> Array:
    return np.array(model.predict(*cells.T))


class Hits:
    """Marks the list that `recommend` would give each rater by the held-out items on it."""

    measures = ("recall", "ndcg", "coverage")
    baseline_name = "most popular"

    def __init__(self, training: Training, test: Sparse) -> None:
        self.training = training
        self.raters, self.relevant = np.unique(test.rows.astype(np.int64), return_counts=True)
        self.counts = np.ones(len(self.raters))
        self.held = self._codes(test.rows, test.columns)

    def of_baseline(self) -> Marks:
        listed = lists.with_popular(np.full((len(self.raters), CUTOFF), -1), self.raters, self.training)
        return self._marks(listed, np.zeros(len(self.raters)))

    def of_model(self, model: Model, workers: Workers) -> list[Marks]:
        bands = lists.bands(model, self.raters, CUTOFF, workers)
        found = zip(*workers.map(partial(_lists, model), bands, model.compiled))
        return [self._marks(*map(np.concatenate, zip(*parts))) for parts in found]

    def _marks(self, listed: Array, covered: Array) -> Marks:
        hits = np.isin(self._codes(self.raters[:, None], listed), self.held) & (listed >= 0)
        ideal = np.cumsum(_DISCOUNTS)[np.minimum(self.relevant, CUTOFF) - 1]
        recall, ndcg = hits.sum(axis=1) / self.relevant, (hits * _DISCOUNTS).sum(axis=1) / ideal
        reached = len(np.unique(listed[listed >= 0]))
        return Marks(np.array([recall, ndcg, covered]), reached / self.training.table.width)

    def _codes(self, raters: Array, items: Array) -> Array:
        return np.asarray(raters.astype(np.int64) * self.training.table.width + items)


def _lists(model: Model, raters: Array) -> list[tuple[Array, Array]]:
    """For each setting: the lists, and whether each has anything from the model."""
    return [
        (lists.filled(top, raters, model.training, setting), top.item[:, 0] >= 0)
        for setting, top in zip(model.settings, model.top_items(raters, CUTOFF))
    ]


Grader = type[Errors] | type[Hits]
