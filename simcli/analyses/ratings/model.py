"""Neighbours' votes on empty cells. One set of similarities serves several predictors and several k."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.analyses.ratings import loops
from simcli.analyses.ratings.expectations import Training
from simcli.analyses.ratings.settings import IMPLICIT, Setting
from simcli.data.dataset import Array
from simcli.jit import Kernel
from simcli.parallel.workers import checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.fitted import FitOptions
from simcli.scoring.scorer import Scores
from simcli.scoring.workload import Workload
from simcli.search.sparse import is_sparse, overlapping

_PLAIN_WORK = 20_000  # steps that Python gets through while a kernel would be linked
_TILE_PAIRS = 2**15
_DAMPING = 0.5  # the weight with which the baseline votes for itself


class Model:
    """The settings differ only in k, and in predictors that compare the same cells.

    Rows are what is compared: raters or items, as `based` says. Only `raters` will be asked about.
    """

    def __init__(self, training: Training, settings: Sequence[Setting], raters: Array, runs: int = 1) -> None:
        first, ratings, table = settings[0], training.ratings, training.table
        self.settings, self.by_user = settings, first.based == "user"
        self.range, self.popularity = training.range, training.popularity
        self.ks = sorted({setting.k for setting in settings})
        self.predictors = list(dict.fromkeys(s.predictor for s in settings if s.predictor != IMPLICIT))
        self.expected = [training.expectation(predictor, first.based) for predictor in self.predictors]

        by_item, order = training.by_item
        rows, self.index = (table, by_item) if self.by_user else (by_item, table)
        row_order, index_order = self.oriented(slice(None), order)
        self.residuals = np.empty((len(self.expected), len(table.cells)))
        for residuals, expected in zip(self.residuals, self.expected):
            residuals[:] = training.residuals(expected)[index_order]
        if first.compares_residuals:
            rows = replace(rows, cells=training.residuals(training.biases)[row_order])
        ids, columns = self.oriented(ratings.ids, ratings.columns)
        compared = replace(ratings, ids=ids, columns=columns, values=rows)
        fitted = first.metric.fit(compared, FitOptions(first.preprocessing), Workload(len(ids), runs))
        voters = fitted.references

        self.eligible_rows = np.arange(len(ids))
        # Only the items that these raters have rated can vote for them.
        if not self.by_user and 0 < len(rated := np.unique(table[raters].columns)) < len(ids) // 2:
            voters, self.eligible_rows = voters[rated], rated
        self.scorer = fitted.scorer(fitted.references, voters).requiring(int(first.metric.similarity))
        self.compiled = len(ids) * len(table.cells) > _PLAIN_WORK
        self.longest = int(np.diff(self.index.starts).max())

    def oriented(self, of_raters: Any, of_items: Any) -> tuple[Any, Any]:
        """The rows' first, then the columns'."""
        return (of_raters, of_items) if self.by_user else (of_items, of_raters)

    def runnable(self, kernel: Kernel) -> Callable[..., Any]:
        return kernel if self.compiled else kernel.loop

    def predict(self, raters: Array, items: Array) -> Iterator[tuple[Array, Array]]:
        """Each setting's scores and support, for cells in the order of their rows.

        A cell that is filled already, or that no neighbour votes on, has support 0.
        """
        totals, available = self._votes(*self.oriented(raters, items))
        priors = [expected(raters, items) for expected in self.expected]
        for setting in self.settings:
            sums = totals[:, self.ks.index(setting.k)]
            score = sums[-1]
            if setting.predictor != IMPLICIT:
                kind = self.predictors.index(setting.predictor)
                weight = sums[-1] + _DAMPING * (setting.predictor == "baseline")
                score = priors[kind] + sums[kind] / np.where(available > 0, weight, 1)
            yield score, np.minimum(available, min(setting.k, self.longest))

    def _votes(self, targets: Array, columns: Array) -> tuple[Array, Array]:
        metric, count = self.scorer.metric, self.index.width
        totals = np.zeros((len(self.predictors) + 1, len(self.ks), len(targets)))
        available = np.zeros(len(targets), np.int64)
        voters, cells = np.empty((2, self.longest + 1), np.uint64)
        spare = np.empty(self.longest + 1)
        asked = targets.astype(np.int64), columns.astype(np.int64)
        ks = np.array([min(k, self.longest) for k in self.ks])
        for i, j, (score, overlap) in self._similarities(targets[np.diff(targets, prepend=-1) > 0]):
            checkpoint()
            j = self.eligible_rows[j]
            ties = j - count * overlap if self.scorer.shared and overlap is not None else j + 0.0
            weights, limit = (score, 0.0) if metric.similarity else (1 / (1 + score), np.inf)
            self.runnable(loops.count_votes)(
                i, j, metric.keys(score), ties, weights, limit,
                self.index.starts, self.index.columns, self.residuals, *asked, ks,
                np.full(count, -1), voters, cells, spare, totals, available,
            )  # fmt: skip
        return totals, available

    def _similarities(self, targets: Array) -> Iterator[tuple[Array, Array, Scores]]:
        """Batches of pairs. All of one target's are in the same batch."""
        scorer, count = self.scorer, self.scorer.shape[1]
        if is_sparse(scorer) and scorer.least:
            yield from overlapping(scorer, targets)
            return
        for band in split(targets, max(4, _TILE_PAIRS // count)):
            score, overlap = scorer.block(band, 0, count)
            flat = Scores(score.ravel(), None if overlap is None else overlap.ravel())
            yield band.repeat(count), np.tile(np.arange(count), len(band)), flat
