"""Lists from EASE's weights, and predicted ratings with those weights as similarities."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.analyses.ratings.model import Model, TopItems
from simcli.analyses.ratings.reasons import Reasons, strongest
from simcli.analyses.ratings.settings import Setting
from simcli.analyses.ratings.training import Expectation, Training
from simcli.data.dataset import Array, Sparse
from simcli.jit import Kernel
from simcli.metrics.ease import Ease
from simcli.metrics.ease.fit import fit_weights
from simcli.metrics.ease.weights import Weights
from simcli.parallel.workers import Workers

_DAMPING = 0.03  # the weight with which the biases vote for their own estimate: about a close neighbour's
_LEAST_SHARE = 0.25  # an item that owes less of its score to the rater's own items is listed as popular


class EaseModel(Model):
    """With `newcomer`, the last rater is not learned from, and gets no share of what is merely popular."""

    band_raters = 1024

    def __init__(
        self, training: Training, setting: Setting, workers: Workers, newcomer: bool = False
    ) -> None:
        super().__init__(training, [setting])
        setting.preprocessing.refuse_all(setting.metric.name)
        ease = setting.metric.definition
        assert isinstance(ease, Ease)
        likes = training.likes[:-1] if newcomer else training.likes
        # Fitting starts on one core, which leaves another for the biases.
        steps: list[Callable[[], Any]] = [
            lambda: fit_weights(likes, ease.penalty, workers),
            lambda: None if training.is_implicit else training.biases,
        ]
        self.weights: Weights
        self.biases: Expectation | None
        self.weights, self.biases = replace(workers, cluster=None, progress=None).map(operator.call, steps)
        self.compiled, self.newcomer = self.weights.catalogue.compiled, newcomer

    def top_items(self, raters: Array, n: int) -> list[TopItems]:
        likes = self.training.likes[raters]
        found = TopItems.of(self.weights.best(likes, n, intercepts=not self.newcomer))
        found.item[np.bincount(likes.rows, likes.cells, len(raters)) == 0] = -1
        return [found]

    def reasons(self, raters: Array, listed: Array) -> Reasons:
        likes = self.training.likes[raters]
        weights = self.weights.between(likes, listed)
        predicted, (_, _, support, credit) = self._votes(raters, listed, likes, weights)
        because = strongest(likes, weights, listed.shape[1], self.compiled)
        if not self.newcomer:
            is_popular = credit < _LEAST_SHARE * (credit + self.weights.intercepts_of(listed))
            because[is_popular], support[is_popular] = -1, 0
        return Reasons(because, support.astype(np.int64), predicted)

    def predict(self, raters: Array, items: Array) -> list[tuple[Array, Array]]:
        likes, listed = self.training.likes[raters], items[:, None]
        predicted, (_, total, _, _) = self._votes(raters, listed, likes, self.weights.between(likes, listed))
        return [(predicted[:, 0], total[:, 0] > 0)]

    def _votes(self, raters: Array, listed: Array, likes: Sparse, weights: Array) -> tuple[Array, Array]:
        """The ratings that the `baseline` predictor gives, and the sums of `_add_votes`."""
        residuals = np.zeros(len(likes.cells))
        if self.biases:
            residuals = self.biases.residuals(replace(self.training.table, times=None)[raters], raters)
        sums = np.zeros((len(raters), 4, listed.shape[1]))
        _add_votes.runner(self.compiled)(likes.starts, likes.cells, residuals, weights, sums)
        expected = self.biases(raters[:, None], listed) if self.biases else np.nan
        return expected + sums[:, 0] / (sums[:, 1] + _DAMPING), sums.swapaxes(0, 1)


@Kernel
def _add_votes(starts: Array, likes: Array, residuals: Array, weights: Array, sums: Array) -> None:
    """Four sums over each rater's items that have a positive weight on a listed item."""
    for rater in range(len(sums)):
        own = sums[rater]
        for cell in range(np.uint64(starts[rater]), np.uint64(starts[rater + 1])):
            residual, liking = residuals[cell], np.float64(likes[cell])
            for rank in range(sums.shape[2]):
                weight = max(np.float64(weights[cell, rank]), 0.0)
                own[0, rank] += weight * residual
                own[1, rank] += weight
                own[2, rank] += weight * liking > 0
                own[3, rank] += weight * liking
