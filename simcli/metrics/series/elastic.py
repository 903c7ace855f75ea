"""The scorer of the elastic distances."""

from collections.abc import Iterator

import numpy as np

from simcli.data.dataset import Array, Dataset, split_at_changes
from simcli.jit.lanes import LANES
from simcli.metrics.series.costs import Elastic
from simcli.metrics.series.fitted import Alignment, FittedSeries
from simcli.metrics.series.loops import Room, block_kernel, by_length
from simcli.metrics.series.rows import Series
from simcli.metrics.series.search import PrunedSearch
from simcli.metrics.series.wavefront import Wavefront
from simcli.parallel.workers import Workers, checkpoint
from simcli.scoring.blocks import BAND_ROWS, split
from simcli.scoring.fitted import FitOptions
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.workload import Workload
from simcli.search.graph import NeighborGraph
from simcli.search.query import Query

_CALL_CELLS = 2**30  # for one call of a kernel, which cannot be interrupted
_BAND_CELLS = 2**29
_FRONT_CELLS = 2**15  # an antidiagonal of this size stays in the cache
_NUMPY_COST = 3  # of a cell of the table, in cells of a plain metric
_PRUNE_FROM = 500  # cells of one table; smaller ones are filled sooner than bounded
_PRUNE_WORK = 2**28  # cells of all the tables; fewer would not repay another kernel


class FittedElastic(FittedSeries):
    def __init__(
        self, elastic: Elastic, metric: Properties, data: Dataset, options: FitOptions, workload: Workload
    ) -> None:
        self.elastic = elastic
        super().__init__(metric, data, options, workload)

    def scorer(self, queries: Series, references: Series) -> ElasticScorer:
        return ElasticScorer(self.metric, self.elastic, queries, references, self.large)

    def alignments(self, x: Series, y: Series) -> list[Alignment]:
        """Channels that are aligned together share a step's cost by their squared differences."""
        if self.elastic.by_channel and x.channels > 1:
            return [self.alignments(*pair)[0] for pair in zip(x.each_channel(), y.each_channel())]
        i, j, totals = Wavefront(self.elastic, x, y).path()
        a, b = x.cells(0), y.cells(0)
        apart = (a[i] - b[j]) ** 2
        apart[~apart.any(axis=1)] = 1
        costs = np.diff(totals, prepend=0)[:, None] * (apart / apart.sum(axis=1, keepdims=True))
        return [Alignment(a[:, at], b[:, at], i, j, costs[:, at]) for at in range(x.channels)]

    def _pair_cost(self) -> int:
        return _NUMPY_COST * _cells(self.elastic, self.references, self.references) * self.references.channels


class ElasticScorer(Scorer[Series]):
    is_expensive = True

    def __init__(
        self, metric: Properties, elastic: Elastic, queries: Series, references: Series, large: bool
    ) -> None:
        super().__init__(metric, queries, references, large)
        self.elastic, self.cells = elastic, _cells(elastic, queries, references)
        self.cost = self.cells * references.channels
        if large:  # a few long series are still work for every core
            self.block_rows = min(BAND_ROWS, 4 + _BAND_CELLS // (self.cost * len(references)))
        self.sides = [(queries, references)]
        if elastic.by_channel and references.channels > 1:
            self.sides = list(zip(queries.each_channel(), references.each_channel()))

    def pairs(self, i: Array, j: Array) -> Scores:
        totals = np.full(len(i), np.nan)
        known = np.flatnonzero((self.queries.lengths[i] > 0) & (self.references.lengths[j] > 0))
        if not self.large:
            for part in split(known, _FRONT_CELLS // self.queries.points.shape[1]):
                fronts = (Wavefront(self.elastic, x[i[part]], y[j[part]]) for x, y in self.sides)
                totals[part] = sum(front.totals() for front in fronts)
        elif len(known):
            known = known[np.argsort(i[known], kind="stable")]
            for part in split_at_changes(known, i[known]):
                totals[part] = self._totals(i[part[:1]], j[part])[0]
        return self._scores(totals)

    def block(self, i: Array, start: int, stop: int) -> Scores:
        if not self.large:
            return super().block(i, start, stop)
        return self._scores(self._totals(i, np.arange(start, stop)))

    def search(self, query: Query, rows: Array, workers: Workers) -> Iterator[NeighborGraph] | None:
        wants_few = query.threshold is not None or 4 * query.k < np.count_nonzero(self.references.lengths)
        work = self.cells * len(rows) * len(self.references)
        is_slow = self.large and self.cells >= _PRUNE_FROM and work >= _PRUNE_WORK
        if not (is_slow and wants_few and len(self.sides) == 1):
            return None
        pruned = PrunedSearch(self.elastic, self.queries, self.references)
        cells = self.cells / 2 if self.is_symmetric_on(rows) else self.cells
        return pruned.run(query, rows, workers) if pruned.pays(query, rows, cells) else None

    def _scores(self, totals: Array) -> Scores:
        return Scores(np.sqrt(totals, out=totals) if self.elastic.squared else totals)

    def _totals(self, i: Array, j: Array) -> Array:
        turned = _lanes(j, i) < 0.8 * _lanes(i, j)
        totals = np.zeros((len(j), len(i)) if turned else (len(i), len(j)))
        for x, y in self.sides:
            self._add_totals(*((y, j, x, i) if turned else (x, i, y, j)), totals)
        return totals.T.copy() if turned else totals

    def _add_totals(self, x: Series, i: Array, y: Series, j: Array, totals: Array) -> None:
        totals[x.lengths[i] == 0] = totals[:, y.lengths[j] == 0] = np.nan
        elastic, room, kernel = self.elastic, Room.of(y), block_kernel(self.elastic.costs, y.channels > 1)
        for rows in split(np.flatnonzero(x.lengths[i]), _CALL_CELLS // (LANES * self.cost)):
            panels = max(1, _CALL_CELLS // (LANES * self.cost * len(rows)))
            for columns in split(by_length(y.lengths[j]), LANES * panels):
                checkpoint()
                kernel(
                    x.points, x.lengths, i[rows], y.points, y.lengths, j[columns], *room,
                    elastic.window, *elastic.parameters, totals, rows, columns,
                )  # fmt: skip


def _lanes(i: Array, j: Array) -> int:
    """Used or idle, if the series `j` go in the lanes."""
    return len(i) * LANES * -(-len(j) // LANES)


def _cells(elastic: Elastic, x: Series, y: Series) -> int:
    """About how many cells of a pair's table lie within the window."""
    share = 1 - (1 - elastic.window) ** 2
    n, m = x.lengths.mean(), y.lengths.mean()
    return int(share * n * m + (1 - share) * max(n, m)) + 1
