"""Neighbourhood models: an empty cell is scored by the votes of the k nearest raters, or items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simcli.analyses.ratings import votes
from simcli.analyses.ratings.model import Model, TopItems
from simcli.analyses.ratings.reasons import Reasons, strongest
from simcli.analyses.ratings.settings import LIKING, Setting
from simcli.analyses.ratings.training import Training
from simcli.data.dataset import Array, Sparse
from simcli.data.storage import only
from simcli.parallel.workers import checkpoint
from simcli.scoring.blocks import split
from simcli.scoring.fitted import FitOptions
from simcli.scoring.scorer import Scores
from simcli.scoring.workload import Workload
from simcli.search.heaps import Heaps
from simcli.search.sparse import is_sparse, overlapping

_PLAIN_WORK = 20_000  # steps that Python gets through while a kernel would be linked
_BLOCK = 2**15  # pairs, or empty cells, that are scored at a time
_DAMPING = 0.5  # the weight with which the biases vote for their own estimate


class Neighborhood(Model):
    """The settings differ only in k, and in predictors that compare the same cells.

    Rows are what is compared: raters or items, as `based` says. Only `raters` will be asked about.
    """

    def __init__(self, training: Training, settings: Sequence[Setting], raters: Array, runs: int = 1) -> None:
        super().__init__(training, settings)
        first, table = settings[0], training.table
        self.by_user = first.based == "user"
        self.band_raters = 64 if self.by_user else 4096  # each band needs the items' similarities afresh
        self.ks = sorted({setting.k or 0 for setting in settings})
        self.least_supports = [setting.least_support(training) for setting in settings]

        # A list that is ranked by liking shows the baseline predictor's rating beside each item.
        self.predictors = list(dict.fromkeys(setting.predictor for setting in settings))
        if self.predictors == [LIKING] and len(settings) == 1 and not training.is_implicit:
            self.predictors.append("baseline")
        self.expected = [training.expectation(predictor, first.based) for predictor in self.predictors]
        by_item, item_order = training.by_item
        rows, self.by_column = self._oriented(replace(table, times=None), by_item)
        row_order, column_order = self._oriented(slice(None), item_order)
        self.likes = training.likes.cells[column_order]
        self.votes = np.array(
            [
                self.likes if predictor == LIKING else expected.residuals(table)[column_order]
                for predictor, expected in zip(self.predictors, self.expected)
            ],
            float,
        )

        ids, columns = self._oriented(training.data.ids, training.data.columns)
        compared = replace(training.data, ids=ids, columns=columns, values=self._compared(rows, row_order))
        fitted = first.metric.fit(compared, FitOptions(first.preprocessing), Workload(len(ids), runs))
        voters, self.eligible_rows = fitted.references, np.arange(len(ids))
        # Only the items that these raters have rated can vote for them.
        if not self.by_user and 0 < len(rated := np.unique(table[raters].columns)) < len(ids) // 2:
            voters, self.eligible_rows = voters[rated], rated
        self.scorer = fitted.scorer(fitted.references, voters).requiring(int(first.metric.similarity))
        self.compiled = len(ids) * len(table.cells) > _PLAIN_WORK
        self.most_voters = int(np.diff(self.by_column.starts).max())

    def _oriented(self, of_raters: Any, of_items: Any) -> tuple[Any, Any]:
        """The rows' first, then the columns'."""
        return (of_raters, of_items) if self.by_user else (of_items, of_raters)

    def _compared(self, rows: Sparse, order: Array | slice) -> Sparse:
        """What the metric sees."""
        setting, training = self.settings[0], self.training
        if setting.compares_residuals:
            return replace(rows, cells=training.biases.residuals(training.table)[order])
        # A metric of shared cells sees a disagreement. The others would take any rating for a shared taste.
        sees_dislike = setting.metric.gap_rule(setting.preprocessing.missing, training.data) == "shared"
        if setting.predictor != LIKING or (sees_dislike and not training.is_implicit):
            return rows
        likes = training.likes.cells[order].astype(float)
        return only(replace(rows, cells=likes), likes > 0)

    def top_items(self, raters: Array, n: int) -> list[TopItems]:
        rater_counts, order = self.training.rater_counts, raters.argsort()
        eligible = np.flatnonzero(rater_counts >= min(least for _, least in self.least_supports))
        rows, columns = self._oriented(order, eligible)
        heaps = [Heaps(np.full(len(raters), np.inf), n, False, True, self.compiled) for _ in self.settings]
        for block in split(rows, _BLOCK // max(len(columns), 1)):
            places, items = self._oriented(block.repeat(len(columns)), np.tile(columns, len(block)))
            scored = zip(heaps, self.settings, self.least_supports, self.predict(raters[places], items))
            for heap, setting, (least_voters, least_raters), (score, support) in scored:
                at = np.flatnonzero((support >= least_voters) & ((score > 0) | (setting.predictor != LIKING)))
                at = at[rater_counts[items[at]] >= least_raters]
                heap.offer(places[at], items[at], -score[at], support[at].astype(float))
        return list(map(TopItems.of, heaps))

    def predict(self, raters: Array, items: Array) -> list[tuple[Array, Array]]:
        """A cell that is filled already has no support."""
        totals, available, _ = self._count_votes(raters, items, recorded=0)
        priors = [expected(raters, items) for expected in self.expected]
        return [
            (
                self._score(setting.predictor, totals[:, self.ks.index(setting.k or 0)], priors),
                np.minimum(available, min(setting.k or 0, self.most_voters)),
            )
            for setting in self.settings
        ]

    def reasons(self, raters: Array, listed: Array) -> Reasons:
        (place, rank), k = np.nonzero(listed >= 0), min(self.ks[0], self.most_voters)
        cells = raters[place], listed[place, rank]
        totals, available, (voters, weights) = self._count_votes(*cells, recorded=k)
        support, predicted = np.zeros(listed.shape, np.int64), np.full(listed.shape, np.nan)
        support[place, rank] = np.minimum(available, k)
        if not self.training.is_implicit:
            priors = [expected(*cells) for expected in self.expected]
            predicted[place, rank] = self._score(self.predictors[-1], totals[:, 0], priors)

        # An item that votes is a reason itself. A rater who votes stands for the items that they like.
        likes, count = self.training.likes, self.by_column.width
        sources = Sparse(
            np.arange(count + 1), np.arange(count, dtype=np.int32), np.ones(count, "f"), count, True
        )
        if self.by_user:
            sources, weights = likes, weights * self.likes[voters]
        own = likes[raters]
        credit = np.zeros((len(own.cells), listed.shape[1]), np.float32)
        votes.credit_items.runner(self.compiled)(
            place.copy(), rank.copy(), self.by_column.columns[voters], weights, own.starts, own.columns,
            sources.starts, sources.columns, sources.cells, np.full(likes.width, -1), credit,
        )  # fmt: skip
        return Reasons(strongest(own, credit, listed.shape[1], self.compiled), support, predicted)

    def _score(self, predictor: str, totals: Array, priors: list[Array]) -> Array:
        kind = self.predictors.index(predictor)
        if predictor == LIKING:
            return np.asarray(totals[kind])
        weight = totals[-1] + _DAMPING * (predictor == "baseline")
        return np.asarray(priors[kind] + totals[kind] / np.where(weight > 0, weight, 1))

    def _count_votes(
        self, raters: Array, items: Array, recorded: int
    ) -> tuple[Array, Array, tuple[Array, Array]]:
        """The results of `votes.count_votes`, which records so many voters of each cell."""
        rows, columns = (each.astype(np.int64) for each in self._oriented(raters, items))
        if (np.diff(rows) < 0).any():
            order = rows.argsort(kind="stable")
            totals, available, (voters, weights) = self._count_votes(raters[order], items[order], recorded)
            back = order.argsort()
            return totals[..., back], available[back], (voters[back], weights[back])

        metric, count = self.scorer.metric, self.by_column.width
        totals, available = np.zeros((len(self.votes) + 1, len(self.ks), len(rows))), np.zeros_like(rows)
        record = np.zeros((len(rows), recorded), np.int64), np.zeros((len(rows), recorded))
        room = *np.empty((2, self.most_voters + 1), np.uint64), np.empty(self.most_voters + 1)
        ks = np.array([min(k, self.most_voters) for k in self.ks])
        for i, j, (score, overlap) in self._similarities(rows[np.diff(rows, prepend=-1) > 0]):
            checkpoint()
            j = self.eligible_rows[j]
            ties = j - count * overlap if self.scorer.shared and overlap is not None else j + 0.0
            weights, limit = (score, 0.0) if metric.similarity else (1 / (1 + score), np.inf)
            votes.count_votes.runner(self.compiled)(
                i, j, metric.keys(score), ties, weights, limit,
                self.by_column.starts, self.by_column.columns, self.votes, rows, columns, ks,
                np.full(count, -1), *room, totals, available, *record,
            )  # fmt: skip
        return totals, available, record

    def _similarities(self, rows: Array) -> Iterator[tuple[Array, Array, Scores]]:
        """Batches of pairs. All of one row's are in the same batch."""
        scorer, count = self.scorer, self.scorer.shape[1]
        if len(rows) and is_sparse(scorer) and scorer.least:
            yield from overlapping(scorer, rows)
            return
        for band in split(rows, max(4, _BLOCK // count)):
            score, overlap = scorer.block(band, 0, count)
            flat = Scores(score.ravel(), None if overlap is None else overlap.ravel())
            yield band.repeat(count), np.tile(np.arange(count), len(band)), flat
