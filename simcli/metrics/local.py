"""Local scaling: a distance divided by the two rows' radii, the sizes of their neighbourhoods."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.parallel.workers import Workers
from simcli.scoring.fitted import Fit, FitOptions, FittedMetric
from simcli.scoring.properties import Properties
from simcli.scoring.scorer import Scorer, Scores
from simcli.scoring.workload import Workload
from simcli.search.index import NeighborIndex

_CUSHION = 0.1  # of the mean radius, so that rows with many copies are not far from everything


@dataclass(frozen=True)
class _WithRadii:
    rows: Any
    roots: Array  # of the radii

    def __len__(self) -> int:
        return len(self.roots)

    def __getitem__(self, rows: Array) -> _WithRadii:
        return _WithRadii(self.rows[rows], self.roots[rows])


class LocallyScaled(FittedMetric[_WithRadii]):
    def __init__(
        self,
        fit: Fit,
        nearest: int,
        metric: Properties,
        data: Dataset,
        options: FitOptions,
        workload: Workload,
    ) -> None:
        # Every reference row needs its radius, however few queries there are. Counting a quarter of them
        # lets a table whose five folds need no compiling do without it here too.
        asked = max(workload.asked, len(data.ids) // 4)
        self.plain = fit(metric, data, options, replace(workload, asked=asked))
        super().__init__(metric, data, workload, self.plain.cost)
        self.nearest = min(nearest, len(data.ids))
        self.workers = Workers(options.workers.jobs, options.workers.memory)
        means = self._mean_distances(self.plain.references)
        self.cushion = _CUSHION * means.mean() or 1.0
        self.references = _WithRadii(self.plain.references, np.sqrt(means + self.cushion))

    def encode(self, data: Dataset) -> _WithRadii:
        rows = self.plain.encode(data)
        return _WithRadii(rows, np.sqrt(self._mean_distances(rows) + self.cushion))

    def scorer(self, queries: _WithRadii, references: _WithRadii) -> Scorer[_WithRadii]:
        return _LocalScorer(self.plain.scorer(queries.rows, references.rows), queries, references)

    def serves(self, workload: Workload) -> bool:
        return self.plain.serves(workload)

    def _mean_distances(self, rows: Any) -> Array:
        """To the nearest reference rows. A reference row counts itself, just as a copy of it would."""
        scorer, means = self.plain.scorer(rows, self.plain.references), np.zeros(len(rows))
        scorer.least = 0  # --min-overlap is about neighbours, not about radii
        for found in NeighborIndex(scorer, self.workers).search(max(1, self.nearest - scorer.itself)):
            means[found.queries] = np.bincount(found.place, found.score / self.nearest, len(found.queries))
        return means


class _LocalScorer(Scorer[_WithRadii]):
    def __init__(self, plain: Scorer[Any], queries: _WithRadii, references: _WithRadii) -> None:
        super().__init__(plain.metric, queries, references, plain.large)
        self.plain, self.gaps, self.least = plain, plain.gaps, plain.least
        self.cost, self.is_expensive, self.compiled = plain.cost, plain.is_expensive, plain.compiled

    def pairs(self, i: Array, j: Array) -> Scores:
        score, overlap = self.plain.pairs(i, j)
        return Scores(score / (self.queries.roots[i] * self.references.roots[j]), overlap)

    def block(self, i: Array, start: int, stop: int) -> Scores:
        score, overlap = self.plain.block(i, start, stop)
        score /= self.queries.roots[i, None] * self.references.roots[start:stop]
        return Scores(score, overlap)
