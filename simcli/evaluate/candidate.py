"""A metric with its preprocessing: all that decides which rows are a row's neighbours."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.data.storage import has_gaps
from simcli.errors import Note, ignore
from simcli.features.preprocessing import Preprocessing
from simcli.metrics import Metric
from simcli.parallel.workers import Workers
from simcli.scoring.fitted import FitOptions, FittedMetric
from simcli.scoring.scorer import Scorer
from simcli.scoring.sums.formula import Sums
from simcli.scoring.workload import Workload
from simcli.search.index import NeighborIndex


class Nearest(NamedTuple):
    """A row for each query, closest first, with -1 and NaN past the end of a short list."""

    neighbor: Array
    score: Array

    def labels(self, labels: Array, missing: float = -1) -> Array:
        """Each neighbour's entry in `labels`."""
        return np.where(self.neighbor >= 0, labels[self.neighbor], missing)

    def of_rows(self, rows: Array) -> Nearest:
        return Nearest(self.neighbor[rows], self.score[rows])

    def first(self, k: int, allowed: Array) -> Nearest:
        """The first k of those that the mask allows."""
        allowed = allowed & (self.neighbor >= 0)
        order = np.argsort(~allowed, axis=1, kind="stable")[:, :k]
        kept, neighbor, score = (np.take_along_axis(each, order, axis=1) for each in (allowed, *self))
        return Nearest(np.where(kept, neighbor, -1), np.where(kept, score, np.nan))


@dataclass(frozen=True)
class Runtime:
    """What every fit and search of one evaluation shares."""

    workers: Workers
    note: Note = ignore
    seed: int = 0
    runs: int = 1  # searches of this size

    def search(self, scorer: Scorer[Any], k: int, rows: Array | None = None) -> Nearest:
        return Nearest(*NeighborIndex(scorer, self.workers).graph(k, rows=rows).padded(k))


@dataclass(frozen=True)
class Candidate:
    metric: Metric
    preprocessing: Preprocessing

    def fit(self, references: Dataset, queries: Dataset | None, runtime: Runtime) -> FittedMetric[Any]:
        options = FitOptions(self.preprocessing, runtime.workers, runtime.note, runtime.seed)
        return self.metric.fit(references, options, Workload.of(references, queries, runs=runtime.runs))

    def nearest(self, references: Dataset, queries: Dataset | None, k: int, runtime: Runtime) -> Nearest:
        """Without queries, each reference row's nearest among the others."""
        return runtime.search(self.fit(references, queries, runtime).scorer_for(queries), k)

    def learns(self, data: Dataset) -> bool:
        """Whether a pair's score depends on the other reference rows."""
        metric, options = self.metric, self.preprocessing
        if not isinstance(formula := metric.definition, Sums):
            return metric.accepts not in ("scores", "series")
        scales = metric.takes_scaling and (options.scale != "none" or formula.columnwise or formula.embed)
        return bool(scales or (has_gaps(data.values) and metric.gap_rule(options.missing, data) == "mean"))


def stacked(parts: list[Nearest]) -> Nearest:
    return Nearest(*map(np.vstack, zip(*parts)))
